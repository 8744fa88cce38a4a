/*
 * make-profile FILE [EVENT...] <DESCRIPTION: writes a recording with a known profile, and its
 * symbols as FILE.kallsyms. Each line is a stack, callers first, and what differs from the usual:
 *
 *	main;parse;read count=1 period=1000 comm=app pid=100 tid=PID cpu=0 ms=NOW event=0
 *			user=NAME uid=N cgroup=PATH fork=1 lost=N filtered=N
 *
 * A function is a kernel symbol. A frame that starts with 0x is an address outside all mappings,
 * [lib] one in a missing library, and [jit] one in anonymous memory. 'fork' makes the thread anew.
 * If no stack has callers, the recording has no call graphs. The default event is cpu-clock.
 * Events are software events, unless their name starts with "raw". The first line may also describe
 * the machine, with host=NAME, boot=N, and wall=SECONDS since 1970 at which its clock was 0.
 */
#include "tests/support/builder.h"
#include "util/base/file.h"
#include "util/base/id_map.h"
#include "util/base/intern.h"
#include "util/base/text.h"

#include <err.h>
#include <inttypes.h>

#define KERNEL_START 0xffffffff81000000ULL

enum { KERNEL_SIZE = 1 << 28, FUNCTION_SIZE = 64, LONGEST_DESCRIPTION = 1 << 30 };
enum { LIBRARY_START = 0x400000, JIT_START = 0x800000, MAPPING_SIZE = 0x1000 };

struct profile {
	struct builder builder;
	struct intern_table functions, comms, cgroups;
	struct id_map comm_by_tid;
	uint64_t time;
};

static void profile__deinit(struct profile *profile)
{
	builder__deinit(&profile->builder);
	intern_table__deinit(&profile->functions);
	intern_table__deinit(&profile->comms);
	intern_table__deinit(&profile->cgroups);
	id_map__deinit(&profile->comm_by_tid);
}

static uint32_t id_of(struct intern_table *table, const char *text)
{
	return intern_table__add(table, text, strlen(text));
}

static const char *text_of(const struct text_list *words, const char *key, const char *usual)
{
	vector__for_each (word, words) {
		const char *rest = text__after(*word, key);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return usual;
}

static uint64_t number_of(const struct text_list *words, const char *key, uint64_t usual)
{
	const char *text = text_of(words, key, NULL);

	return text ? strtoull(text, NULL, 0) : usual;
}

static uint64_t function_start(uint32_t id)
{
	return KERNEL_START + (id + 1ULL) * FUNCTION_SIZE;
}

/* Each mention of one of the two places in user space is another address in it. */
static uint64_t user_address(const struct profile *profile, const char *frame)
{
	const uint64_t offset = 1 + profile->time % (MAPPING_SIZE - 1);

	if (strcmp(frame, "[lib]") == 0)
		return LIBRARY_START + offset;
	return strcmp(frame, "[jit]") == 0 ? JIT_START + offset : 0;
}

static uint64_t kernel_address(struct profile *profile, const char *frame)
{
	return text__after(frame, "0x") ? strtoull(frame, NULL, 0)
					: function_start(id_of(&profile->functions, frame)) + 8;
}

/* Returns the context of the outermost frame. */
static uint64_t parse_stack(struct profile *profile, const char *text, struct u64_vector *chain)
{
	CLEANUP(text_list__deinit) struct text_list frames = {};
	uint64_t context = 0;

	text_list__split(&frames, text, ";");
	for (size_t i = frames.count; i-- > 0;) {
		const uint64_t in_user_space = user_address(profile, frames.items[i]);
		const uint64_t needed = in_user_space ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL;

		if (needed != context)
			vector__push(chain, context = needed);
		vector__push(chain, in_user_space ?: kernel_address(profile, frames.items[i]));
	}
	return context;
}

static void map_user_space(struct builder *builder, struct builder_origin at)
{
	builder__mmap(builder,
		      (struct builder_mmap){ at, LIBRARY_START, MAPPING_SIZE, 0, "/missing/lib.so",
					     0, (const uint8_t *)"a twenty-byte number" });
	builder__mmap(builder, (struct builder_mmap){ at, JIT_START, MAPPING_SIZE, 0, "//anon" });
}

static void describe_task(struct profile *profile, const struct text_list *words,
			  struct builder_origin at)
{
	const char *comm = text_of(words, "comm", "app"), *user = text_of(words, "user", NULL);
	const bool is_new = number_of(words, "fork", 0);

	if (is_new)
		builder__fork(&profile->builder, at, 1, 1);
	if (is_new || id_map__get(&profile->comm_by_tid, at.tid) != id_of(&profile->comms, comm))
		builder__comm(&profile->builder, at, comm, false);
	id_map__set(&profile->comm_by_tid, at.tid, id_of(&profile->comms, comm));
	if (user)
		builder__user(&profile->builder, number_of(words, "uid", 0), user);
	if (text_of(words, "uid", NULL))
		builder__uid(&profile->builder, at, number_of(words, "uid", 0));
}

static uint64_t cgroup_id(struct profile *profile, const char *path)
{
	if (!path)
		return 0;

	const size_t known = intern_table__count(&profile->cgroups);
	const uint32_t id = id_of(&profile->cgroups, path);

	if (id == known)
		builder__cgroup(&profile->builder, id + 1, path);
	return id + 1;
}

static void add_line(struct profile *profile, const char *line)
{
	CLEANUP(text_list__deinit) struct text_list words = {};
	AUTO_VECTOR struct u64_vector chain = {};

	text_list__split(&words, line, " \t");

	const uint64_t outermost = parse_stack(profile, words.items[0], &chain);

	if (text_of(&words, "ms", NULL))
		profile->time = number_of(&words, "ms", 0) * NSEC_PER_MSEC;

	const int32_t pid = number_of(&words, "pid", 100);
	struct builder_sample sample = {
		.at = { ++profile->time, pid, number_of(&words, "tid", pid),
			number_of(&words, "cpu", 0) },
		.event = number_of(&words, "event", 0),
		.ip = chain.items[1],
		.mode = chain.items[0] == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER
							    : PERF_RECORD_MISC_KERNEL,
		.period = number_of(&words, "period", 1000),
		.callchain = chain.items,
		.callchain_count = chain.count,
		.cgroup = cgroup_id(profile, text_of(&words, "cgroup", NULL)),
	};

	describe_task(profile, &words, sample.at);
	if (outermost == PERF_CONTEXT_USER)
		map_user_space(&profile->builder, sample.at);
	for (uint64_t count = number_of(&words, "count", 1); count > 0; count--) {
		sample.at.time = ++profile->time;
		builder__sample(&profile->builder, sample);
	}
	if (text_of(&words, "lost", NULL))
		builder__lost(&profile->builder, sample.at, number_of(&words, "lost", 0));
	if (text_of(&words, "filtered", NULL))
		builder__record(&profile->builder, PERF_RECORD_LOST_SAMPLES, 1 << 15,
				&(uint64_t){ number_of(&words, "filtered", 0) }, sizeof(uint64_t),
				&sample.at);
	builder__round(&profile->builder);
}

static void write_symbols(const struct profile *profile, const char *recording)
{
	AUTO_FREE char *path = xasprintf("%s.kallsyms", recording);
	AUTO_FCLOSE FILE *file = fopen(path, "w");
	const uint32_t count = intern_table__count(&profile->functions);

	if (!file)
		err(1, "%s", path);
	fprintf(file, "%llx T _text\n", KERNEL_START);
	for (uint32_t id = 0; id < count; id++)
		fprintf(file, "%" PRIx64 " T %s\n", function_start(id),
			(const char *)intern_table__key(&profile->functions, id).bytes);
	fprintf(file, "%" PRIx64 " T _etext\n", function_start(count));
}

static void describe_machine(struct profile *profile, const char *line)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	text_list__split(&words, line, " \t");

	const uint64_t clock[] = { number_of(&words, "boot", 1), 0, 0,
				   number_of(&words, "wall", 0) * NSEC_PER_SEC };
	const uint64_t times[] = { number_of(&words, "ms", 1000) * NSEC_PER_MSEC, profile->time };

	if (text_of(&words, "host", NULL))
		builder__text_feature(&profile->builder, FEATURE_HOSTNAME,
				      text_of(&words, "host", NULL));
	if (!clock[3])
		return;
	builder__feature(&profile->builder, FEATURE_WALL_CLOCK, clock, sizeof(clock));
	builder__feature(&profile->builder, FEATURE_SAMPLE_TIME, times, sizeof(times));
}

