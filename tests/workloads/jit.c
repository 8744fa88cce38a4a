/*
 * jit map|late-map|dump|memfd [MILLISECONDS]: spins in generated code that it calls "first
 * version", and as long again after generating "second version". It names them in
 * /tmp/perf-PID.map, at once or only on exit, or in ./jit-PID.dump, where the second takes the
 * place of the first. With "memfd" the code runs from a second view of a file in memory.
 *
 * jit tables [MILLISECONDS], on x86-64: spins under code that has no frame pointer, and whose
 * unwind table and lines are in the dump.
 *
 * jit many COUNT: generates so many functions into the dump, and runs each briefly.
 */
#include "tests/workloads/countdown.h"
#include "tests/workloads/spin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char names[2][16] = { "first version", "second version" };

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static FILE *create(const char *format)
{
	char path[64];

	snprintf(path, sizeof(path), format, getpid());

	FILE *file = fopen(path, "w+");

	if (!file)
		exit(EXIT_FAILURE);
	return file;
}

static FILE *begin_dump(void)
{
	FILE *dump = create("jit-%d.dump");
	const struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), .pid = getpid(), .time = now() };

	fwrite(&header, sizeof(header), 1, dump);
	fflush(dump);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		exit(EXIT_FAILURE);
	return dump;
}

static void dump_code(FILE *dump, const char *code, size_t size, const char *name)
{
	static uint64_t count;
	const size_t name_size = strlen(name) + 1;
	const struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t vma, address, code_size, index;
	} load = { .size = sizeof(load) + name_size + size,
		   .time = now(),
		   .pid = getpid(),
		   .tid = getpid(),
		   .vma = (uintptr_t)code,
		   .address = (uintptr_t)code,
		   .code_size = size,
		   .index = count++ };

	fwrite(&load, sizeof(load), 1, dump);
	fwrite(name, name_size, 1, dump);
	fwrite(code, size, 1, dump);
	fflush(dump);
}

static void map_code(FILE *map, const char *page, int version)
{
	fprintf(map, "%lx %zx %s\n", (unsigned long)page + 64 * version, sizeof(countdown),
		names[version]);
	fflush(map);
}

static void dump_tables(FILE *dump, const char *code)
{
	/* A CIE, and an FDE that says that the frame has 32 bytes from byte 4 of the code to
	 * byte 10. */
	static const char eh_frame[48] =
		"\x14\0\0\0\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0"
		"\x14\0\0\0\x1c\0\0\0\xd0\xff\xff\xff\x10\0\0\0\0\x44\x0e\x20\x46\x0e\x08";
	const struct {
		uint32_t type, size;
		uint64_t time, table_size, header_size, mapped_size;
	} unwinding = { 4, sizeof(unwinding) + sizeof(eh_frame), now(), sizeof(eh_frame) };
	const struct {
		uint32_t type, size;
		uint64_t time, address, count;
		struct {
			uint64_t address;
			uint32_t line, column;
			char file[16];
		} entries[3];
	} lines = { 2,
		    sizeof(lines),
		    now(),
		    (uintptr_t)code,
		    3,
		    { { (uintptr_t)code, 11, 0, "a/long/script.t" },
		      { (uintptr_t)code + 4, 12, 0, "/the/script.txt" },
		      { (uintptr_t)code + 6, 13, 0, "/the/script.txt" } } };

	fwrite(&lines, sizeof(lines), 1, dump);
	fwrite(&unwinding, sizeof(unwinding), 1, dump);
	fwrite(eh_frame, sizeof(eh_frame), 1, dump);
}

static void spin_a_little(void)
{
	for (volatile int left = 100000; left; left--)
		continue;
}

static int run_described(uint64_t time)
{
	/* sub $24, %rsp; call *%rdi; add $24, %rsp; ret */
	static const char caller[16] = "\x48\x83\xec\x18\xff\xd7\x48\x83\xc4\x18\xc3";
	FILE *dump = begin_dump();
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, caller, sizeof(caller));
	dump_tables(dump, code);
	dump_code(dump, code, sizeof(caller), "described");
	for (const uint64_t end = cpu_time_ms() + time; cpu_time_ms() < end;)
		((void (*)(void (*)(void)))code)(spin_a_little);
	return 0;
}

static int run_many(uint64_t count)
{
	enum { SPACING = 64 };
	FILE *dump = begin_dump();
	char *code = mmap(NULL, count * SPACING, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char name[32];

	for (uint64_t i = 0; i < count; i++, code += SPACING) {
		memcpy(code, countdown, sizeof(countdown));
		__builtin___clear_cache(code, code + sizeof(countdown));
		snprintf(name, sizeof(name), "generated_%lu", (unsigned long)i);
		dump_code(dump, code, sizeof(countdown), name);
		((void (*)(long))code)(50000);
	}
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "map";
	const uint64_t time = argc > 2 ? strtoull(argv[2], NULL, 10) : 50;

	if (strcmp(mode, "tables") == 0)
		return run_described(time);
	if (strcmp(mode, "many") == 0)
		return run_many(time);

	FILE *dump = strcmp(mode, "dump") == 0 ? begin_dump() : NULL;
	const int file = strcmp(mode, "memfd") == 0 ? memfd_create("doublemapper", 0) : -1;
	FILE *map = strcmp(mode, "map") == 0 || file >= 0 ? create("/tmp/perf-%d.map") : NULL;
	char *writable = file < 0 || ftruncate(file, 4096) < 0
				 ? mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
				 : mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	char *page =
		file < 0 ? writable : mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);

	for (int version = 0; version < 2; version++) {
		char *code = dump ? page : page + 64 * version;

		memcpy(writable + (code - page), countdown, sizeof(countdown));
		__builtin___clear_cache(code, code + sizeof(countdown));
		if (dump)
			dump_code(dump, code, sizeof(countdown), names[version]);
		if (map)
			map_code(map, page, version);
		for (const uint64_t end = cpu_time_ms() + time; cpu_time_ms() < end;)
			((void (*)(long))code)(100000);
	}
	if (!dump && !map) {
		map = create("/tmp/perf-%d.map");
		map_code(map, page, 0);
		map_code(map, page, 1);
	}
	printf("%d\n", getpid());
	return 0;
}
