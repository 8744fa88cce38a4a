#include "util/check/self_check.h"

#include "util/base/clock.h"
#include "util/event/diagnosis.h"
#include "util/event/open.h"
#include "util/event/ring.h"
#include "util/symbol/elf/elf_symbols.h"
#include "util/system/cgroups.h"
#include "util/system/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { REPEATS = 100, WANTED_SAMPLES = 5, USUAL_RING_SIZE = 512 * 1024 };

DEFINE_VECTOR(ring_vector, struct ring);

static struct error *wrong(struct error *error)
{
	error->code = WRONG_RESULT;
	return error;
}

static struct evsel *first_event(const struct evlist *evlist)
{
	return evlist->events.items[0];
}

static struct error *parse_disabled(struct evlist *evlist, const char *event)
{
	TRY(evlist__parse(evlist, event));
	vector__for_each (evsel, &evlist->events)
		(*evsel)->attr.disabled = 1;
	return NULL;
}

static struct error *open_on_self(struct evlist *evlist, const struct cpu_map *cpus)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};

	thread_map__add(&threads, getpid(), gettid());
	return evlist__open(evlist, &(struct open_options){ cpus, &threads });
}

/* Counts an event over REPEATS calls of 'act', which must give between 'least' and 'most'. */
static struct error *expect_count(const char *event, void (*act)(volatile char *page),
				  volatile char *page, uint64_t least, uint64_t most)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	uint64_t total = 0;

	TRY(parse_disabled(&evlist, event));
	TRY(open_on_self(&evlist, NULL));
	TRY(evlist__enable(&evlist));
	for (int i = 0; i < REPEATS; i++)
		act(page);
	TRY(evlist__disable(&evlist));
	vector__for_each (evsel, &evlist.events) {
		uint64_t count = 0;

		if (read((*evsel)->descriptors.items[0].fd, &count, sizeof(count)) < 0)
			return error__errno(errno, "cannot read '%s'", event);
		total += count;
	}
	if (total < least || total > most)
		return wrong(error__new("'%s' counted %" PRIu64 " where %s%" PRIu64 " happened",
					event, total, most > least ? "at least " : "", least));
	return NULL;
}

static void write_to(volatile char *page)
{
	*page = 1;
}

static void fault_in(volatile char *page)
{
	madvise((void *)page, 1, MADV_DONTNEED);
	write_to(page);
}

static void call_getppid(volatile char *page)
{
	(void)page;
	getppid();
}

/* The first pass through the code itself may add a few faults. */
static struct error *check_counting(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		out_of_memory();

	struct error *error =
		expect_count("page-faults:u", fault_in, page, REPEATS, REPEATS * 3 / 2);

	munmap(page, 1);
	return error;
}

static struct error *check_kernel(void)
{
	return expect_count("task-clock:k", call_getppid, NULL, 1, UINT64_MAX);
}

static struct error *check_hardware(void)
{
	return expect_count("instructions:u", call_getppid, NULL, REPEATS, UINT64_MAX);
}

static struct error *check_tracepoints(void)
{
	return expect_count("syscalls:sys_enter_getppid", call_getppid, NULL, REPEATS, REPEATS);
}

static struct error *check_breakpoints(void)
{
	AUTO_FREE char *watched = xmalloc(1);
	AUTO_FREE char *event = xasprintf("mem:%p/1:w:u", (void *)watched);

	return expect_count(event, write_to, watched, REPEATS, REPEATS);
}

static void ring_vector__deinit(struct ring_vector *rings)
{
	vector__for_each (ring, rings)
		ring__deinit(ring);
	vector__deinit(rings);
}

/* Opens a timer on this thread, with a ring for each CPU. */
static struct error *open_sampler(struct evlist *evlist, struct ring_vector *rings, size_t size)
{
	struct cpu_map cpus;

	TRY(cpu_map__online(&cpus));
	TRY(parse_disabled(evlist, "cpu-clock:u"));
	first_event(evlist)->attr.sample_period = NSEC_PER_MSEC;
	first_event(evlist)->attr.sample_type = PERF_SAMPLE_TID;
	TRY(open_on_self(evlist, &cpus));
	vector__for_each (descriptor, &first_event(evlist)->descriptors) {
		struct ring ring;
		OWNED(error) refusal =
			ring__init(&ring, descriptor->cpu, &(struct ring_options){ size });

		if (refusal)
			return diagnose_ring(refusal->code,
					     cpu_map__count(&cpus) * (size + getpagesize()),
					     limits__lockable_bytes());
		vector__push(rings, ring);
		TRY(ring__connect(&ring, descriptor->fd));
	}
	return NULL;
}

static struct error *take_samples(struct ring *ring, int *count)
{
	struct ring_span span = ring__unread(ring);

	for (; span.start < span.end; span.start += ring__header(ring, span.start).size) {
		struct thread_id sampled;

		if (ring__header(ring, span.start).type != PERF_RECORD_SAMPLE)
			continue;
		ring__copy(ring, span.start + sizeof(struct perf_event_header), sizeof(sampled),
			   (uint8_t *)&sampled);
		if (sampled.pid != getpid() || sampled.tid != gettid())
			return wrong(error__new("a sample of ours names thread %d", sampled.tid));
		++*count;
	}
	ring__release(ring, span.end);
	return NULL;
}

