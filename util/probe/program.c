#include "util/probe/program.h"

#include "util/base/id_map.h"
#include "util/probe/program_files.h"
#include "util/symbol/demangle.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/go/go_module.h"
#include "util/symbol/kernel/kallsyms.h"
#include "util/symbol/safe_open.h"

#include <errno.h>
#include <fnmatch.h>

void program_symbols__deinit(struct program_symbols *symbols)
{
	vector__for_each (symbol, symbols)
		free(symbol->name);
	vector__deinit(symbols);
}

struct error *program__open(const char *name, struct program **opened)
{
	OWNED(program) program = xcalloc(1, sizeof(*program));
	AUTO_FREE char *found = strchr(name, '/') ? xstrdup(name) : find_command(name) ?: find_library(name, NULL);

	if (!found)
		return error__new("there is no program or library '%s'", name);
	/* A link in /proc also leads into a container, or to a file that was deleted. */
	program->path = text__after(found, "/proc/") ? STEAL(found) : realpath(found, NULL);
	if (!program->path)
		return error__errno(errno, "cannot open '%s'", name);
	TRY(elf_file__open(program->path, &program->file));
	program->debug = debug_search__run(&(struct debug_search){
		OWN_ROOT, "", program->path, &program->file->build_id, program->file });
	*opened = STEAL(program);
	return NULL;
}

void program__delete(struct program *program)
{
	if (!program)
		return;
	elf_file__delete(program->debug);
	elf_file__delete(program->file);
	free(program->path);
	free(program);
}

struct search {
	const char *pattern;
	struct program_symbols *found;
	struct id_map addresses;
};

/* The name as it is shown, to be freed; NULL unless it matches. */
static char *match(const char *pattern, const char *symbol)
{
	static const char *const copies[] = { ".isra.", ".constprop.", ".llvm.", ".lto_priv." };
	const char *leaf = strrchr(pattern, ':') ? strrchr(pattern, ':') + 1 : pattern;

	if ((!strpbrk(leaf, "*?[<~") && !text__after(leaf, "operator") && !strstr(symbol, leaf)) ||
	    strstr(symbol, ".cold") || (strstr(symbol, ".part.") && !strstr(pattern, ".part.")))
		return NULL;

	AUTO_FREE char *bare = xstrndup(symbol, strcspn(symbol, "@"));

	for (size_t i = 0; i < ARRAY_SIZE(copies) && strcmp(bare, pattern) != 0; i++) {
		if (strstr(bare, copies[i]))
			*strstr(bare, copies[i]) = '\0';
	}

	AUTO_FREE char *shown = demangle(bare, false) ?: xstrdup(bare);

	return !fnmatch(pattern, shown, 0) || !strcmp(pattern, shown) || !strcmp(pattern, bare)
		       ? STEAL(shown)
		       : NULL;
}

static void consider(struct search *search, const char *name, struct program_symbol symbol)
{
	if (id_map__get(&search->addresses, symbol.address) != ID_NONE ||
	    !(symbol.name = match(search->pattern, name)))
		return;
	id_map__set(&search->addresses, symbol.address, true);
	vector__push(search->found, symbol);
}

static void search_file(struct search *search, const struct elf_file *file, bool wants_functions)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));) {
		Elf_Data *table = gelf_getshdr(section, &header) && (header.sh_type == SHT_SYMTAB ||
								     header.sh_type == SHT_DYNSYM)
					  ? elf_getdata(section, NULL)
					  : NULL;

		for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
			const int type = GELF_ST_TYPE(symbol.st_info);
			const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

			if (name && symbol.st_shndx != SHN_UNDEF &&
			    (wants_functions ? type == STT_FUNC || type == STT_GNU_IFUNC
					     : type == STT_OBJECT))
				consider(search, name,
					 (struct program_symbol){ NULL, symbol.st_value,
								  symbol.st_size,
								  type == STT_GNU_IFUNC });
		}
	}
}

