#include "util/data/wall_clock.h"

#include <inttypes.h>
#include <time.h>

void wall_clock__deinit(struct wall_clock *clock)
{
	vector__deinit(&clock->points);
}

static void add_point(struct wall_clock *clock, struct clock_point point)
{
	if (!clock->points.count || point.sample_time > vector__last(&clock->points)->sample_time)
		vector__push(&clock->points, point);
}

void wall_clock__decode(struct wall_clock *clock, struct cursor *section)
{
	const uint8_t *boot_id = cursor__bytes(section, BOOT_ID_SIZE);

	if (boot_id)
		memcpy(clock->boot_id, boot_id, BOOT_ID_SIZE);
	while (cursor__left(section)) {
		const uint64_t sample_time = cursor__u64(section), wall_time = cursor__u64(section);

		if (!section->overrun)
			add_point(clock, (struct clock_point){ sample_time, wall_time });
	}
}

void wall_clock__decode_upstreams(struct wall_clock *clock, struct cursor section)
{
	const uint32_t version = cursor__u32(&section);

	cursor__u32(&section);

	const uint64_t wall_time = cursor__u64(&section), sample_time = cursor__u64(&section);

	if (version == CLOCK_DATA_VERSION && !section.overrun && !clock->points.count)
		add_point(clock, (struct clock_point){ sample_time, wall_time });
}

void wall_clock__encode(const struct wall_clock *clock, size_t first, size_t end,
			struct output *section)
{
	output__bytes(section, clock->boot_id, BOOT_ID_SIZE);
	for (size_t i = first; i < end; i++)
		output__bytes(section, &clock->points.items[i], sizeof(struct clock_point));
}

uint64_t wall_clock__of(const struct wall_clock *clock, uint64_t sample_time)
{
	const struct clock_point *point = clock->points.items;

	if (!clock->points.count)
		return sample_time;
	for (size_t count = clock->points.count; count > 1; count -= count / 2)
		point += point[count / 2].sample_time <= sample_time ? count / 2 : 0;
	return point->wall_time + (sample_time - point->sample_time);
}

uint64_t wall_clock__sample_time(const struct wall_clock *clock, uint64_t wall_time)
{
	const struct clock_point *point = clock->points.items;

	for (;; point++) {
		const __int128 time = (__int128)point->sample_time + wall_time - point->wall_time;
		const uint64_t least = point == clock->points.items ? 0 : point->sample_time;

		if (point == vector__last(&clock->points) || time < point[1].sample_time)
			return time < least ? least : (uint64_t)MIN(time, (__int128)UINT64_MAX);
	}
}

void output__time_of_day(struct output *out, uint64_t wall_time, int decimals)
{
	enum { ROOM = 64 };
	const time_t seconds = (time_t)(wall_time / NSEC_PER_SEC);
	struct tm local = {};
	char *text = output__reserve(out, ROOM);

	out->length += strftime(text, ROOM, "%F %T", localtime_r(&seconds, &local));
	if (!decimals)
		return;
	output__printf(out, ".%09" PRIu64, (uint64_t)(wall_time % NSEC_PER_SEC));
	out->length -= 9 - decimals;
}
