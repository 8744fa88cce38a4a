#include "util/symbol/kernel/kallsyms.h"

#include "util/base/file.h"
#include "util/symbol/kernel/listing.h"

#include <errno.h>
#include <inttypes.h>

enum {
	BUFFER_SIZE = 64 * 1024,
	MAX_FILE_SIZE = 256 << 20,
	MAX_HIDDEN_LINES = 4096,
	USUAL_SYMBOL_COUNT = 256 * 1024,
};

void kallsyms__deinit(struct kallsyms *kallsyms)
{
	symbol_table__deinit(&kallsyms->kernel);
	vector__for_each (module, &kallsyms->modules)
		symbol_table__deinit(module);
	vector__deinit(&kallsyms->modules);
	intern_table__deinit(&kallsyms->module_names);
	arena__deinit(&kallsyms->text);
	*kallsyms = (struct kallsyms){};
}

static struct symbol_table *add_module(struct kallsyms *kallsyms, struct cursor name)
{
	const uint32_t id =
		intern_table__add(&kallsyms->module_names, name.at, cursor__left(&name));

	vector__extend(&kallsyms->modules, id + 1);
	return &kallsyms->modules.items[id];
}

static bool is_code_or_data(uint8_t type)
{
	const uint8_t letter = type | ('a' - 'A');

	return letter == 't' || letter == 'w' || letter == 'd' || letter == 'b';
}

bool kallsyms_line__parse(struct kallsyms_line *parsed, struct cursor line)
{
	*parsed = (struct kallsyms_line){};
	if (!cursor__hex_field(&line, &parsed->address))
		return false;

	const uint8_t type = cursor__u8(&line);

	if (!cursor__skip_blanks(&line))
		return true;

	const uint8_t *module =
		line.end[-1] == ']' ? memrchr(line.at, '[', cursor__left(&line)) : NULL;

	parsed->is_wanted = parsed->address && is_code_or_data(type) && *line.at != '$';
	if (module) {
		parsed->module = cursor__over(module, line.end - module);
		line.end = module;
		line = cursor__line(&line);
	}
	parsed->name = line;
	return true;
}

/* Returns false for a line whose address is hidden. */
static bool add_line(struct kallsyms *kallsyms, struct cursor text)
{
	struct kallsyms_line line;

	if (!kallsyms_line__parse(&line, text))
		return true;
	if (line.is_wanted)
		symbol_table__add(line.module.at ? add_module(kallsyms, line.module)
						 : &kallsyms->kernel,
				  line.address, 0,
				  arena__string(&kallsyms->text, (const char *)line.name.at,
						cursor__left(&line.name)),
				  SYMBOL_GLOBAL);
	return line.address;
}

static struct error *read_lines(struct kallsyms *kallsyms, int fd, const char *path,
				const atomic_bool *cancelled)
{
	AUTO_FREE uint8_t *buffer = xmalloc(BUFFER_SIZE);
	size_t held = 0, total = 0, hidden = 0;

	/* One that grew would be filled page by page, at more cost than the parsing. */
	vector__reserve(&kallsyms->kernel.symbols, USUAL_SYMBOL_COUNT);
	while (!*cancelled && (hidden < MAX_HIDDEN_LINES || kallsyms->kernel.symbols.count)) {
		const ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer + held, BUFFER_SIZE - held));

		if (got < 0)
			return error__errno(errno, "cannot read '%s'", path);
		if ((total += got) > MAX_FILE_SIZE)
			return error__new("'%s' is too large for a list of kernel symbols", path);
		held += got;

		const uint8_t *newline = memrchr(buffer, '\n', held);
		const size_t whole = !got ? held : newline ? (size_t)(newline + 1 - buffer) : 0;

		for (struct cursor lines = cursor__over(buffer, whole); cursor__left(&lines);)
			hidden += !add_line(kallsyms, cursor__line(&lines));
		if (!got)
			break;
		held -= whole;
		memmove(buffer, buffer + whole, held);
	}
	if (kallsyms->kernel.symbols.count)
		return NULL;
	if (hidden)
		return error__new("'%s' hides its addresses: run as root, or set "
				  "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1",
				  path);
	return error__new("'%s' lists no kernel symbols", path);
}

struct error *kallsyms__read(struct kallsyms *kallsyms, const char *path,
			     const atomic_bool *cancelled)
{
	AUTO_CLOSE int fd = -1;

	TRY(file__open_regular(path, &fd));

	struct error *error = read_lines(kallsyms, fd, path, cancelled);

	if (error)
		kallsyms__deinit(kallsyms);
	symbol_table__seal(&kallsyms->kernel);
	vector__for_each (module, &kallsyms->modules)
		symbol_table__seal(module);
	return error;
}

struct symbol_table *kallsyms__module(struct kallsyms *kallsyms, const char *name)
{
	const uint32_t id = intern_table__find(&kallsyms->module_names, name, strlen(name));

	return id == ID_NONE ? NULL : &kallsyms->modules.items[id];
}

void kallsyms__print(const struct symbol_table *kernel, struct output *out)
{
	vector__for_each (symbol, &kernel->symbols) {
		output__hex(out, symbol->start, 0);
		output__text(out, " T ");
		output__text(out, symbol->mangled);
		output__char(out, '\n');
	}
}
