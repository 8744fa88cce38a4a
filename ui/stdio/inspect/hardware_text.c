#include "ui/stdio/inspect/hardware_text.h"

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
