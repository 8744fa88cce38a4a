#include "util/event/breakpoints.h"

#include "util/probe/program_files.h"

#include <errno.h>
#include <sys/ioctl.h>

static bool is_unplaced(const struct evsel *evsel)
{
	return evsel->attr.type == PERF_TYPE_BREAKPOINT && evsel->subject;
}

static void find_in_file(const struct program_file *file, const char *name,
			 struct program_symbols *found)
{
	OWNED(program) program = NULL;
	OWNED(error) error = program__open(file->path, &program);

	if (error)
		return;
	program__find_variables(program, name, found);
	program__find_functions(program, name, found);
	vector__for_each (segment, &program->file->segments) {
		if (found->count && segment->executable) {
			found->items[0].address +=
				file->start - file->offset + segment->offset - segment->address;
			return;
		}
	}
}

/* 'pid' is 0 for none. */
static struct error *locate(const struct evsel *evsel, pid_t pid, struct perf_event_attr *attr)
{
	CLEANUP(program_files__deinit) struct program_files files = {};
	CLEANUP(program_symbols__deinit) struct program_symbols found = {};

	if (pid)
		program_files__add_process(&files, pid);
	for (size_t i = 0; i < files.files.count && !found.count; i++)
		find_in_file(&files.files.items[i], evsel->subject, &found);
	if (!found.count)
		kernel__find_symbols(evsel->subject, false, &found);
	if (!found.count || !found.items[0].address)
		return error__hint(
			error__new("there is no symbol '%s' in %sthe kernel", evsel->subject,
				   pid ? "the program or " : ""),
			"a library's symbols need -p with one process, and the kernel's need root");
	attr->bp_addr = found.items[0].address;
	if (evsel->takes_symbols_size && found.items[0].size && powerof2(found.items[0].size))
		attr->bp_len = MIN(found.items[0].size, sizeof(uint64_t));
	return NULL;
}

struct error *breakpoints__place(struct evlist *evlist, const struct target *target)
{
	const struct u32_vector *ids = target->pids.count ? &target->pids : &target->tids;

	vector__for_each (item, &evlist->events) {
		if (!is_unplaced(*item) || target->kind == TARGET_WORKLOAD)
			continue;
		TRY(locate(*item, target->pids.count <= 1 && ids->count ? (pid_t)ids->items[0] : 0,
			   &(*item)->attr));
		free(STEAL((*item)->subject));
	}
	return NULL;
}

bool breakpoints__await_exec(const struct evlist *evlist)
{
	vector__for_each (evsel, &evlist->events) {
		if (is_unplaced(*evsel))
			return true;
	}
	return false;
}

struct error *breakpoints__move(const struct evlist *evlist, pid_t pid)
{
	vector__for_each (item, &evlist->events) {
		struct perf_event_attr attr = (*item)->attr;

		if (!is_unplaced(*item))
			continue;
		TRY(locate(*item, pid, &attr));
		/* The kernel wants all else as it is now. */
		attr.disabled &= !attr.enable_on_exec;
		attr.enable_on_exec = 0;
		vector__for_each (descriptor, &(*item)->descriptors) {
			if (ioctl(descriptor->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr))
				return error__errno(errno, "cannot set the breakpoint '%s'",
						    (*item)->name);
		}
	}
	return NULL;
}