static void add_events(struct builder *builder, const char *description, char **names)
{
	const uint64_t bits = (strchr(description, ';') ? PERF_SAMPLE_CALLCHAIN : 0) |
			      (strstr(description, "cgroup=") ? PERF_SAMPLE_CGROUP : 0);

	if (!*names || strcmp(*names, "cpu-clock") == 0) {
		builder__cpu_clock(builder, bits);
		names += *names != NULL;
	}
	for (uint64_t config = PERF_COUNT_SW_PAGE_FAULTS; *names; names++, config++)
		builder__event(builder, *names,
			       (struct perf_event_attr){ .type = text__after(*names, "raw")
									 ? PERF_TYPE_RAW
									 : PERF_TYPE_SOFTWARE,
							 .config = config,
							 .sample_period = 1,
							 .sample_type = bits });
	if (strstr(description, "uid="))
		builder__traits(builder, TRAIT_UIDS);
}

int main(int argc, char **argv)
{
	SCRATCH(description);
	CLEANUP(text_list__deinit) struct text_list lines = {};
	CLEANUP(profile__deinit) struct profile profile = { .time = NSEC_PER_SEC };
	OWNED(error) error = file__read_fd(STDIN_FILENO, "-", LONGEST_DESCRIPTION, &description);

	if (argc < 2 || error)
		errx(2, "usage: make-profile FILE [EVENT...] <DESCRIPTION");
	builder__init(&profile.builder);
	builder__cpus(&profile.builder, 8);
	add_events(&profile.builder, output__string(&description), argv + 2);
	builder__mmap(&profile.builder, (struct builder_mmap){ { 0, -1 },
							       KERNEL_START,
							       KERNEL_SIZE,
							       KERNEL_START,
							       "[kernel.kallsyms]_text" });
	text_list__split(&lines, output__string(&description), "\n");
	vector__for_each (line, &lines)
		add_line(&profile, *line);
	if (lines.count)
		describe_machine(&profile, lines.items[0]);
	builder__write(&profile.builder, argv[1]);
	write_symbols(&profile, argv[1]);
	return 0;
}