static void search_program(const struct program *program, const char *pattern, bool wants_functions,
			   struct program_symbols *found)
{
	struct search search = { pattern, found };
	struct go_table *go = wants_functions ? go_module__open_table(program->file) : NULL;
	struct go_function function;

	search_file(&search, program->file, wants_functions);
	search_file(&search, program->debug, wants_functions);
	for (uint32_t i = 0; go && i < go_table__count(go); i++) {
		if (go_table__function(go, i, &function))
			consider(&search, function.name,
				 (struct program_symbol){ NULL, function.start,
							  function.end - function.start });
	}
	go_table__delete(go);
	id_map__deinit(&search.addresses);
}

void program__find_functions(const struct program *program, const char *pattern,
			     struct program_symbols *found)
{
	search_program(program, pattern, true, found);
}

void program__find_variables(const struct program *program, const char *pattern,
			     struct program_symbols *found)
{
	search_program(program, pattern, false, found);
}

struct error *program__require_functions(const struct program *program, const char *pattern,
					 struct program_symbols *found)
{
	CLEANUP(program_symbols__deinit) struct program_symbols all = {};
	const size_t before = found->count;

	program__find_functions(program, pattern, &all);
	vector__for_each (symbol, &all) {
		if (!symbol->is_indirect)
			vector__push(found,
				     (struct program_symbol){ STEAL(symbol->name), symbol->address,
							      symbol->size });
	}
	if (found->count > before)
		return NULL;
	if (all.count)
		return error__hint(
			error__new("'%s' only chooses among versions for each processor, and is "
				   "not what is called",
				   all.items[0].name),
			"name the versions, as in '__%s_*'; they are in the library's debug file",
			all.items[0].name);
	return error__hint(error__new("'%s' has no function '%s'", program->path, pattern),
			   "'perf probe -x %s -F' lists them; one that was inlined or stripped is "
			   "not among them",
			   program->path);
}

struct error *program__refuse_go(const struct program *program)
{
	struct go_table *go = go_module__open_table(program->file);

	go_table__delete(go);
	return go ? error__hint(error__new("'%s' is a Go program, whose stacks move: a probe on a "
					   "function's return would crash it",
					   program->path),
				"count its calls with -e uprobe:PATH:FUNCTION, or see where the "
				"time goes with 'perf why'")
		  : NULL;
}

struct error *program__refuse_exceptions(const struct program *program, const char *function)
{
	static const char *const marks[] = { "__gxx_personality_v0", "__cxa_throw",
					     "rust_eh_personality" };
	static const char *const tables[] = { ".dynstr", ".strtab" };

	for (size_t i = 0; i < ARRAY_SIZE(tables) * ARRAY_SIZE(marks); i++) {
		const struct cursor names =
			elf_file__section_bytes(program->file, tables[i % 2], NULL);

		if (memmem(names.at, cursor__left(&names), marks[i / 2], strlen(marks[i / 2])))
			return error__hint(
				error__new(
					"'%s' needs a probe that replaces its return address, and "
					"an exception that passed through it would crash '%s'",
					function, program->path),
				"choose its caller, or build it with -fno-optimize-sibling-calls");
	}
	return NULL;
}

void kernel__find_symbols(const char *pattern, bool only_functions, struct program_symbols *found)
{
	AUTO_FCLOSE FILE *list = fopen("/proc/kallsyms", "re");
	AUTO_FREE char *line = NULL;
	struct kallsyms_line symbol;
	size_t room = 0;

	for (ssize_t length; list && (length = getline(&line, &room, list)) > 0;) {
		if (!kallsyms_line__parse(&symbol, cursor__over(line, length - 1)) ||
		    !symbol.is_wanted || (only_functions && !strchr("tTwW", symbol.name.at[-2])))
			continue;

		char *name = line + ((const char *)symbol.name.at - line);

		name[cursor__left(&symbol.name)] = '\0';
		if (!fnmatch(pattern, name, 0) && !text__after(name, "__pfx_") &&
		    !strstr(name, ".cold"))
			vector__push(found,
				     (struct program_symbol){ xstrdup(name), symbol.address });
	}
}
