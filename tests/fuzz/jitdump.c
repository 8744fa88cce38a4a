/* Takes its input for the records of a jitdump file, and asks for each piece of code in turn. */
#include "util/symbol/jit/jitdump.h"
#include "tests/fuzz/target.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t header[10] = { 0x4a695444, 1, sizeof(header) };
	AUTO_CLOSE const int fd = memfd_create("jitdump", MFD_CLOEXEC);
	CLEANUP(range_map__deinit) struct range_map symbols = {};
	CLEANUP(jit_history__deinit) struct jit_history history = {};
	CLEANUP(jitdump__deinit) struct jitdump dump = {};
	uint64_t time = 0;

	if (write(fd, header, sizeof(header)) < 0 || write(fd, data, size) < 0)
		abort();
	error__delete(jitdump__read(&dump, fd, &symbols, &history));
	vector__for_each (symbol, &symbols.all) {
		SCRATCH(read);

		jitdump__read_unwinding(&dump, fd, *symbol, &read);
		jitdump__read_line(&dump, fd, *symbol, time, &read);
		if (jitdump__parts(&dump, *symbol).code > sizeof(header) + size ||
		    read.length > 2 * size + 1)
			abort();
		shadow__original(&symbols, jit_history__offset(&history, (*symbol)->start, time));
		time = 2 * time + 1;
	}
	return 0;
}
