#include "util/unwind/unwind_table.h"

#include "util/symbol/dso_files.h"
#include "util/symbol/elf/debug_section.h"
#include "util/symbol/jit/jit.h"
#include "util/unwind/cfi_program.h"
#include "util/unwind/known_code.h"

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

	file->opened = true;
	if (!binary || binary->header.e_machine != table->arch->elf_machine ||
	    binary->header.e_ident[EI_CLASS] != ELFCLASS64)
		return;
	file->binary = binary;
	file->was_found = true;
	cfi_section__init_from_file(&file->eh_frame, binary);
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

/* Runtimes disagree on where their one entry says that the code starts, so that is not believed. */
static bool jit_rule(struct unwind_table *table, struct jit *jit, uint64_t offset,
		     struct unwind_rule *rule)
{
	enum { ANY_ADDRESS = 1 << 30 };
	LOCKED(dso_table__lock(table->dsos));
	CLEANUP(cfi_section__deinit) struct cfi_section section = {};
	SCRATCH(bytes);
	const struct jit_place place = jit__read_unwinding(jit, offset, &bytes);

	cfi_section__init_eh_frame(&section, cursor__over(bytes.data, bytes.length),
				   ANY_ADDRESS + roundup(place.size, 8), cursor__over(NULL, 0), 0);

	const uint64_t start =
		cfi_section__count(&section) == 1 ? cfi_section__start(&section, 0) : ANY_ADDRESS;

	return cfi_program__rule_at(&section, table->arch, start + place.offset, rule) &&
	       !rule->expressions;
}

static bool find_rule(struct unwind_table *table, struct dso *dso, uint64_t offset,
		      struct unwind_rule *rule)
{
	const struct unwind_arch *arch = table->arch;
	uint64_t address = 0;
	struct unwind_file *file = locate(table, dso, offset, &address);

	if (!file)
		return dso->kind == DSO_JIT && jit__has_dump(dso__jit(dso)) &&
		       jit_rule(table, dso__jit(dso), offset, rule);
	if (dso->kind != DSO_VDSO && cfi_program__rule_at(&file->eh_frame, arch, address, rule))
		return true;

	LOCKED(dso_table__lock(table->dsos));
	const struct code_site site = { arch, file->binary, &file->eh_frame, offset, address };

	/* Where arm64's vdso has CFI for its trampoline, that skips the interrupted function. */
	if (dso->kind == DSO_VDSO && (code_site__signal_rule(&site, rule) ||
				      cfi_program__rule_at(&file->eh_frame, arch, address, rule)))
		return true;
	return code_site__go_rule(&site, dso_table__go_table(table->dsos, dso), rule) ||
	       cfi_program__rule_at(debug_frame(table, dso, file), arch, address, rule) ||
	       code_site__plt_rule(&site, rule) || code_site__signal_rule(&site, rule) ||
	       code_site__root_rule(&site, rule);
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
