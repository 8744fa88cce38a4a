#include "util/symbol/code/source_table.h"

#include "util/symbol/dso_sweep.h"
#include "util/symbol/dwarf/dwarf_index.h"
#include "util/symbol/dwarf/dwarf_parts.h"
#include "util/symbol/jit/jit.h"

#include <dwarf.h>

struct source_file {
	const struct dso *dso; /* NULL until it was asked about */
	const struct go_table *go; /* or NULL */
	struct id_map go_call_by_address;
	VECTOR(struct inlined_call *) go_calls;
	bool has_sought_dwarf;
	struct dwarf_index index;
};

static void source_file__deinit(struct source_file *file)
{
	vector__for_each (call, &file->go_calls)
		free(*call);
	vector__deinit(&file->go_calls);
	id_map__deinit(&file->go_call_by_address);
	dwarf_index__deinit(&file->index);
	*file = (struct source_file){};
}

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
		source_file__deinit(file);
	vector__deinit(&table->files);
	free(table);
}

bool source_table__close(struct source_table *table, const struct dso *dso)
{
	if (dso->id >= table->files.count)
		return false;

	struct source_file *file = &table->files.items[dso->id];
	const bool had_calls = file->index.calls.count || file->go_calls.count;

	source_file__deinit(file);
	return had_calls;
}

void source_table__sweep(struct source_table *table)
{
	AUTO_VECTOR __auto_type files = table->files;

	vector__for_each (file, &files) {
		if (file->dso && !dso__survives(file->dso))
			source_file__deinit(file);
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
		vector__for_each (call, &file->go_calls)
			name__mark((*call)->name);
	}
}

static struct source_file *file_of(struct source_table *table, struct dso *dso)
{
	vector__extend(&table->files, dso->id + 1);

	struct source_file *file = &table->files.items[dso->id];

	if (UNLIKELY(!file->dso))
		*file = (struct source_file){ dso, dso_table__go_table(table->dsos, dso) };
	return file;
}

/* NULL if the dso has no DWARF. A program in Go needs that only for its parts in C. */
static struct dwarf_index *index_of(struct source_table *table, struct dso *dso)
{
	struct source_file *file = file_of(table, dso);
	const struct elf_file *debug_file =
		file->has_sought_dwarf ? NULL : dso_table__debug_file(table->dsos, dso);
	struct dwarf_file *dwarf = debug_file ? dwarf_file__open(debug_file) : NULL;

	file->has_sought_dwarf = true;
	if (dwarf) {
		const struct elf_file *binary = dso_table__binary(table->dsos, dso);

		dwarf_parts__attach_common(dwarf, debug_file, table->dsos);
		dwarf_parts__attach_package(dwarf, debug_file, (binary ?: debug_file)->path);
		dwarf_index__init(&file->index, dwarf);
	}
	return file->index.file ? &file->index : NULL;
}

static bool tells_own_lines(const struct dso *dso)
{
	return dso->kind == DSO_SOURCE || (dso->kind == DSO_JIT && jit__has_dump(dso__jit(dso)));
}

bool source_table__has_sources(struct source_table *table, struct dso *dso)
{
	return tells_own_lines(dso) || file_of(table, dso)->go || index_of(table, dso);
}

/* 'address' is what its DWARF calls the offset. */
static struct dwarf_index *find_index(struct source_table *table, struct dso *dso, uint64_t offset,
				      uint64_t *address)
{
	struct dwarf_index *index = index_of(table, dso);

	return index && dso_table__file_address(table->dsos, dso, offset, address) ? index : NULL;
}

/* NULL unless the code at the offset was written in Go. */
static struct source_file *find_go_function(struct source_table *table, struct dso *dso,
					    uint64_t offset, uint64_t *address,
					    struct go_function *function)
{
	struct source_file *file = file_of(table, dso);

	return file->go && dso_table__file_address(table->dsos, dso, offset, address) &&
			       go_table__find(file->go, *address, function)
		       ? file
		       : NULL;
}

static struct inlined_call *go_call_at(struct source_table *table, struct source_file *file,
				       const struct go_function *function, uint64_t address,
				       uint32_t depth)
{
	const uint32_t known = id_map__get(&file->go_call_by_address, address);
	struct go_inlined_call found;

	if (known != ID_NONE)
		return file->go_calls.items[known];
	if (depth == MAX_DWARF_NESTING ||
	    !go_table__inlined_call(file->go, function, address, &found))
		return NULL;

	const struct go_position site = go_table__position(file->go, function, found.site);
	const struct inlined_call call = {
		.caller = go_call_at(table, file, function, found.site, depth + 1),
		.name = dso_table__spell(table->dsos, found.name),
		.path = site.path,
		.line = site.line,
	};

	id_map__set(&file->go_call_by_address, address, file->go_calls.count);
	vector__push(&file->go_calls, xmemdup(&call, sizeof(call)));
	return *vector__last(&file->go_calls);
}

static bool find_unit(struct source_table *table, struct dso *dso, uint64_t offset,
		      uint64_t *address, Dwarf_Die *unit)
{
	struct dwarf_index *index = find_index(table, dso, offset, address);

	return index && dwarf_index__unit(index, *address, unit);
}

bool source_table__covers(struct source_table *table, struct dso *dso, uint64_t offset)
{
	struct go_function function;
	uint64_t address;
	Dwarf_Die unit;

	return tells_own_lines(dso) || find_go_function(table, dso, offset, &address, &function) ||
	       find_unit(table, dso, offset, &address, &unit);
}

static bool locate_in_dwarf(struct source_table *table, struct dso *dso, uint64_t offset,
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

bool source_table__locate(struct source_table *table, struct dso *dso, uint64_t offset,
			  struct source_location *location)
{
	struct go_function function;
	uint64_t address;
	const struct source_file *go = find_go_function(table, dso, offset, &address, &function);

	*location = (struct source_location){};
	if (go) {
		const struct go_position position = go_table__position(go->go, &function, address);

		*location = (struct source_location){ position.path, .line = position.line };
	} else if (dso->kind == DSO_SOURCE) {
		location->line = offset % FUNCTION_LINES;
		location->path = location->line ? dso->path->raw : NULL;
	} else if (dso->kind == DSO_JIT) {
		location->line = jit__line(dso__jit(dso), offset, &location->path);
	} else {
		return locate_in_dwarf(table, dso, offset, location);
	}
	return location->path;
}

struct inlined_call *source_table__inlined_call(struct source_table *table, struct dso *dso,
						uint64_t offset)
{
	struct go_function function;
	uint64_t address;
	struct source_file *go = find_go_function(table, dso, offset, &address, &function);

	if (go)
		return go_call_at(table, go, &function, address, 0);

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

	if (!call->die.addr) {
		*location = (struct source_location){ call->path, .line = call->line };
		return location->path;
	}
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
		log__hint(log, "put back the file that was built with it, or a .dwp package beside "
			       "the program, or use --no-inline");
	}
}

char *source_location__whole_path(const struct source_location *location)
{
	if (location->directory && location->path && *location->path != '/')
		return xasprintf("%s/%s", location->directory, location->path);
	return xstrdup(location->path ?: "");
}
