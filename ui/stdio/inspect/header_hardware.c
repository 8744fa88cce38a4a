#include "ui/stdio/inspect/header_hardware.h"

#include "ui/stdio/units.h"

#include <inttypes.h>

/* Reads a string and prints it between two texts. */
static void copy_string(struct cursor *section, const char *before, const char *after,
			struct output *out)
{
	AUTO_FREE char *text = cursor__feature_string(section);

	output__text(out, before);
	output__escaped(out, text);
	output__text(out, after);
}

static void copy_strings(struct cursor *section, const char *label, struct output *out)
{
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++)
		copy_string(section, label, "\n", out);
}

/* The section has grown twice: first by core and socket ids, then by dies. */
void print_cpu_topology(struct cursor *section, uint32_t cpus, struct output *out)
{
	SCRATCH(threads);

	copy_strings(section, "# sibling sockets : ", out);
	copy_strings(section, "# sibling threads : ", &threads);

	const bool has_ids = cursor__left(section) && cpus;
	struct cursor ids = cursor__slice(section, has_ids ? cpus * 8ULL : 0);
	const bool has_dies = has_ids && cursor__left(section) >= cpus * 4ULL + 4;

	if (has_dies)
		copy_strings(section, "# sibling dies    : ", out);
	output__bytes(out, threads.data, threads.length);
	if (!has_ids)
		output__text(out, "# Core ID and Socket ID information is not available\n");
	for (uint32_t cpu = 0; cursor__left(&ids); cpu++) {
		output__printf(out, "# CPU %u: Core ID %d, ", cpu, cursor__u32(&ids));
		if (has_dies)
			output__printf(out, "Die ID %d, ", cursor__u32(section));
		output__printf(out, "Socket ID %d\n", cursor__u32(&ids));
	}
}

void print_numa_topology(struct cursor *section, struct output *out)
{
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++) {
		const uint32_t node = cursor__u32(section);

		output__printf(out, "# node%u meminfo  : total = %" PRIu64 " kB,", node,
			       cursor__u64(section));
		output__printf(out, " free = %" PRIu64 " kB\n# node%u", cursor__u64(section), node);
		copy_string(section, " cpu list : ", "\n", out);
	}
}

void print_memory_topology(struct cursor *section, struct output *out)
{
	if (cursor__u64(section) != 1)
		cursor__fail(section);

	const uint64_t block_size = cursor__u64(section);
	const uint64_t nodes = cursor__u64(section);

	output__printf(out, "# memory nodes (nr %" PRIu64 ", block size %#" PRIx64 "):\n", nodes,
		       block_size);
	for (uint64_t i = 0; i < nodes && !section->overrun; i++) {
		output__printf(out, "#  %3" PRIu64 " [", cursor__u64(section));
		cursor__u64(section); /* the number of bits, which the bitmap repeats */

		const uint64_t bits = cursor__u64(section);
		const struct cursor bitmap =
			cursor__slice(section, (bits / 64 + !!(bits % 64)) * 8);
		uint64_t blocks = 0;

		for (const uint8_t *byte = bitmap.at; byte < bitmap.end; byte++)
			blocks += __builtin_popcount(*byte);
		print_byte_size(blocks * block_size, out);
		output__text(out, "]: ");
		print_bit_ranges(bitmap, out);
		output__char(out, '\n');
	}
}

void print_hybrid_topology(struct cursor *section, struct output *out)
{
	output__text(out, "# hybrid cpu system:\n");
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++) {
		copy_string(section, "# ", " cpu list : ", out);
		copy_string(section, "", "\n", out);
	}
}

static void copy_padded(struct cursor *section, int width, struct output *out)
{
	SCRATCH(text);

	copy_string(section, "", "", &text);
	output__char(out, ' ');
	output__padded(out, output__string(&text), text.length, width);
}

void print_caches(struct cursor *section, struct output *out)
{
	if (cursor__u32(section) != 1)
		cursor__fail(section);
	output__text(out, "# CPU cache info:\n");
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++) {
		output__printf(out, "#  L%u", cursor__u32(section));
		cursor__array(section, 3, sizeof(uint32_t)); /* line size, sets and ways */
		copy_padded(section, -15, out);
		copy_padded(section, 8, out);
		copy_string(section, " [", "]\n", out);
	}
}

/* Prints "not available" for a section that is empty or starts with a count of 0. */
static bool is_unavailable(const struct cursor *section, struct output *out)
{
	struct cursor peek = *section;

	if (cursor__u32(&peek))
		return false;
	output__text(out, "not available\n");
	return true;
}

void print_pmu_mappings(struct cursor *section, struct output *out)
{
	output__text(out, "# pmu mappings: ");
	if (is_unavailable(section, out))
		return;
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++) {
		const uint32_t type = cursor__u32(section);

		copy_string(section, i ? ", " : "", " = ", out);
		output__unsigned(out, type, 0);
	}
	output__char(out, '\n');
}

static void copy_capabilities(struct cursor *section, struct output *out)
{
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++) {
		copy_string(section, i ? ", " : "", "=", out);
		copy_string(section, "", "", out);
	}
	output__char(out, '\n');
}

void print_cpu_capabilities(struct cursor *section, struct output *out)
{
	output__text(out, "# cpu pmu capabilities: ");
	if (!is_unavailable(section, out))
		copy_capabilities(section, out);
}

void print_pmu_capabilities(struct cursor *section, struct output *out)
{
	for (uint32_t i = 0, count = cursor__u32(section); i < count && !section->overrun; i++) {
		SCRATCH(list);

		copy_capabilities(section, &list);
		copy_string(section, "# ", " pmu capabilities: ", out);
		output__bytes(out, list.data, list.length);
	}
}
