#include "util/capture/tasks/existing_maps.h"

#include "util/capture/tasks/bpf_programs.h"
#include "util/symbol/placement.h"

#include <errno.h>
#include <sys/mman.h>

/* Reads a text file line by line; a file that cannot be opened has none. */
struct lines {
	FILE *file;
	char *text;
	size_t capacity;
};

static struct lines lines__open(const char *path)
{
	return (struct lines){ .file = fopen(path, "re") };
}

static void lines__close(struct lines *lines)
{
	close_stream(&lines->file);
	free(lines->text);
}

static bool lines__next(struct lines *lines)
{
	if (!lines->file || getline(&lines->text, &lines->capacity, lines->file) <= 0)
		return false;
	lines->text[strcspn(lines->text, "\n")] = '\0';
	return true;
}

/* Steps over a number and the one character that separates it from the next field. */
static uint64_t take_number(const char **text, int base)
{
	char *end = NULL;
	const uint64_t number = strtoull(*text, &end, base);

	*text = end + (*end != '\0');
	return number;
}

bool mmap_record__parse(struct mmap_record *mmap, const char *line)
{
	*mmap = (struct mmap_record){ .mode = PERF_RECORD_MISC_USER };
	mmap->start = take_number(&line, 16);

	const uint64_t end = take_number(&line, 16);

	if (end <= mmap->start || strnlen(line, sizeof("rwxp")) < sizeof("rwxp"))
		return false;
	mmap->length = end - mmap->start;
	mmap->protection = (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) |
			   (line[2] == 'x' ? PROT_EXEC : 0);
	mmap->flags = line[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	line += sizeof("rwxp");
	mmap->file_offset = take_number(&line, 16);
	mmap->major = take_number(&line, 16);
	mmap->minor = take_number(&line, 16);
	mmap->inode = take_number(&line, 10);
	line += strspn(line, " ");
	mmap->path = *line && !text__after(line, "[anon:") ? line : "//anon";
	return true;
}

/* Code that was copied to huge pages is a hole in the image of its file. */
static void restore_file(const struct mmap_record *before, struct mmap_record *code,
			 const struct mmap_record *after)
{
	const uint64_t bias = after->start - after->file_offset;
	const bool follows_file =
		before->inode == after->inode && before->start + before->length == code->start;
	const struct mmap_record *model =
		follows_file && before->protection & PROT_EXEC ? before : after;

	if (!(code->protection & PROT_EXEC) || !mmap_record__is_anonymous(code) || !after->inode ||
	    after->start != code->start + code->length || after->file_offset < code->length ||
	    !(model->protection & PROT_EXEC ||
	      (follows_file && before->start - before->file_offset == bias)))
		return;
	code->file_offset = model->file_offset + (code->start - model->start);
	code->major = after->major;
	code->minor = after->minor;
	code->inode = after->inode;
	code->path = after->path;
}

bool synthesis__process_maps(struct synthesis *synthesis, int32_t pid, int32_t tid, bool with_data)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", tid);
	CLEANUP(lines__close) struct lines lines = lines__open(path);
	CLEANUP(arena__deinit) struct arena paths = {};
	AUTO_VECTOR VECTOR(struct mmap_record) all = {};
	const uint32_t wanted = PROT_EXEC | (with_data ? PROT_READ : 0);
	const struct mmap_record none = {};
	struct mmap_record parsed;

	if (!lines.file)
		return errno != EACCES && errno != EPERM;
	while (lines__next(&lines)) {
		if (!mmap_record__parse(&parsed, lines.text))
			continue;
		parsed.pid = parsed.tid = pid;
		parsed.path = arena__string(&paths, parsed.path, strlen(parsed.path));
		vector__push(&all, parsed);
	}
	vector__for_each (mmap, &all) {
		if (mmap != vector__last(&all))
			restore_file(mmap == all.items ? &none : mmap - 1, mmap, mmap + 1);
		if (mmap->protection & wanted)
			synthesis__mmap(synthesis, mmap);
	}
	return true;
}

struct kernel_text {
	uint64_t start, end;
	const char *name; /* tells readers which symbol stands at the start */
};

/* The first of these symbols is near the top of the list, which is slow to read as a whole. */
static struct kernel_text find_kernel_text(bool with_end)
{
	CLEANUP(lines__close) struct lines lines = lines__open("/proc/kallsyms");
	struct kernel_text text = {};

	while (lines__next(&lines)) {
		const char *rest = lines.text;
		const uint64_t address = take_number(&rest, 16);
		const char *name = *rest ? rest + 1 : rest;

		if (strcmp(name, " _text") == 0 && (!text.name || address == text.start))
			text = (struct kernel_text){ address, 0, "[kernel.kallsyms]_text" };
		else if (strcmp(name, " _stext") == 0 && !text.name)
			text = (struct kernel_text){ address, 0, "[kernel.kallsyms]_stext" };
		else if (strcmp(name, " _etext") == 0)
			text.end = address;
		if (text.name && (!text.start || (with_end ? text.end : address > text.start)))
			break;
	}
	return text;
}

/* Only root sees it. */
static uint64_t kernel_text_size(void)
{
#ifdef __x86_64__ /* where this range is exactly the text */
	CLEANUP(lines__close) struct lines lines = lines__open("/proc/iomem");

	while (lines__next(&lines)) {
		const char *rest = lines.text;
		const uint64_t first = take_number(&rest, 16);
		const uint64_t last = take_number(&rest, 16);

		if (last > first && strcmp(rest, ": Kernel code") == 0)
			return last - first + 1;
	}
#endif
	return 0;
}

static void add_kernel_mapping(struct synthesis *synthesis, struct mmap_record mmap)
{
	mmap.pid = -1;
	mmap.protection = PROT_EXEC;
	synthesis__mmap(synthesis, &mmap);
}

static int compare_by_start(const void *left, const void *right)
{
	return COMPARE(((const struct mmap_record *)left)->start,
		       ((const struct mmap_record *)right)->start);
}

/* Each line is "name size users dependents state address". The size is not that of the text. */
void synthesis__modules(struct synthesis *synthesis, const char *list)
{
	CLEANUP(lines__close) struct lines lines = lines__open(list);
	CLEANUP(text_list__deinit) struct text_list names = {};
	AUTO_VECTOR VECTOR(struct mmap_record) modules = {};

	while (lines__next(&lines)) {
		const int length = (int)strcspn(lines.text, " ");
		const char *address = strstr(lines.text, " 0x");

		vector__push(&names, xasprintf("[%.*s]", length, lines.text));
		vector__push(&modules, (struct mmap_record){
					       .start = address ? strtoull(address, NULL, 16) : 0,
					       .length = strtoull(lines.text + length, NULL, 10),
					       .path = *vector__last(&names),
				       });
	}
	vector__sort(&modules, compare_by_start);
	vector__for_each (module, &modules) {
		if (module != vector__last(&modules))
			module->length = MIN(module->length, module[1].start - module->start);
		if (module->start)
			add_kernel_mapping(synthesis, *module);
	}
}

bool synthesis__kernel_maps(struct synthesis *synthesis)
{
	const uint64_t size = kernel_text_size();
	const struct kernel_text text = find_kernel_text(size == 0);

	if (!text.start || (!size && text.end <= text.start))
		return false;
	add_kernel_mapping(synthesis, (struct mmap_record){
					      .start = text.start,
					      .length = size ? size : text.end - text.start,
					      .file_offset = text.start,
					      .path = text.name,
				      });
	synthesis__modules(synthesis, "/proc/modules");
	synthesis__bpf_programs(synthesis);
	return true;
}
