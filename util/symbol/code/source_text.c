#include "util/symbol/code/source_text.h"

#include "util/base/file.h"

#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 64 * 1024 * 1024, MAX_LINE_LENGTH = 400, TAB_WIDTH = 8 };

struct text_file {
	struct output bytes;
	struct u32_vector line_starts; /* and then the end; empty if the file could not be read */
	int64_t modified;
	bool is_newer;
};

void source_text__deinit(struct source_text *text)
{
	vector__for_each (file, &text->files) {
		output__deinit(&file->bytes);
		vector__deinit(&file->line_starts);
	}
	vector__deinit(&text->files);
	intern_table__deinit(&text->paths);
}

static char *present_path(const struct source_text *text, const struct source_location *location)
{
	AUTO_FREE char *whole = source_location__whole_path(location);
	const char *rest = whole + (*whole == '/');

	if (!text->prefix)
		return STEAL(whole);
	for (uint64_t i = 0; i < text->prefix_strip && strchr(rest, '/'); i++)
		rest = strchr(rest, '/') + 1;
	return xasprintf("%s/%s", text->prefix, rest);
}

static struct error *read_file(struct text_file *file, const char *path)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	file->bytes = OUTPUT_MEMORY;
	TRY(file__open_regular(path, &fd));
	/* Files in /proc claim to be empty, and reading some of them blocks. */
	if (fstat(fd, &status) < 0 || status.st_size == 0)
		return NULL;
	TRY(file__read_fd(fd, path, MAX_SOURCE_SIZE, &file->bytes));
	file->modified = status.st_mtime;
	for (size_t i = 0; i <= file->bytes.length; i++) {
		if (i == 0 || i == file->bytes.length || file->bytes.data[i - 1] == '\n')
			vector__push(&file->line_starts, i);
	}
	return NULL;
}

static struct text_file *find_file(struct source_text *text, const struct source_location *location)
{
	AUTO_FREE char *path = present_path(text, location);
	const uint32_t id = intern_table__add(&text->paths, path, strlen(path));

	if (id == text->files.count)
		error__delete(read_file(vector__append(&text->files), path));
	return &text->files.items[id];
}

static void print_expanded(const char *line, size_t length, struct output *out)
{
	const size_t start = out->length;

	for (const char *tab; (tab = memchr(line, '\t', length));) {
		output__escaped_bytes(out, line, tab - line);
		output__repeat(out, ' ', TAB_WIDTH - (out->length - start) % TAB_WIDTH);
		length -= tab + 1 - line;
		line = tab + 1;
	}
	output__escaped_bytes(out, line, length);
}

void source_text__print_line(struct source_text *text, const struct source_location *location,
			     int64_t built, struct output *out)
{
	struct text_file *file = find_file(text, location);

	if (location->line == 0 || location->line >= file->line_starts.count)
		return;
	file->is_newer |= built && file->modified > built;

	const uint32_t *bounds = &file->line_starts.items[location->line - 1];
	const char *line = file->bytes.data + bounds[0];
	size_t length = MIN(bounds[1] - bounds[0], MAX_LINE_LENGTH);

	while (length && (line[length - 1] == '\n' || line[length - 1] == '\r'))
		length--;
	print_expanded(line, length, out);
}

void source_text__warn(const struct source_text *text, const struct log *log)
{
	const char *first_missing = NULL;
	size_t missing = 0;

	for (uint32_t id = 0; id < text->files.count; id++) {
		const char *path = intern_table__key(&text->paths, id).bytes;

		if (text->files.items[id].is_newer)
			log__warn(log, "'%s' is newer than the code, so its lines may not match",
				  path);
		if (text->files.items[id].line_starts.count == 0 && missing++ == 0)
			first_missing = path;
	}
	if (!missing)
		return;
	log__warn(log, "cannot read %zu of %zu source files, such as '%s'", missing,
		  text->files.count, first_missing);
	log__hint(log, "if they have moved, use 'perf annotate --prefix' and '--prefix-strip'");
}
