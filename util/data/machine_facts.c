#include "util/data/machine_facts.h"

/* The table is searched once for each event. A large server has a few hundred. */
enum { MAX_PMUS = 4096 };

char *recording__pmu_name(const struct recording *recording, uint32_t type)
{
	struct cursor section = recording__feature(recording, FEATURE_PMU_MAPPINGS);
	const uint32_t count = cursor__u32(&section);

	for (uint32_t i = 0; i < MIN(count, (uint32_t)MAX_PMUS) && !section.overrun; i++) {
		if (cursor__u32(&section) == type && !section.overrun)
			return cursor__feature_string(&section);
		cursor__bytes(&section, cursor__u32(&section));
	}
	return NULL;
}

bool recording__clock_reference(const struct recording *recording,
				struct clock_reference *reference)
{
	struct cursor section = recording__feature(recording, FEATURE_CLOCK_DATA);
	const uint32_t version = cursor__u32(&section);

	reference->clock_id = cursor__u32(&section);
	reference->wall_time = cursor__u64(&section);
	reference->sample_time = cursor__u64(&section);
	return version == CLOCK_DATA_VERSION && !section.overrun;
}

/* A named register, or a run of numbered ones that take 'bits' bits of the mask each. */
struct register_run {
	const char *name;
	uint8_t first, count, first_suffix, bits;
};

static const struct register_run x86_registers[] = {
	{ "AX", 0 },
	{ "BX", 1 },
	{ "CX", 2 },
	{ "DX", 3 },
	{ "SI", 4 },
	{ "DI", 5 },
	{ "BP", 6 },
	{ "SP", 7 },
	{ "IP", 8 },
	{ "FLAGS", 9 },
	{ "CS", 10 },
	{ "SS", 11 },
	{ "DS", 12 },
	{ "ES", 13 },
	{ "FS", 14 },
	{ "GS", 15 },
	{ "R", 16, 8, 8, 1 },
	{ "XMM", 32, 16, 0, 2 },
	{},
};
static const struct register_run arm64_registers[] = {
	{ "x", 0, 30, 0, 1 }, { "lr", 30 }, { "sp", 31 }, { "pc", 32 }, { "vg", 46 }, {},
};
static const struct register_run arm_registers[] = {
	{ "r", 0, 11, 0, 1 }, { "fp", 11 }, { "ip", 12 }, { "sp", 13 },
	{ "lr", 14 },	      { "pc", 15 }, {},
};

static const struct register_run *registers_of(const char *arch)
{
	if (text__after(arch, "x86") || text__ends_with(arch, "86"))
		return x86_registers;
	if (text__after(arch, "aarch64") || text__after(arch, "arm64"))
		return arm64_registers;
	return text__after(arch, "arm") ? arm_registers : NULL;
}

struct register_name register__name(const char *arch, unsigned int number)
{
	struct register_name name = { "unknown" };

	for (const struct register_run *run = registers_of(arch ? arch : ""); run && run->name;
	     run++) {
		const unsigned int distance = number - run->first;

		if (!run->count && !distance)
			snprintf(name.text, sizeof(name.text), "%s", run->name);
		else if (distance < run->count * run->bits)
			snprintf(name.text, sizeof(name.text), "%s%u", run->name,
				 run->first_suffix + distance / run->bits);
	}
	return name;
}

bool cursor__cpu_map(struct cursor *body, struct cpu_map *cpus)
{
	const uint16_t encoding = cursor__u16(body);
	const uint16_t count = cursor__u16(body);
	bool has_any = false;

	if (encoding == CPU_MAP_MASK) {
		const uint16_t word_size = cursor__u16(body);

		if (word_size == sizeof(uint64_t))
			cursor__u32(body); /* padding */

		const struct cursor mask = cursor__slice(body, (uint64_t)count * word_size);

		if (cursor__left(&mask))
			memcpy(cpus->words, mask.at, MIN(cursor__left(&mask), sizeof(cpus->words)));
		return false;
	}
	for (uint32_t i = 0; i < (encoding == CPU_MAP_RANGE ? 1 : count); i++) {
		const uint16_t first = cursor__u16(body);
		const uint16_t last = encoding == CPU_MAP_RANGE ? cursor__u16(body) : first;

		has_any |= first == UINT16_MAX && !i;
		for (uint32_t cpu = first; cpu <= last && cpu < CPU_LIMIT; cpu++)
			cpu_map__add(cpus, cpu);
	}
	return has_any;
}
