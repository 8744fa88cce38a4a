#include "util/trace/tracer.h"

#include "util/system/permissions.h"
#include "util/unwind/unwind_arch.h"

void tracer__deinit(struct tracer *tracer)
{
	call_probe__delete(tracer->probe);
	output__deinit(&tracer->records);
}

static void describe_calls(const struct tracer_request *request, struct call_types *types,
			   struct call_settings *settings)
{
	const struct call_choice *choice = request->choice;

	for (int i = 0; i < 2 * SYSTEM_CALLS; i++) {
		const int number = i % SYSTEM_CALLS, flags = i / SYSTEM_CALLS * CALL_IS_NARROW;
		AUTO_FREE char *name = call_types__name_of(types, number, flags);
		AUTO_FREE char *shown = *name ? xstrdup(name) : xasprintf("syscall_%d", number);
		struct call_description *description = &settings->calls[i];

		description->traits = call_choice__has_name(choice, shown)
					      ? CALL_IS_WANTED | call_name__traits(name)
					      : 0;
		if (!description->traits || !*name || !request->shows_calls)
			continue;

		const struct call_type *type = call_types__get(types, number, flags);

		for (uint32_t place = 0; request->reads_texts && place < type->parameter_count;
		     place++)
			description->roles[place] = type->parameters[place].role;
	}
	settings->calls[2 * SYSTEM_CALLS].traits =
		choice->has_system_calls && !choice->wanted.count ? CALL_IS_WANTED : 0;
}

/* Sums know no CPUs and no stacks. Without them, a summary needs a sample of every call. */
static struct error *load_probe(struct tracer *tracer, const struct tracer_request *request,
				const struct target *target, struct call_settings *settings)
{
	struct permissions permissions;

	permissions__read(&permissions);
	if (!request->may_use_bpf || !permissions.perfmon)
		return error__new(request->may_use_bpf
					  ? "BPF needs root, or CAP_BPF and CAP_PERFMON"
					  : "BPF is not used");
	settings->sums = request->sums_calls && !target->cpu_list && !request->judges_stacks;
	settings->samples = request->shows_calls || !settings->sums;
	settings->keeps_buckets = request->has_percentiles;
	settings->tells_cgroups = request->sums_by_cgroup;
	if (settings->sums || !request->sums_calls) {
		settings->least_duration = request->choice->least_duration;
		settings->only_failures = request->choice->only_failures;
	}
	TRY(call_probe__load(settings, target, request->excluded, request->functions->count,
			     &tracer->probe));
	tracer->has_sums = settings->sums;
	return NULL;
}

/* A return from a signal handler ends without its number. */
static char *filter_of(const struct call_settings *settings)
{
	SCRATCH(text);

	output__text(&text, settings->calls[2 * SYSTEM_CALLS].traits ? "id<0||id>511" : "id<0");
	for (int first = 0, end; first < SYSTEM_CALLS; first = end + 1) {
		for (end = first; end < SYSTEM_CALLS && settings->calls[end].traits;)
			end++;
		if (end > first)
			output__printf(&text, end == first + 1 ? "||id==%d" : "||(id>=%d&&id<%d)",
				       first, end);
	}
	return xstrdup(output__string(&text));
}

static struct error *add_tracepoints(const struct tracer_request *request,
				     const struct call_settings *wanted,
				     const struct target *target, struct evlist *evlist)
{
	CLEANUP(evlist__deinit) struct evlist pair = {};
	AUTO_FREE char *filter = filter_of(wanted);

	TRY(evlist__parse(&pair, "raw_syscalls:sys_enter/call-graph=no/,raw_syscalls:sys_exit"));
	if (request->choice->wanted.count || request->choice->unwanted.count)
		TRY(evlist__add_filter(&pair, filter));
	if (target->kind == TARGET_CPUS || target->kind == TARGET_USERS)
		TRY(evlist__exclude_self(&pair));
	TRY(evlist__repeat_for_cgroups(&pair, &target->cgroups));
	vector__for_each (evsel, &pair.events)
		evlist__add(evlist, *evsel);
	pair.events.count = 0;
	return NULL;
}

struct error *tracer__set_up(struct tracer *tracer, const struct tracer_request *request,
			     const struct target *target, struct evlist *evlist,
			     struct recorder_settings *settings)
{
	CLEANUP(names__deinit) struct names names = {};
	CLEANUP(call_types__deinit) struct call_types types = { &names };
	struct call_settings wanted = { .inherits = !settings->sampling.no_inherit };
	const struct unwind_arch *arch = unwind_arch__find(NULL);

	tracer->records = OUTPUT_MEMORY;
	settings->call_types = &tracer->records;
	if (!request->choice->has_system_calls && !request->functions->count)
		return NULL;
	describe_calls(request, &types, &wanted);

	OWNED(error) no_bpf = load_probe(tracer, request, target, &wanted);
	struct function_tracer functions = { tracer->probe, &types, target, request->command,
					     request->log };

	if (no_bpf && (request->needs_bpf || request->functions->count))
		return error__hint(
			error__wrap(STEAL(no_bpf), request->functions->count
							   ? "cannot time functions"
							   : "cannot read the texts of calls"),
			"that needs root, and Linux 5.15 with BTF");
	vector__for_each (function, request->functions)
		TRY(function_tracer__add(&functions, *function));
	vector__for_each (type, &types.all) {
		if (!((*type)->flags & CALL_IS_NARROW))
			call_type__append_record(*type, &tracer->records);
	}
	settings->call_probe = tracer->probe;
	if (tracer->probe) {
		evlist__add(evlist, call_probe__new_event());
		return NULL;
	}
	TRY(add_tracepoints(request, &wanted, target, evlist));
	if (request->may_use_bpf && request->shows_calls &&
	    !access("/sys/kernel/tracing/events", R_OK))
		log__warn(request->log, "paths and addresses are shown as pointers: %s",
			  no_bpf->message);
	/* Any register tells a 32-bit process, whose calls have other numbers. */
	settings->sampling.user_registers |= arch ? 1ULL << arch->sample_number[arch->ip] : 0;
	return NULL;
}
