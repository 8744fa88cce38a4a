/*
 * The memory of a running process, read from outside without stopping it. Reads come in passes. A
 * pass sees each byte as it first found it, and begins by fetching, in one system call, all that
 * the last one used. Nothing in it is trusted.
 */
#pragma once

#include "util/base/id_map.h"
#include "util/base/vector.h"

/* Zeroed, but for the pid, it is ready. */
struct process_memory {
	int32_t pid;
	bool is_gone; /* or runs another program, which the owner says */
	bool is_forbidden;
	VECTOR(struct memory_block) blocks;
	struct id_map block_by_address;
};

/* It stays fit for use. */
void process_memory__deinit(struct process_memory *memory);

void process_memory__begin_pass(struct process_memory *memory);
bool process_memory__read(struct process_memory *memory, uint64_t address, void *buffer,
			  size_t size);
/* 0 if it cannot be read. */
uint64_t process_memory__word(struct process_memory *memory, uint64_t address);
/* A string that ends with a NUL, cut to fit; "" if it cannot be read. Returns the buffer. */
char *process_memory__string(struct process_memory *memory, uint64_t address, char *buffer,
			     size_t size);

/* Brings pages into the process's page tables, since BPF cannot wait for them. */
void process_memory__touch(struct process_memory *memory, uint64_t address, uint64_t size);
