#include "ui/page/flame_palette.h"

#include <math.h>
#include <zlib.h>

static const struct {
	const char *name;
	uint32_t from, to;
} kinds[FLAME_KIND_COUNT] = {
	[FLAME_USER] = { "user", 0xf58a5e, 0xfcc667 },
	[FLAME_INLINED] = { "inlined", 0xf3a9c0, 0xf9d0d6 },
	[FLAME_JIT] = { "JIT", 0x74c688, 0xb5dd84 },
	[FLAME_KERNEL] = { "kernel", 0x74aeea, 0xa5d4f0 },
	[FLAME_UNRESOLVED] = { "no symbol", 0xbfb6ab, 0xd6cfc5 },
	[FLAME_GROUP] = { "group", 0xbdb4e6, 0xd5cdf2 },
};

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
	uint32_t color = 0;

	for (int shift = 0; shift < 24; shift += 8)
		color |= lround((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share)
			 << shift;
	return color;
}

const char *flame_kind__name(enum flame_kind kind)
{
	return kinds[kind].name;
}

uint32_t flame_kind__color(enum flame_kind kind)
{
	return blend(kinds[kind].from, kinds[kind].to, 0.5);
}

uint32_t wait_state__color(enum wait_state state)
{
	static const uint32_t colors[STATE_COUNT] = {
		[STATE_RUNNING] = 0xf5a055,    [STATE_RUNNABLE] = 0xe3d34a,
		[STATE_THROTTLED] = 0xd45fd0,  [STATE_LOCK] = 0xe5484d,
		[STATE_DISK] = 0x4f8ee8,       [STATE_NETWORK] = 0x3fb27a,
		[STATE_PIPE] = 0x9bcf6b,       [STATE_MEMORY] = 0x9a7be8,
		[STATE_CHILD] = 0xb99a7c,      [STATE_POLL] = 0x9fb4c7,
		[STATE_SLEEP] = COLOR_OFF_CPU, [STATE_STOPPED] = 0x70757f,
		[STATE_OTHER] = 0xaaa5b0,
	};

	return colors[state];
}

uint32_t flame_label__color(const struct flame_label *label)
{
	const uint8_t shade = crc32(0, (const Bytef *)label->name->raw, label->name->raw_length);

	return blend(kinds[label->kind].from, kinds[label->kind].to, shade / 255.0);
}

uint32_t flame_change__color(struct amount before, struct amount after, size_t functions)
{
	const double change = (double)after.period - (double)before.period;

	if (!amount__exceeds_noise(before, after, functions))
		return COLOR_UNCHANGED;
	return blend(COLOR_UNCHANGED, change > 0 ? COLOR_GROWN : COLOR_SHRUNK,
		     sqrt(fabs(change) / (double)MAX(before.period, after.period)));
}
