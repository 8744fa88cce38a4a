#include "util/runtime/process_memory.h"

#include <errno.h>
#include <sys/uio.h>

enum { BLOCK_SIZE = 512, MOST_BLOCKS = UIO_MAXIOV, LONGEST_KEPT_READ = 2 * BLOCK_SIZE };

struct memory_block {
	uint64_t address;
	bool was_used;
	uint8_t bytes[BLOCK_SIZE];
};

void process_memory__deinit(struct process_memory *memory)
{
	vector__deinit(&memory->blocks);
	id_map__deinit(&memory->block_by_address);
}

static struct iovec remote(uint64_t address, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (struct iovec){ (void *)(uintptr_t)address, size };
}

/* Returns how many bytes came before the first that could not be read. */
static size_t transfer(struct process_memory *memory, const struct iovec *into,
		       const struct iovec *from, size_t count)
{
	if (memory->is_gone || !count)
		return 0;

	const ssize_t got = process_vm_readv(memory->pid, into, count, from, count, 0);

	memory->is_gone = got < 0 && errno == ESRCH;
	memory->is_forbidden = got < 0 && errno != ESRCH && errno != EFAULT && errno != EINVAL;
	return MAX(got, 0);
}

static bool read_now(struct process_memory *memory, uint64_t address, void *buffer, size_t size)
{
	const struct iovec from = remote(address, size);

	return transfer(memory, &(struct iovec){ buffer, size }, &from, 1) == size;
}

void process_memory__begin_pass(struct process_memory *memory)
{
	struct iovec into[MOST_BLOCKS], from[MOST_BLOCKS];
	struct memory_block *blocks = memory->blocks.items;
	size_t count = 0;

	vector__for_each (block, &memory->blocks) {
		id_map__remove(&memory->block_by_address, block->address);
		if (!block->was_used)
			continue;
		blocks[count].address = block->address;
		blocks[count].was_used = false;
		into[count] = (struct iovec){ blocks[count].bytes, BLOCK_SIZE };
		from[count++] = remote(block->address, BLOCK_SIZE);
	}
	memory->blocks.count = transfer(memory, into, from, count) / BLOCK_SIZE;
	for (uint32_t i = 0; i < memory->blocks.count; i++)
		id_map__set(&memory->block_by_address, blocks[i].address, i);
}

static bool read_in_block(struct process_memory *memory, uint64_t address, void *buffer,
			  size_t size)
{
	const uint64_t start = address - address % BLOCK_SIZE;
	uint32_t index = id_map__get(&memory->block_by_address, start);

	if (index == ID_NONE) {
		if (memory->blocks.count == MOST_BLOCKS)
			return read_now(memory, address, buffer, size);
		index = memory->blocks.count;
		vector__reserve(&memory->blocks, (size_t)index + 1);
		if (!read_now(memory, start, memory->blocks.items[index].bytes, BLOCK_SIZE))
			return false;
		memory->blocks.items[memory->blocks.count++].address = start;
		id_map__set(&memory->block_by_address, start, index);
	}
	memory->blocks.items[index].was_used = true;
	memcpy(buffer, memory->blocks.items[index].bytes + address % BLOCK_SIZE, size);
	return true;
}

bool process_memory__read(struct process_memory *memory, uint64_t address, void *buffer,
			  size_t size)
{
	if (address < BLOCK_SIZE)
		return false;
	if (size > LONGEST_KEPT_READ)
		return read_now(memory, address, buffer, size);
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, BLOCK_SIZE - (address + done) % BLOCK_SIZE);
		if (!read_in_block(memory, address + done, (uint8_t *)buffer + done, part))
			return false;
	}
	return true;
}

uint64_t process_memory__word(struct process_memory *memory, uint64_t address)
{
	uint64_t word = 0;

	return process_memory__read(memory, address, &word, sizeof(word)) ? word : 0;
}

char *process_memory__string(struct process_memory *memory, uint64_t address, char *buffer,
			     size_t size)
{
	size_t done = 0;

	while (done < size - 1 && !memchr(buffer, 0, done)) {
		const size_t part =
			MIN(size - 1 - done, BLOCK_SIZE - (address + done) % BLOCK_SIZE);

		if (!process_memory__read(memory, address + done, buffer + done, part))
			break;
		done += part;
	}
	buffer[done] = '\0';
	return buffer;
}

void process_memory__touch(struct process_memory *memory, uint64_t address, uint64_t size)
{
	const uint64_t page = getpagesize();
	struct iovec into[MOST_BLOCKS], from[MOST_BLOCKS];
	uint8_t unwanted;
	size_t count = 0;

	for (; count < MOST_BLOCKS && count * page < size; count++) {
		into[count] = (struct iovec){ &unwanted, 1 };
		from[count] = remote(address + count * page, 1);
	}
	transfer(memory, into, from, count);
}
