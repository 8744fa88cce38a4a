#include "util/symbol/jit/jitdump.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum {
	JITDUMP_MAGIC = 0x4a695444,
	FLAG_COUNTS_CYCLES = 1,
	CODE_LOAD = 0,
	CODE_MOVE = 1,
	CODE_DEBUG_INFO = 2,
	CODE_UNWINDING_INFO = 4,
	RECORD_HEADER_SIZE = 16,
	LONGEST_TABLE = 16 << 20,
	LONGEST_HEAD = 4096, /* what is read of a record: all but the code, short of a huge name */
};

/* V8 marks its files, and gives lines as if the header of an ELF file came before the code. */
#define V8_PADDING 0xdeadbeefU
enum { V8_LINE_SHIFT = 64 };

struct dump_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct code_load {
	struct code_parts parts;
	uint64_t time;
	bool is_replaced;
};

struct dump_reader {
	struct jitdump *dump;
	struct range_map *symbols;
	struct jit_history *history;
	/* The record in hand. */
	uint32_t type, size;
	uint64_t time;
	struct cursor body;
};

struct code {
	uint64_t address, size, index;
};

void jitdump__deinit(struct jitdump *dump)
{
	id_map__deinit(&dump->arrival_by_code_index);
	vector__deinit(&dump->loads);
}

static void note_replaced(const struct dump_reader *reader, const struct code *code)
{
	const uint64_t end = code->address + MIN(code->size, UINT64_MAX - code->address);
	uint64_t at = code->address;

	for (const struct symbol *old; (old = range_map__next(reader->symbols, &at, end));) {
		if (!jitdump__parts(reader->dump, old).code)
			continue;

		struct code_load *load = &reader->dump->loads.items[old->arrival];

		if (!load->is_replaced)
			jit_history__add(reader->history, old, load->time, reader->time);
		load->is_replaced = true;
	}
}

static void add_code(const struct dump_reader *reader, const struct code *code, const char *name,
		     size_t name_length, struct code_parts parts)
{
	struct jitdump *dump = reader->dump;

	if (reader->history)
		note_replaced(reader, code);

	const struct symbol *symbol =
		range_map__add(reader->symbols, code->address, code->size, name, name_length);

	if (!symbol)
		return;
	id_map__set(&dump->arrival_by_code_index, code->index, symbol->arrival);
	vector__extend(&dump->loads, (size_t)symbol->arrival + 1);
	dump->loads.items[symbol->arrival] = (struct code_load){ parts, reader->time };
}

static struct code read_code(struct cursor *body, size_t skipped)
{
	struct code code;

	cursor__bytes(body, skipped);
	code.address = cursor__u64(body);
	code.size = cursor__u64(body);
	code.index = cursor__u64(body);
	return code;
}

static bool load_code(struct dump_reader *reader, const uint8_t *record)
{
	struct jitdump *dump = reader->dump;
	const struct code code = read_code(&reader->body, 16); /* after pid, tid and vma */
	const char *name = (const char *)reader->body.at;
	const size_t room = cursor__left(&reader->body), length = strnlen(name, room);
	const size_t head = reader->body.at - record + length + 1;

	if (reader->body.overrun || head > reader->size || code.size > reader->size - head)
		return false;
	dump->next.code = dump->position + (length < room ? head : reader->size - code.size);
	add_code(reader, &code, name, length, dump->next);
	dump->next = (struct code_parts){};
	return true;
}

static bool move_code(struct dump_reader *reader)
{
	const struct code code = read_code(&reader->body, 24); /* and the old address */
	const uint32_t arrival = id_map__get(&reader->dump->arrival_by_code_index, code.index);

	if (!reader->body.overrun && arrival != ID_NONE) {
		const char *name = reader->symbols->all.items[arrival]->mangled;

		add_code(reader, &code, name, strlen(name),
			 reader->dump->loads.items[arrival].parts);
	}
	return !reader->body.overrun;
}

static struct error *read_header(struct jitdump *dump, int fd)
{
	struct dump_header header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return error__new("it has no header");
	if (header.magic != JITDUMP_MAGIC || header.size < sizeof(header))
		return error__new("it is not a jitdump file of this byte order");
	dump->position = header.size;
	dump->line_shift = header.padding == V8_PADDING ? V8_LINE_SHIFT : 0;
	dump->counts_cycles = header.flags & FLAG_COUNTS_CYCLES;
	return NULL;
}

struct error *jitdump__read(struct jitdump *dump, int fd, struct range_map *symbols,
			    struct jit_history *history)
{
	struct dump_reader reader = { dump, symbols, history };
	uint8_t head[LONGEST_HEAD];
	struct stat status;

