#include "util/capture/output/timekeeper.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/data/record.h"

#include <sys/mman.h>

#define TOLERANCE (5 * NSEC_PER_MSEC)
#define READING_INTERVAL (10 * NSEC_PER_SEC)

/*
 * No call reads the kernel's default clock for records. So we ask for records of our own mappings,
 * and make one. Returns how far that clock is ahead of clock__now(), or 0 if this fails.
 */
static uint64_t lead_of_default_clock(void)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap_data = 1,
		.sample_id_all = 1,
	};
	const size_t page = getpagesize();
	AUTO_CLOSE const int fd = perf_event_open(&attr, 0, -1, -1, 0);
	uint8_t *ring = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		return 0;

	const struct perf_event_mmap_page *control = (const void *)ring;
	const uint64_t before = clock__now();

	munmap(mmap(NULL, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), page);

	const uint64_t end = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	const uint64_t time =
		end >= sizeof(time) && end <= page ? load_u64(ring + page + end - sizeof(time)) : 0;

	munmap(ring, 2 * page);
	return time ? time - before : 0;
}

static bool read_clocks(struct timekeeper *keeper)
{
	const struct capture_plan *plan = keeper->plan;
	const uint64_t lead =
		plan->use_clock ? clock__read(plan->clock) - clock__now() : lead_of_default_clock();

	keeper->read_at = clock__now();
	keeper->latest =
		(struct clock_point){ keeper->read_at + lead, clock__read(CLOCK_REALTIME) };
	return plan->use_clock || lead;
}

static void read_boot_id(uint8_t *id)
{
	AUTO_FREE char *text = file__read_value("/proc/sys/kernel/random/boot_id");
	size_t count = 0;

	for (const char *at = text ?: ""; at[0] && at[1] && count < BOOT_ID_SIZE; at += 2) {
		at += *at == '-';
		id[count++] = strtoul((char[]){ at[0], at[1], 0 }, NULL, 16);
	}
}

void timekeeper__restart(struct timekeeper *keeper)
{
	if (!read_clocks(keeper))
		return;
	keeper->clock.points.count = 0;
	vector__push(&keeper->clock.points, keeper->latest);
}

void timekeeper__init(struct timekeeper *keeper, const struct capture_plan *plan)
{
	*keeper = (struct timekeeper){ plan };
	read_boot_id(keeper->clock.boot_id);
	timekeeper__restart(keeper);
}

void timekeeper__deinit(struct timekeeper *keeper)
{
	wall_clock__deinit(&keeper->clock);
	vector__deinit(&keeper->switchings);
}

static bool are_close(uint64_t left, uint64_t right)
{
	return left - right + TOLERANCE <= 2 * TOLERANCE;
}

bool timekeeper__check(struct timekeeper *keeper)
{
	const uint64_t passed = clock__now() - keeper->read_at;
	const bool was_set =
		!are_close(clock__read(CLOCK_REALTIME), keeper->latest.wall_time + passed);

	if ((passed < READING_INTERVAL && !was_set) || !read_clocks(keeper) ||
	    (keeper->clock.points.count &&
	     are_close(wall_clock__of(&keeper->clock, keeper->latest.sample_time),
		       keeper->latest.wall_time)))
		return false;
	vector__push(&keeper->clock.points, keeper->latest);
	return true;
}

uint64_t timekeeper__now(const struct timekeeper *keeper)
{
	return keeper->latest.sample_time + (clock__now() - keeper->read_at);
}

void timekeeper__note_enabled(struct timekeeper *keeper, bool enabled)
{
	if (keeper->switchings.count % 2 != enabled)
		vector__push(&keeper->switchings, timekeeper__now(keeper));
}

void timekeeper__take_spans(struct timekeeper *keeper, uint64_t since, struct output *records)
{
	struct u64_vector *times = &keeper->switchings;
	const bool is_on = times->count % 2;

	timekeeper__note_enabled(keeper, false);
	for (size_t i = 0; keeper->clock.points.count && i < times->count; i += 2) {
		const uint64_t span[] = { MAX(times->items[i], since), times->items[i + 1] };

		if (span[0] < span[1])
			private_record__append(records, PRIVATE_ENABLED, 0, span, sizeof(span));
	}
	if (is_on)
		times->items[0] = *vector__last(times);
	times->count = is_on;
}
