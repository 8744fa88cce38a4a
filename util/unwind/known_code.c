#include "util/unwind/known_code.h"

enum { WORD = sizeof(uint64_t) };

static void add_slot(struct unwind_rule *rule, uint8_t number, int32_t offset)
{
	rule->saved[rule->count++] = (struct register_rule){ .number = number,
							     .recovery = RECOVERY_AT_OFFSET,
							     .operand = offset };
}

void unwind_rule__init_frameless(struct unwind_rule *rule, const struct unwind_arch *arch,
				 int32_t pushed)
{
	*rule = (struct unwind_rule){
		.cfa = { .number = arch->sp, .recovery = RECOVERY_IS_OFFSET, .operand = pushed },
		.return_register = arch->link,
	};
	if (!unwind_arch__has_link_register(arch)) {
		rule->cfa.operand += sizeof(uint64_t);
		add_slot(rule, arch->ip, -(int32_t)sizeof(uint64_t));
	}
}

/* The site is the byte before the trampoline while the handler runs, and later lies inside it. */
bool code_site__signal_rule(const struct code_site *site, struct unwind_rule *rule)
{
	const struct unwind_arch *arch = site->arch;
	uint8_t code[32];
	const size_t before = MIN(site->offset, arch->sigreturn_size - 1U);
	const size_t size = elf_file__read(site->binary, site->offset - before, code,
					   before + 1 + arch->sigreturn_size);

	if (!memmem(code, size, arch->sigreturn_code, arch->sigreturn_size))
		return false;
	*rule = (struct unwind_rule){
		.cfa = { .number = arch->sp, .recovery = RECOVERY_IS_OFFSET },
		.return_register = arch->ip,
		.signal_frame = true,
	};
	for (uint8_t number = 0; number < arch->register_count; number++)
		add_slot(rule, number, arch->signal_slot[number]);
	return true;
}

/* What a lazily bound PLT has pushed by the time it gets to an offset. */
static int32_t pushed_by_plt(const struct unwind_arch *arch, uint64_t offset)
{
	enum { X86_STUB = 16, X86_HEADER_PUSH_END = 6, X86_STUB_PUSH_END = 11, ARM_HEADER = 32 };

	if (unwind_arch__has_link_register(arch))
		return offset > 0 && offset < ARM_HEADER ? 16 : 0;
	if (offset < X86_STUB)
		return offset < X86_HEADER_PUSH_END ? 8 : 16;
	return offset % X86_STUB < X86_STUB_PUSH_END ? 0 : 8;
}

bool code_site__plt_rule(const struct code_site *site, struct unwind_rule *rule)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!elf_file__section(site->binary, sections[i], &header) ||
		    site->address - header.sh_addr >= header.sh_size)
			continue;

		/* A static program's stubs are bound before they run, and have no header. */
		const bool lazy = i == 0 && elf_file__section(site->binary, ".dynsym", NULL);

		unwind_rule__init_frameless(
			rule, site->arch,
			lazy ? pushed_by_plt(site->arch, site->address - header.sh_addr) : 0);
		return true;
	}
	return false;
}

/* Go saves the frame pointer below the return address on x86-64, and below the frame on arm64. */
bool code_site__go_rule(const struct code_site *site, const struct go_table *table,
			struct unwind_rule *rule)
{
	const struct unwind_arch *arch = site->arch;
	struct go_function function;
	const int32_t size = table && go_table__find(table, site->address, &function)
				     ? go_table__frame_size(table, &function, site->address)
				     : -1;

	if (size < 0 || size > INT32_MAX - WORD)
		return false;
	unwind_rule__init_frameless(rule, arch, size);
	rule->outermost = function.is_root;
	if (function.switches_stacks)
		rule->cfa.recovery = RECOVERY_UNDEFINED;
	if (size && unwind_arch__has_link_register(arch)) {
		add_slot(rule, arch->link, -size);
		add_slot(rule, arch->fp, -size - WORD);
	} else if (size) {
		add_slot(rule, arch->fp, -2 * WORD);
	}
	return true;
}

/* The dynamic loader's _start, for one, has no CFI to say that nothing called it. */
static bool is_entry_point(const struct code_site *site)
{
	enum { ENTRY_CODE_SIZE = 80 };
	const uint64_t entry = site->binary->header.e_entry;
	struct cfi_entry described;

	return entry && site->address - entry < ENTRY_CODE_SIZE &&
	       !cfi_section__find(site->eh_frame, entry, &described);
}

static bool ends_direct_call(const struct code_site *site)
{
	uint8_t code[5] = {};

	elf_file__read(site->binary, site->offset + 1 - sizeof(code), code, sizeof(code));
	return unwind_arch__has_link_register(site->arch) ? code[4] >> 2 == 0x25 : code[0] == 0xe8;
}

/* No call returns to the first byte of a function: makecontext() has put that address there. */
static bool precedes_function(const struct code_site *site)
{
	struct cfi_entry next;

	return cfi_section__find(site->eh_frame, site->address + 1, &next) && !next.signal_frame &&
	       !ends_direct_call(site);
}

/* musl has no CFI. It calls main or a thread's function by a pointer, and exits with the result. */
static bool calls_and_exits(const struct code_site *site)
{
	uint8_t code[8] = {};

	if (unwind_arch__has_link_register(site->arch)) {
		elf_file__read(site->binary, site->offset - 3, code, sizeof(code));
		return (load_u32(code) & 0xfffffc1f) == 0xd63f0000 && /* blr */
		       load_u32(code + 4) >> 26 == 0x25; /* bl */
	}
	elf_file__read(site->binary, site->offset - 1, code, sizeof(code));
	return code[0] == 0xff && (memcmp(code + 2, "\x89\xc7\xe8", 3) == 0 || /* mov %eax, %edi */
				   memcmp(code + 2, "\x48\x89\xc7\xe8", 4) == 0);
}

bool code_site__root_rule(const struct code_site *site, struct unwind_rule *rule)
{
	*rule = (struct unwind_rule){ .outermost = true };
	return is_entry_point(site) || precedes_function(site) || calls_and_exits(site);
}