	if (!dump->position)
		TRY(read_header(dump, fd));
	if (fstat(fd, &status) < 0)
		return error__errno(errno, "cannot read it");
	for (;; dump->position += reader.size) {
		const ssize_t got = pread(fd, head, sizeof(head), (off_t)dump->position);

		if (got < 0)
			return error__errno(errno, "cannot read it");
		reader.body = cursor__over(head, got);
		reader.type = cursor__u32(&reader.body);
		reader.size = cursor__u32(&reader.body);
		reader.time = cursor__u64(&reader.body);
		if (reader.body.overrun || dump->position + reader.size > (uint64_t)status.st_size)
			return NULL;
		reader.body.end = head + MIN(got, reader.size);
		if (reader.body.end < reader.body.at ||
		    (reader.type == CODE_LOAD && !load_code(&reader, head)) ||
		    (reader.type == CODE_MOVE && !move_code(&reader)))
			return error__new("it is damaged at offset %" PRIu64, dump->position);
		if (reader.type == CODE_DEBUG_INFO)
			dump->next.lines = dump->position;
		if (reader.type == CODE_UNWINDING_INFO)
			dump->next.unwinding = dump->position;
	}
}

struct code_parts jitdump__parts(const struct jitdump *dump, const struct symbol *symbol)
{
	return symbol->arrival < dump->loads.count ? dump->loads.items[symbol->arrival].parts
						   : (struct code_parts){};
}

/* Returns its body, which lies in 'bytes'. */
static struct cursor read_record(int fd, uint64_t position, struct output *bytes)
{
	uint32_t head[2] = {}; /* its type and size */

	if (!position || pread(fd, head, sizeof(head), (off_t)position) < 0 ||
	    head[1] > LONGEST_TABLE)
		return cursor__over(NULL, 0);

	char *into = output__reserve(bytes, head[1]);
	const ssize_t got = pread(fd, into, head[1], (off_t)position);
	struct cursor body = cursor__over(into, MAX(got, 0));

	cursor__bytes(&body, RECORD_HEADER_SIZE);
	return body;
}

uint64_t jitdump__time(const struct jitdump *dump, const struct symbol *code)
{
	return dump->loads.items[code->arrival].time;
}

bool jitdump__read_unwinding(const struct jitdump *dump, int fd, const struct symbol *code,
			     struct output *eh_frame)
{
	SCRATCH(bytes);
	struct cursor body = read_record(fd, jitdump__parts(dump, code).unwinding, &bytes);
	const uint64_t size = cursor__u64(&body), header_size = cursor__u64(&body);

	const uint64_t mapped_size = cursor__u64(&body);

	const struct cursor table = cursor__slice(&body, size - header_size);

	output__bytes(eh_frame, table.at, cursor__left(&table));
	return mapped_size;
}

/* Whether the next entry of lines lies in the code, or there is none. */
static bool is_at_entry(struct cursor entries, uint64_t start, uint64_t size)
{
	if (cursor__left(&entries) < sizeof(uint64_t))
		return !entries.overrun;
	return cursor__u64(&entries) - start <= size;
}

/* V8 names code "function file:line:column". */
static struct cursor file_in_name(const char *name)
{
	const char *start = strrchr(name, ' ') ?: name, *end = start + strlen(start);

	for (int colons = 0; colons < 2 && end > start;)
		colons += *--end == ':';
	return cursor__over(start + 1, end > start ? end - start - 1 : 0);
}

uint32_t jitdump__read_line(const struct jitdump *dump, int fd, const struct symbol *code,
			    uint64_t offset, struct output *path)
{
	SCRATCH(bytes);
	struct cursor body = read_record(fd, jitdump__parts(dump, code).lines, &bytes);
	const uint64_t start = cursor__u64(&body),
		       size = code->end - code->start + dump->line_shift;
	struct cursor file = cursor__over(NULL, 0);
	uint32_t found = 0;

	for (uint64_t left = cursor__u64(&body); left; left--) {
		const uint64_t address = cursor__u64(&body);
		const uint32_t line = cursor__u32(&body);

		/* What precedes the first entry is the prologue of its function. */
		if (body.overrun || (address - start > offset + dump->line_shift && found))
			break;
		cursor__u32(&body); /* the column */

		struct cursor after = body;
		const char *name = cursor__string(&after);

		if (strcmp(name, "\xff") != 0)
			file = cursor__over(name, strlen(name));
		/* That of node 20 writes other bytes in place of some names, but as many. */
		if (!is_at_entry(after, start, size)) {
			file = file_in_name(code->mangled);
			after = body;
			cursor__bytes(&after, cursor__left(&file) + 1);
		}
		if (!is_at_entry(after, start, size))
			return 0;
		body = after;
		found = line;
	}
	output__bytes(path, file.at, cursor__left(&file));
	output__char(path, '\0');
	return cursor__left(&file) ? found : 0;
}
