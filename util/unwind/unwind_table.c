#include "util/unwind/unwind_table.h"

#include "util/symbol/dso_files.h"
#include "util/symbol/elf/debug_section.h"
#include "util/unwind/cfi_program.h"

struct unwind_file {
	struct elf_file *binary; /* NULL if it is missing, or not for this architecture */
	struct cfi_section eh_frame, debug_frame;
	char *debug_frame_bytes;
	VECTOR(struct symbol *) functions; /* by entry of .eh_frame; NULL until asked for */
	bool opened, was_found, has_read_debug_frame;
};

struct unwind_table {
	struct dso_table *dsos;
	const struct unwind_arch *arch;
	VECTOR(struct unwind_file) files; /* by dso id */
	struct intern_table rules;
	struct arena symbols;
};

struct unwind_table *unwind_table__new(struct dso_table *dsos, const struct unwind_arch *arch)
{
	struct unwind_table *table = xcalloc(1, sizeof(*table));

	table->dsos = dsos;
	table->arch = arch;
	return table;
}

static void close_file(struct unwind_file *file)
{
	cfi_section__deinit(&file->eh_frame);
	cfi_section__deinit(&file->debug_frame);
	free(file->debug_frame_bytes);
	*file = (struct unwind_file){ .functions = file->functions, .was_found = file->was_found };
}

void unwind_table__close(struct unwind_table *table, const struct dso *dso)
{
	if (dso->id < table->files.count)
		close_file(&table->files.items[dso->id]);
}

void unwind_table__delete(struct unwind_table *table)
{
	if (!table)
		return;
	vector__for_each (file, &table->files) {
		close_file(file);
		vector__deinit(&file->functions);
	}
	vector__deinit(&table->files);
	intern_table__deinit(&table->rules);
	arena__deinit(&table->symbols);
	free(table);
}

static void open_file(struct unwind_table *table, struct dso *dso, struct unwind_file *file)
{
	LOCKED(dso_table__lock(table->dsos));
	struct elf_file *binary = dso_table__binary(table->dsos, dso);
	uint64_t address = 0, header_address = 0;

	file->opened = true;
	if (!binary || binary->header.e_machine != table->arch->elf_machine ||
	    binary->header.e_ident[EI_CLASS] != ELFCLASS64)
		return;

	const struct cursor bytes = elf_file__section_bytes(binary, ".eh_frame", &address);
	const struct cursor header =
		elf_file__section_bytes(binary, ".eh_frame_hdr", &header_address);

	file->binary = binary;
	file->was_found = true;
	cfi_section__init_eh_frame(&file->eh_frame, bytes, address, header, header_address);
}

static const struct cfi_section *debug_frame(struct unwind_table *table, struct dso *dso,
					     struct unwind_file *file)
{
	if (file->has_read_debug_frame)
		return &file->debug_frame;
	file->has_read_debug_frame = true;

	struct debug_section section = debug_section__locate(file->binary, ".debug_frame");
	const struct elf_file *debug =
		section.size ? NULL : dso_table__debug_file(table->dsos, dso);

	if (debug)
		section = debug_section__locate(debug, ".debug_frame");
	file->debug_frame_bytes = debug_section__read(&section);
	cfi_section__init_debug_frame(&file->debug_frame,
				      cursor__over(file->debug_frame_bytes, section.size));
	return &file->debug_frame;
}

static void add_slot(struct unwind_rule *rule, uint8_t number, int32_t offset)
{
	rule->saved[rule->count++] = (struct register_rule){ .number = number,
							     .recovery = RECOVERY_AT_OFFSET,
							     .operand = offset };
}

/* The rule for code that has put 'pushed' bytes on the stack since it was called. */
static void make_frameless(const struct unwind_arch *arch, int32_t pushed, struct unwind_rule *rule)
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

/* 'offset' is the byte before the trampoline while the handler runs, and later lies inside it. */
static bool signal_trampoline_rule(const struct unwind_arch *arch, const struct elf_file *binary,
				   uint64_t offset, struct unwind_rule *rule)
{
	uint8_t code[32];
	const size_t before = MIN(offset, arch->sigreturn_size - 1U);
	const size_t size =
		elf_file__read(binary, offset - before, code, before + 1 + arch->sigreturn_size);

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

static bool plt_rule(const struct unwind_arch *arch, const struct elf_file *binary,
		     uint64_t address, struct unwind_rule *rule)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!elf_file__section(binary, sections[i], &header) ||
		    address - header.sh_addr >= header.sh_size)
			continue;

		/* A static program's stubs are bound before they run, and have no header. */
		const bool lazy = i == 0 && elf_file__section(binary, ".dynsym", NULL);

		make_frameless(arch, lazy ? pushed_by_plt(arch, address - header.sh_addr) : 0,
			       rule);
		return true;
	}
	return false;
}

