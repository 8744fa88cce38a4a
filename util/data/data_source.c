#include "util/data/data_source.h"

#include <linux/perf_event.h>

/* Prints the names of the bits that are set, and returns whether there were any. */
static bool print_bits(uint64_t bits, const char *const *names, size_t count, struct output *out)
{
	bool any = false;

	for (size_t i = 0; i < count; i++) {
		if (!(bits >> i & 1) || !names[i])
			continue;
		output__printf(out, "%s%s", any ? " or " : "", names[i]);
		any = true;
	}
	return any;
}

static void print_operation(uint64_t operation, struct output *out)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };

	output__text(out, operation ? names[__builtin_ctzll(operation)] : "No");
}

void data_source__print_level(uint64_t bits, struct output *out)
{
	const union perf_mem_data_src source = { .val = bits };
	static const char *const numbered[] = {
		[0x5] = "L2 MHB",   [0x6] = "Memory-side Cache",
		[0x8] = "Uncached", [0x9] = "CXL",
		[0xa] = "I/O",	    [0xb] = "Any cache",
		[0xc] = "LFB/MAB",  [0xd] = "RAM",
		[0xe] = "PMEM",	    [0x1] = "L1",
		[0x2] = "L2",	    [0x3] = "L3",
		[0x4] = "L4",
	};
	static const char *const hops[] = {
		NULL, "core, same node", "node, same socket", "socket, same board", "board",
	};
	static const char *const older[] = {
		NULL,
		NULL,
		NULL,
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	const size_t number = source.mem_lvl_num;
	const size_t distance = source.mem_hops;

	if (number && number != PERF_MEM_LVLNUM_NA) {
		output__text(out, source.mem_remote ? "Remote " : "");
		if (distance)
			output__printf(out, "%s ", NAME_OF(hops, distance, "N/A"));
		output__text(out, NAME_OF(numbered, number, "Unknown level"));
	} else if (!print_bits(source.mem_lvl, older, ARRAY_SIZE(older), out)) {
		output__text(out, "N/A");
		return;
	}
	output__text(out, source.mem_lvl & PERF_MEM_LVL_MISS ? " miss" : " hit");
}

void data_source__print_snoop(uint64_t bits, struct output *out)
{
	const union perf_mem_data_src source = { .val = bits };
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };

	if (!print_bits(source.mem_snoop | source.mem_snoopx << 5, names, ARRAY_SIZE(names), out))
		output__text(out, "N/A");
}

void data_source__print_tlb(uint64_t bits, struct output *out)
{
	const uint64_t tlb = (union perf_mem_data_src){ .val = bits }.mem_dtlb;
	static const char *const names[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };

	if (!print_bits(tlb, names, ARRAY_SIZE(names), out))
		output__text(out, "N/A");
	output__text(out, tlb & PERF_MEM_TLB_HIT ? " hit" : "");
	output__text(out, tlb & PERF_MEM_TLB_MISS ? " miss" : "");
}

void data_source__print_block(uint64_t bits, struct output *out)
{
	const uint64_t block = (union perf_mem_data_src){ .val = bits }.mem_blk;

	if (!block || block & PERF_MEM_BLK_NA) {
		output__text(out, " N/A");
		return;
	}
	output__text(out, block & PERF_MEM_BLK_DATA ? " Data" : "");
	output__text(out, block & PERF_MEM_BLK_ADDR ? " Addr" : "");
}

void data_source__print_lock(uint64_t bits, struct output *out)
{
	const uint64_t lock = (union perf_mem_data_src){ .val = bits }.mem_lock;

	output__text(out, lock & PERF_MEM_LOCK_NA	? "N/A"
			  : lock & PERF_MEM_LOCK_LOCKED ? "Yes"
							: "No");
}

void data_source__print(uint64_t bits, struct output *out)
{
	output__text(out, "|OP ");
	print_operation((union perf_mem_data_src){ .val = bits }.mem_op, out);
	output__text(out, "|LVL ");
	data_source__print_level(bits, out);
	output__text(out, "|SNP ");
	data_source__print_snoop(bits, out);
	output__text(out, "|TLB ");
	data_source__print_tlb(bits, out);
	output__text(out, "|LCK ");
	data_source__print_lock(bits, out);
	output__text(out, "|BLK ");
	data_source__print_block(bits, out);
}

void page_size__print(uint64_t size, struct output *out)
{
	if (size)
		print_byte_size(size, out);
	else
		output__text(out, "N/A");
}
