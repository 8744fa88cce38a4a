#include "util/symbol/dwarf/source_table.h"

#include "util/symbol/dso_sweep.h"
#include "util/symbol/dwarf/dwarf_index.h"
#include "util/symbol/dwarf/dwarf_parts.h"

#include <dwarf.h>

struct source_file {
	const struct dso *dso; /* NULL until its debug file was looked for */
	struct dwarf_index index;
};

struct source_table {
	struct dso_table *dsos;
	VECTOR(struct source_file) files; /* by dso id */
};

struct source_table *source_table__new(struct dso_table *dsos)
{
	struct source_table *table = xcalloc(1, sizeof(*table));

	table->dsos = dsos;
	return table;
}

void source_table__delete(struct source_table *table)
{
	if (!table)
		return;
	vector__for_each (file, &table->files)
		dwarf_index__deinit(&file->index);
	vector__deinit(&table->files);
	free(table);
}

bool source_table__close(struct source_table *table, const struct dso *dso)
{
	if (dso->id >= table->files.count)
		return false;

	struct source_file *file = &table->files.items[dso->id];
	const bool had_calls = file->index.calls.count;

	dwarf_index__deinit(&file->index);
	*file = (struct source_file){};
	return had_calls;
}

void source_table__sweep(struct source_table *table)
{
	AUTO_VECTOR __auto_type files = table->files;

	vector__for_each (file, &files) {
		if (file->dso && !dso__survives(file->dso)) {
			dwarf_index__deinit(&file->index);
			file->dso = NULL;
		}
	}
	dso_table__sweep(table->dsos);
	table->files = (typeof(files)){};
	vector__for_each (file, &files) {
		if (!file->dso)
			continue;
		vector__extend(&table->files, file->dso->id + 1);
		table->files.items[file->dso->id] = *file;
		vector__for_each (call, &file->index.calls)
			name__mark((*call)->name);
	}
}

static void source_file__open(struct source_file *file, struct dso_table *dsos, struct dso *dso)
{
	const struct elf_file *debug_file = dso_table__debug_file(dsos, dso);
	struct dwarf_file *dwarf = debug_file ? dwarf_file__open(debug_file) : NULL;

	file->dso = dso;
	if (!dwarf)
		return;
	dwarf_parts__attach_common(dwarf, debug_file, dsos);
	dwarf_index__init(&file->index, dwarf);
}

bool source_table__has_dwarf(struct source_table *table, struct dso *dso)
{
	vector__extend(&table->files, dso->id + 1);

	struct source_file *file = &table->files.items[dso->id];

	if (UNLIKELY(!file->dso))
		source_file__open(file, table->dsos, dso);
	return file->index.file;
}

/* NULL if the dso has no DWARF. 'address' is what its DWARF calls the offset. */
static struct dwarf_index *find_index(struct source_table *table, struct dso *dso, uint64_t offset,
				      uint64_t *address)
{
	if (!source_table__has_dwarf(table, dso) ||
	    !dso_table__file_address(table->dsos, dso, offset, address))
		return NULL;
	return &table->files.items[dso->id].index;
}

static bool find_unit(struct source_table *table, struct dso *dso, uint64_t offset,
		      uint64_t *address, Dwarf_Die *unit)
{
	struct dwarf_index *index = find_index(table, dso, offset, address);

	return index && dwarf_index__unit(index, *address, unit);
}

bool source_table__covers(struct source_table *table, struct dso *dso, uint64_t offset)
{
	uint64_t address;
	Dwarf_Die unit;

	return find_unit(table, dso, offset, &address, &unit);
}

bool source_table__locate(struct source_table *table, struct dso *dso, uint64_t offset,
			  struct source_location *location)
{
	Dwarf_Attribute directory;
	uint64_t address;
	Dwarf_Die unit;
	int number;

	if (!find_unit(table, dso, offset, &address, &unit))
		return false;

	Dwarf_Line *line = dwarf_getsrc_die(&unit, address);

	if (dwarf_lineno(line, &number) != 0)
		return false;
	*location = (struct source_location){
		.path = dwarf_linesrc(line, NULL, NULL),
		.directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &directory)),
		.line = number,
	};
	return location->path;
}

struct inlined_call *source_table__inlined_call(struct source_table *table, struct dso *dso,
						uint64_t offset)
{
	uint64_t address;
	struct dwarf_index *index = find_index(table, dso, offset, &address);

	return index ? dwarf_index__inlined_call(index, address) : NULL;
}

const struct name *source_table__callee_name(struct source_table *table, struct inlined_call *call)
{
	static const unsigned int preferred[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
						  DW_AT_name };
	const char *text = NULL;

	if (call->name)
		return call->name;
	for (size_t i = 0; i < ARRAY_SIZE(preferred) && !text; i++)
		text = dwarf_die__text(&call->die, preferred[i]);
	call->name = dso_table__spell(table->dsos, text ?: "[unknown]");
	return call->name;
}

struct inlined_call *inlined_call__caller(const struct inlined_call *call)
{
	return call->caller;
}

bool inlined_call__locate(struct inlined_call *call, struct source_location *location)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line = 0;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr(&call->die, DW_AT_call_file, &attribute), &file) != 0 ||
	    !dwarf_diecu(&call->die, &unit, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return false;
	dwarf_formudata(dwarf_attr(&call->die, DW_AT_call_line, &attribute), &line);
	*location = (struct source_location){
		.path = dwarf_filesrc(files, file, NULL, NULL),
		.directory = dwarf_die__text(&unit, DW_AT_comp_dir),
		.line = line,
	};
	return location->path;
}

void source_table__warn(const struct source_table *table, const struct log *log)
{
	vector__for_each (file, &table->files) {
		if (!file->index.file || !file->index.file->missing_part)
			continue;
		log__warn(log, "inlined calls in %s are missing or unnamed: its DWARF needs '%s'",
			  file->dso->path->raw, file->index.file->missing_part);
		log__hint(log, "put back the file that was built with it, or use --no-inline");
	}
}
