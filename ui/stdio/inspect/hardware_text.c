#include "ui/stdio/inspect/hardware_text.h"

#include "ui/stdio/units.h"

#define NAME_OF(names, index, otherwise)                                                           \
	((index) < ARRAY_SIZE(names) && (names)[index] ? (names)[index] : (otherwise))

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

static void print_level(union perf_mem_data_src source, struct output *out)
{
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

static void print_snoop(union perf_mem_data_src source, struct output *out)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };

	if (!print_bits(source.mem_snoop | source.mem_snoopx << 5, names, ARRAY_SIZE(names), out))
		output__text(out, "N/A");
}

static void print_tlb(uint64_t tlb, struct output *out)
{
	static const char *const names[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };

	if (!print_bits(tlb, names, ARRAY_SIZE(names), out))
		output__text(out, "N/A");
	output__text(out, tlb & PERF_MEM_TLB_HIT ? " hit" : "");
	output__text(out, tlb & PERF_MEM_TLB_MISS ? " miss" : "");
}

static void print_block(uint64_t block, struct output *out)
{
	if (!block || block & PERF_MEM_BLK_NA) {
		output__text(out, " N/A");
		return;
	}
	output__text(out, block & PERF_MEM_BLK_DATA ? " Data" : "");
	output__text(out, block & PERF_MEM_BLK_ADDR ? " Addr" : "");
}

void data_source__print(uint64_t source, struct output *out)
{
	const union perf_mem_data_src fields = { .val = source };
	const char *locked = fields.mem_lock & PERF_MEM_LOCK_LOCKED ? "Yes" : "No";

	output__text(out, "|OP ");
	print_operation(fields.mem_op, out);
	output__text(out, "|LVL ");
	print_level(fields, out);
	output__text(out, "|SNP ");
	print_snoop(fields, out);
	output__text(out, "|TLB ");
	print_tlb(fields.mem_dtlb, out);
	output__printf(out, "|LCK %s|BLK ", fields.mem_lock & PERF_MEM_LOCK_NA ? "N/A" : locked);
	print_block(fields.mem_blk, out);
}

const char *branch__type_name(const struct perf_branch_entry *branch)
{
	static const char *const types[] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended_types[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	const size_t type = branch->type;
	const size_t extended_type = branch->new_type;

	return NAME_OF(types, type, NAME_OF(extended_types, extended_type, ""));
}

const char *branch__speculation_name(const struct perf_branch_entry *branch)
{
	static const char *const names[] = { NULL, "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
					     "SPEC_CORRECT_PATH" };

	return names[branch->spec];
}

void branch_flags__print(uint64_t flags, struct output *out)
{
	struct perf_branch_entry entry = {};

	memcpy((char *)&entry + 2 * sizeof(uint64_t), &flags, sizeof(flags));

	const char prediction = entry.predicted ? 'P' : '-';

	output__printf(out, "%c/%c/%c/%u/%s/%s", entry.mispred ? 'M' : prediction,
		       entry.in_tx ? 'X' : '-', entry.abort ? 'A' : '-', (unsigned int)entry.cycles,
		       branch__type_name(&entry), branch__speculation_name(&entry) ?: "-");
}

void page_size__print(uint64_t size, struct output *out)
{
	if (size)
		print_byte_size(size, out);
	else
		output__text(out, "N/A");
}
