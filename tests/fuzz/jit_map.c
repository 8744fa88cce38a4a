/* Takes its input for a /tmp/perf-PID.map that is read while it grows. */
#include "util/symbol/jit/jit_map.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(range_map__deinit) struct range_map symbols = {};
	uint64_t bad_lines = 0;
	const size_t taken =
		jit_map__parse(&symbols, cursor__over(data, size / 2), false, &bad_lines);

	jit_map__parse(&symbols, cursor__over(data + taken, size - taken), true, &bad_lines);
	vector__for_each (symbol, &symbols.all) {
		const struct symbol *winner = range_map__find(&symbols, (*symbol)->start);

		if (!winner || winner->arrival < (*symbol)->arrival)
			abort();
	}
	return 0;
}
