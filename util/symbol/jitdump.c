#include "util/symbol/jitdump.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum {
	JITDUMP_MAGIC = 0x4a695444,
	FILE_HEADER_SIZE = 40,
	RECORD_HEADER_SIZE = 16, /* u32 type, u32 size, u64 time */
	CODE_LOAD = 0,
	CODE_MOVE = 1,
	LONGEST_HEAD = 4096, /* what is read of a record: all but the code, short of a huge name */
};

struct code_load {
	const struct symbol *symbol;
	uint64_t position;
};

void jitdump__deinit(struct jitdump *dump)
{
	id_map__deinit(&dump->load_by_code_index);
	id_map__deinit(&dump->load_by_symbol);
	vector__deinit(&dump->loads);
}

static void remember(struct jitdump *dump, const struct symbol *symbol, uint64_t code_index,
		     uint64_t position)
{
	if (!symbol)
		return;
	id_map__set(&dump->load_by_code_index, code_index, dump->loads.count);
	id_map__set(&dump->load_by_symbol, (uintptr_t)symbol, dump->loads.count);
	vector__push(&dump->loads, (struct code_load){ symbol, position });
}

static bool load_code(struct jitdump *dump, struct cursor body, uint32_t record_size,
		      struct range_map *symbols)
{
	cursor__bytes(&body, 16); /* pid, tid, vma */

	const uint64_t address = cursor__u64(&body), size = cursor__u64(&body);
	const uint64_t code_index = cursor__u64(&body);
	const char *name = (const char *)body.at;
	const size_t length = strnlen(name, cursor__left(&body));
	const size_t head = RECORD_HEADER_SIZE + 40 + length + 1;

	if (body.overrun || head > record_size || size > record_size - head)
		return false;
	remember(dump, range_map__add(symbols, address, size, name, length), code_index,
		 dump->position + (length < cursor__left(&body) ? head : record_size - size));
	return true;
}

static bool move_code(struct jitdump *dump, struct cursor body, struct range_map *symbols)
{
	cursor__bytes(&body, 24); /* pid, tid, vma, old address */

	const uint64_t address = cursor__u64(&body), size = cursor__u64(&body);
	const uint64_t code_index = cursor__u64(&body);
	const uint32_t index = id_map__get(&dump->load_by_code_index, code_index);

	if (!body.overrun && index != ID_NONE) {
		const struct code_load load = dump->loads.items[index];
		const char *name = load.symbol->mangled;

		remember(dump, range_map__add(symbols, address, size, name, strlen(name)),
			 code_index, load.position);
	}
	return !body.overrun;
}

static struct error *read_file_header(struct jitdump *dump, int fd)
{
	uint32_t words[FILE_HEADER_SIZE / 4]; /* magic, version, size, ... */

	if (pread(fd, words, sizeof(words), 0) != sizeof(words))
		return error__new("it has no header yet");
	if (words[0] != JITDUMP_MAGIC || words[2] < FILE_HEADER_SIZE)
		return error__new("it is not a jitdump file of this byte order");
	dump->position = words[2];
	return NULL;
}

struct error *jitdump__read(struct jitdump *dump, int fd, struct range_map *symbols)
{
	uint8_t head[LONGEST_HEAD];
	struct stat status;

	if (!dump->position)
		TRY(read_file_header(dump, fd));
	if (fstat(fd, &status) < 0)
		return error__errno(errno, "cannot read it");
	for (;;) {
		const ssize_t got = pread(fd, head, sizeof(head), (off_t)dump->position);

		if (got < RECORD_HEADER_SIZE)
			return got < 0 ? error__errno(errno, "cannot read it") : NULL;

		const uint32_t type = load_u32(head), size = load_u32(head + 4);

		if (dump->position + size > (uint64_t)status.st_size)
			return NULL;

		struct cursor body = cursor__over(head, MIN(got, size));

		if (!cursor__bytes(&body, RECORD_HEADER_SIZE) ||
		    (type == CODE_LOAD && !load_code(dump, body, size, symbols)) ||
		    (type == CODE_MOVE && !move_code(dump, body, symbols)))
			return error__new("it is damaged at offset %" PRIu64, dump->position);
		dump->position += size;
	}
}

uint64_t jitdump__code_position(const struct jitdump *dump, const struct symbol *symbol)
{
	const uint32_t index = id_map__get(&dump->load_by_symbol, (uintptr_t)symbol);

	return index == ID_NONE ? 0 : dump->loads.items[index].position;
}
