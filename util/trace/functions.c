#include "util/trace/functions.h"

#include "util/probe/program_files.h"
#include "util/probe/returns.h"
#include "util/system/cgroups.h"
#include "util/system/pmu.h"

#include <limits.h>

static struct error *number_function(struct function_tracer *tracer, const char *name,
				     uint32_t *number)
{
	if (tracer->count == MOST_TRACED_FUNCTIONS)
		return error__usage("more than %d functions match", MOST_TRACED_FUNCTIONS);
	*number = tracer->count++;
	call_types__add_function(tracer->types, (int32_t)*number, name);
	return NULL;
}

static struct error *time_in_program(struct function_tracer *tracer, const struct program *program,
				     const struct program_symbol *function)
{
	const uint64_t entry = program__offset(program, function->address);
	AUTO_VECTOR struct u64_vector returns = {};
	const bool is_whole = program__find_returns(program, function, true, &returns);
	uint32_t number = 0;

	TRY(is_whole ? NULL : program__refuse_exceptions(program, function->name));
	TRY(number_function(tracer, function->name, &number));
	log__verbose(tracer->log, "timing %s in %s, %s", function->name, program->path,
		     is_whole ? "by its own instructions" : "by a return probe");
	TRY(is_whole ? NULL
		     : call_probe__time_function(tracer->probe, number, AFTER_RETURN, program->path,
						 entry));
	for (size_t i = 0; is_whole && i < returns.count; i++)
		TRY(call_probe__time_function(tracer->probe, number, BEFORE_RETURN, program->path,
					      program__offset(program, returns.items[i])));
	return call_probe__time_function(tracer->probe, number, BEFORE_BODY, program->path, entry);
}

/* Of several that match, one that cannot be timed is only a warning. */
static struct error *excuse(const struct function_tracer *tracer, const char *name, size_t matches,
			    struct error *error)
{
	error = error__wrap(error, "cannot time '%s'", name);
	if (matches == 1 || (error && error->exit_status == EXIT_USAGE))
		return error;
	log__warn_error(tracer->log, error);
	return NULL;
}

static struct error *add_from_program(struct function_tracer *tracer, const struct program *program,
				      const char *pattern)
{
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};

	TRY(program__require_functions(program, pattern, &functions));
	TRY(program__refuse_go(program));
	if (functions.count > MOST_TRACED_FUNCTIONS)
		return error__usage("%zu functions match, and at most %d can be timed",
				    functions.count, MOST_TRACED_FUNCTIONS);
	vector__for_each (function, &functions)
		TRY(excuse(tracer, function->name, functions.count,
			   time_in_program(tracer, program, function)));
	return NULL;
}

static struct error *add_from_kernel(struct function_tracer *tracer, const char *pattern,
				     bool *has_matched)
{
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};
	AUTO_FREE char *pmu = xasprintf("%s/bus/event_source/devices/kprobe", sysfs__root());

	kernel__find_symbols(pattern, true, &functions);
	*has_matched = functions.count;
	if (functions.count && access(pmu, F_OK))
		return error__hint(
			error__new("'%s' is a function of the kernel, which has no kprobes",
				   functions.items[0].name),
			"they need one that was built with CONFIG_KPROBE_EVENTS");
	if (functions.count > MOST_TRACED_FUNCTIONS)
		return error__usage("%zu functions match, and at most %d can be timed",
				    functions.count, MOST_TRACED_FUNCTIONS);
	vector__for_each (function, &functions) {
		uint32_t number = 0;

		TRY(number_function(tracer, function->name, &number));
		TRY(excuse(tracer, function->name, functions.count,
			   call_probe__time_function(tracer->probe, number, AFTER_KERNEL_RETURN,
						     function->name, 0)
				   ?: call_probe__time_function(tracer->probe, number,
								BEFORE_KERNEL_BODY, function->name,
								0)));
	}
	return NULL;
}

