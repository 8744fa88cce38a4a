/* Runs the call frame instructions of an entry as far as an address, to get the rule there. */
#pragma once

#include "util/unwind/cfi_section.h"
#include "util/unwind/unwind_rule.h"

/* False if the section does not describe the address, or does so in a way that makes no sense. */
bool cfi_program__rule_at(const struct cfi_section *section, const struct unwind_arch *arch,
			  uint64_t address, struct unwind_rule *rule);