static struct error *check_sampling(void)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	CLEANUP(ring_vector__deinit) struct ring_vector rings = {};
	const uint64_t deadline = clock__read(CLOCK_THREAD_CPUTIME_ID) + 2 * NSEC_PER_SEC;

	TRY(open_sampler(&evlist, &rings, getpagesize()));
	TRY(evlist__enable(&evlist));
	for (int count = 0; count < WANTED_SAMPLES;) {
		if (clock__read(CLOCK_THREAD_CPUTIME_ID) > deadline)
			return wrong(error__new("two seconds of work gave only %d samples", count));
		for (volatile int i = 0; i < 100000; i++)
			continue;
		vector__for_each (ring, &rings)
			TRY(take_samples(ring, &count));
	}
	return NULL;
}

static struct error *check_locked_memory(void)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	CLEANUP(ring_vector__deinit) struct ring_vector rings = {};

	return open_sampler(&evlist, &rings, USUAL_RING_SIZE);
}

static struct error *expect_self(struct thread_map *threads, struct error *error, const char *key)
{
	const bool found = thread_map__has(threads, gettid());

	thread_map__deinit(threads);
	if (!error && !found)
		error = wrong(error__new("looking up our own %s does not find us", key));
	return error__hint(error, "/proc must be mounted, and belong to this pid namespace");
}

static struct error *check_threads(void)
{
	struct thread_map threads = {};
	uint32_t uid = getuid();

	TRY(expect_self(&threads, thread_map__add_process(&threads, getpid()), "pid"));
	TRY(expect_self(&threads, thread_map__add_thread(&threads, gettid()), "tid"));
	return expect_self(&threads,
			   thread_map__add_users(&threads, &(struct u32_vector){ &uid, 1 }), "uid");
}

/* Without privilege, following a user takes two events for each thread and CPU. */
static struct error *check_descriptors(void)
{
	CLEANUP(thread_map__deinit) struct thread_map threads = {};
	struct permissions permissions;
	struct cpu_map cpus;
	uint32_t uid = getuid();

	permissions__read(&permissions);
	TRY(cpu_map__online(&cpus));
	if (!permissions__allow_cpu_wide(&permissions))
		TRY(thread_map__add_users(&threads, &(struct u32_vector){ &uid, 1 }));

	const uint64_t needed = limits__open_descriptors() +
				2 * (threads.threads.count + 1) * cpu_map__count(&cpus);
	const uint64_t limit = limits__raise_descriptors();

	return needed > limit ? diagnose_descriptors(needed, limit) : NULL;
}

static struct error *open_on_cpus(const char *cgroup)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};

	TRY(parse_disabled(&evlist, "cpu-clock:u"));
	first_event(&evlist)->cgroup = cgroup ? xstrdup(cgroup) : NULL;
	return evlist__open(&evlist, &(struct open_options){});
}

static struct error *check_cpus(void)
{
	return open_on_cpus(NULL);
}

static struct error *check_cgroups(void)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};

	TRY(cgroup_hierarchy__init(&hierarchy, NULL));

	AUTO_FREE char *own = cgroup_hierarchy__path_of_thread(&hierarchy, getpid());

	return open_on_cpus(own ? own : "/");
}

static struct error *check_symbols(void)
{
	CLEANUP(symbol_table__deinit) struct symbol_table symbols = {};
	OWNED(elf_file) file = NULL;

	TRY(elf_file__open("/proc/self/exe", &file));
	if (!elf_file__has_symtab(file))
		return error__hint(error__new("this copy of perf has been stripped"),
				   "install one that keeps its symbol table");
	elf_symbols__add(&symbols, file, SHT_SYMTAB, NULL);
	symbol_table__seal(&symbols);

	const uintptr_t bias = getauxval(AT_ENTRY) - file->header.e_entry;
	const struct symbol *symbol = symbol_table__find(&symbols, (uintptr_t)check_symbols - bias);

	if (!symbol || !text__after(symbol->mangled, __func__))
		return wrong(error__new("the address of '%s' resolves to '%s'", __func__,
					symbol ? symbol->mangled : "nothing"));
	return NULL;
}

/* Where addresses are hidden, every line has zeroes for one. */
static struct error *check_kernel_symbols(void)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/kallsyms", "re");
	struct permissions permissions;
	char line[1024];

	if (!file)
		return error__hint(error__errno(errno, "cannot open '/proc/kallsyms'"),
				   "give report the kernel's image with -k");
	while (fgets(line, sizeof(line), file)) {
		if (strtoull(line, NULL, 16))
			return NULL;
	}
	permissions__read(&permissions);
	return error__first(diagnose_kernel_symbols(&permissions),
			    error__hint(error__new("'/proc/kallsyms' shows no addresses"),
					"a security module or a container may mask it"));
}

const struct self_check self_checks[] = {
	{ "counting", "count a known number of page faults", check_counting, true },
	{ "sampling", "sample through a ring", check_sampling, true },
	{ "threads", "look up threads by pid, tid and uid", check_threads, true },
	{ "symbols", "resolve its own symbols", check_symbols },
	{ "kernel", "measure inside the kernel", check_kernel },
	{ "kallsyms", "resolve the kernel's symbols", check_kernel_symbols },
	{ "hardware", "count instructions with the PMU", check_hardware },
	{ "tracepoints", "count a known number of system calls", check_tracepoints },
	{ "breakpoints", "count a known number of writes", check_breakpoints },
	{ "cpus", "open an event on every CPU", check_cpus },
	{ "cgroups", "open an event on a cgroup", check_cgroups },
	{ "memory", "lock a ring of the usual size for each CPU", check_locked_memory },
	{ "descriptors", "hold the events for all of your threads", check_descriptors },
	{},
};
