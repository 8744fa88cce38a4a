/* Unwind rules for code that has no CFI, from what else is known of it. Each fails for other code.
 */
#pragma once

#include "util/symbol/go/go_table.h"
#include "util/unwind/cfi_section.h"
#include "util/unwind/unwind_rule.h"

/* For code that has put 'pushed' bytes on the stack since it was called. */
void unwind_rule__init_frameless(struct unwind_rule *rule, const struct unwind_arch *arch,
				 int32_t pushed);

/* A place in a binary. */
struct code_site {
	const struct unwind_arch *arch;
	const struct elf_file *binary;
	const struct cfi_section *eh_frame;
	uint64_t offset, address;
};

bool code_site__go_rule(const struct code_site *site, const struct go_table *table,
			struct unwind_rule *rule);
bool code_site__plt_rule(const struct code_site *site, struct unwind_rule *rule);
bool code_site__signal_rule(const struct code_site *site, struct unwind_rule *rule);
/* For the first function of a program, of a thread or of a fiber. */
bool code_site__root_rule(const struct code_site *site, struct unwind_rule *rule);