static bool is_in_cgroups(const struct target *target, const struct cgroup_hierarchy *hierarchy,
			  pid_t tid)
{
	AUTO_FREE char *path = cgroup_hierarchy__path_of_thread(hierarchy, tid);

	for (char *slash; path && (slash = strrchr(path, '/')); *slash = '\0') {
		vector__for_each (name, &target->cgroups) {
			uint64_t wanted = 0, own = 1;
			OWNED(error) error = cgroup_hierarchy__id(hierarchy, *name, &wanted)
						     ?: cgroup_hierarchy__id(hierarchy, path, &own);

			if (!error && wanted == own)
				return true;
		}
	}
	return false;
}

static struct error *list_files(const struct function_tracer *tracer, struct program_files *files)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};
	const struct target *target = tracer->target;
	pid_t last = getpid();

	if (tracer->command)
		program_files__add_command(files, tracer->command);
	if (target->kind == TARGET_WORKLOAD)
		return NULL;
	TRY(target->kind == TARGET_CPUS ? thread_map__add_all(&threads)
					: target__find_threads(target, &threads));
	TRY(target->cgroups.count ? cgroup_hierarchy__init(&hierarchy, NULL) : NULL);
	vector__for_each (thread, &threads.threads) {
		if (thread->pid != last && thread->pid != getpid() &&
		    (!target->cgroups.count || is_in_cgroups(target, &hierarchy, thread->tid)))
			program_files__add_process(files, thread->pid);
		last = thread->pid;
	}
	return NULL;
}

static struct error *add_from_files(struct function_tracer *tracer,
				    const struct program_files *files, bool are_libraries,
				    const char *pattern, bool *has_matched)
{
	vector__for_each (file, &files->files) {
		CLEANUP(program_symbols__deinit) struct program_symbols matches = {};
		OWNED(program) program = NULL;

		if (file->is_library == are_libraries)
			error__delete(program__open(file->path, &program));
		if (program)
			program__find_functions(program, pattern, &matches);
		*has_matched |= matches.count;
		TRY(matches.count ? add_from_program(tracer, program, pattern) : NULL);
	}
	return NULL;
}

/* The first kind of place that has a match wins. For the whole machine, that is the kernel. */
static struct error *add_from_anywhere(struct function_tracer *tracer, const char *pattern)
{
	CLEANUP(program_files__deinit) struct program_files files = {};
	const bool is_machine =
		tracer->target->kind == TARGET_CPUS && !tracer->target->cgroups.count;
	bool has_matched = false;

	TRY(is_machine ? add_from_kernel(tracer, pattern, &has_matched) : NULL);
	TRY(has_matched ? NULL : list_files(tracer, &files));
	TRY(add_from_files(tracer, &files, false, pattern, &has_matched));
	TRY(has_matched ? NULL : add_from_files(tracer, &files, true, pattern, &has_matched));
	TRY(has_matched ? NULL : add_from_kernel(tracer, pattern, &has_matched));
	return has_matched ? NULL
			   : error__hint(error__new("there is no function '%s' in the target's "
						    "programs, their libraries or the kernel",
						    pattern),
					 "for a file that is loaded later, write PATH:%s; a "
					 "function that was inlined or stripped cannot be timed",
					 pattern);
}

struct error *function_tracer__add(struct function_tracer *tracer, const char *text)
{
	const char *colon = strchr(text, ':');
	AUTO_FREE char *place = colon && colon[1] != ':' ? xstrndup(text, colon - text) : NULL;
	OWNED(program) program = NULL;
	bool has_matched = false;

	if (!place)
		return add_from_anywhere(tracer, text);
	if (strcmp(place, "kernel") != 0)
		return program__open(place, &program)
			       ?: add_from_program(tracer, program, colon + 1);
	TRY(add_from_kernel(tracer, colon + 1, &has_matched));
	return has_matched ? NULL : error__new("the kernel has no function '%s'", colon + 1);
}