/* The dynamic loader's _start, for one, has no CFI to say that nothing called it. */
static bool entry_point_rule(const struct unwind_file *file, uint64_t address,
			     struct unwind_rule *rule)
{
	enum { ENTRY_CODE_SIZE = 80 };
	const uint64_t entry = file->binary->header.e_entry;
	struct cfi_entry described;

	*rule = (struct unwind_rule){ .outermost = true };
	return entry && address - entry < ENTRY_CODE_SIZE &&
	       !cfi_section__find(&file->eh_frame, entry, &described);
}

/* NULL if it has no binary that we can unwind. */
static struct unwind_file *file_of(struct unwind_table *table, struct dso *dso)
{
	if (dso->kind != DSO_FILE && dso->kind != DSO_VDSO)
		return NULL;
	vector__extend(&table->files, dso->id + 1);

	struct unwind_file *file = &table->files.items[dso->id];

	if (!file->opened && table->arch)
		open_file(table, dso, file);
	return file->binary ? file : NULL;
}

/* The file that has code at an offset, and its address there; or NULL. */
static struct unwind_file *locate(struct unwind_table *table, struct dso *dso, uint64_t offset,
				  uint64_t *address)
{
	struct unwind_file *file = file_of(table, dso);

	return file && elf_file__address_of(file->binary, offset, address) ? file : NULL;
}

void unwind_table__list_starts(struct unwind_table *table, struct dso *dso,
			       struct u64_vector *offsets)
{
	const struct unwind_file *file = file_of(table, dso);
	uint64_t offset = 0;

	for (size_t i = 0; file && i < cfi_section__count(&file->eh_frame); i++) {
		if (elf_file__offset_of(file->binary, cfi_section__start(&file->eh_frame, i),
					&offset))
			vector__push(offsets, offset);
	}
}

struct symbol *unwind_table__function(struct unwind_table *table, struct dso *dso, uint64_t offset)
{
	uint64_t address = 0;
	struct unwind_file *file = locate(table, dso, offset, &address);
	struct cfi_entry entry;

	if (!file || !cfi_section__count(&file->eh_frame))
		return NULL;
	vector__extend(&file->functions, cfi_section__count(&file->eh_frame));

	const size_t number = cfi_section__nearest(&file->eh_frame, address);
	struct symbol **function = &file->functions.items[number];

	if (!*function && cfi_section__entry(&file->eh_frame, number, &entry) &&
	    address - entry.start < entry.size) {
		const uint64_t start = offset - (address - entry.start);

		*function = arena__copy(&table->symbols,
					&(struct symbol){ start, start + entry.size, "" },
					sizeof(**function));
	}
	return *function && offset >= (*function)->start && offset < (*function)->end ? *function
										      : NULL;
}

static bool find_rule(struct unwind_table *table, struct dso *dso, uint64_t offset,
		      struct unwind_rule *rule)
{
	const struct unwind_arch *arch = table->arch;
	uint64_t address = 0;
	struct unwind_file *file = locate(table, dso, offset, &address);

	if (!file)
		return false;
	if (dso->kind != DSO_VDSO && cfi_program__rule_at(&file->eh_frame, arch, address, rule))
		return true;

	LOCKED(dso_table__lock(table->dsos));

	/* Where arm64's vdso has CFI for its trampoline, that skips the interrupted function. */
	if (dso->kind == DSO_VDSO && (signal_trampoline_rule(arch, file->binary, offset, rule) ||
				      cfi_program__rule_at(&file->eh_frame, arch, address, rule)))
		return true;
	return cfi_program__rule_at(debug_frame(table, dso, file), arch, address, rule) ||
	       plt_rule(arch, file->binary, address, rule) ||
	       signal_trampoline_rule(arch, file->binary, offset, rule) ||
	       entry_point_rule(file, address, rule);
}

const struct unwind_rule *unwind_table__rule(struct unwind_table *table, struct dso *dso,
					     uint64_t offset)
{
	struct unwind_rule rule;

	if (!find_rule(table, dso, offset, &rule))
		return NULL;

	const uint32_t id = intern_table__add(&table->rules, &rule, unwind_rule__size(&rule));

	return intern_table__key(&table->rules, id).bytes;
}

bool unwind_table__lacks_file(const struct unwind_table *table, const struct dso *dso)
{
	return dso->kind == DSO_FILE && !table->files.items[dso->id].was_found;
}
