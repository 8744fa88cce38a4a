/* One feature section, chosen by the first byte, through its decoder and into the header's text. */
#include "tests/fuzz/target.h"

#include "ui/stdio/inspect/header.h"

enum { EVENTS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(recording__deinit) struct recording recording = {};
	SCRATCH(out);
	const struct perf_event_attr attr = { .size = sizeof(attr) };
	const uint32_t cpus[] = { 4, 4 };
	const struct log silence = {};

	if (!size)
		return 0;
	for (int i = 0; i < EVENTS; i++)
		error__delete(recording__add_event(&recording, &attr, sizeof(attr), NULL));
	error__delete(recording__set_feature(&recording, FEATURE_CPU_COUNTS, cpus, sizeof(cpus)));
	error__delete(recording__set_feature(&recording, data[0] % (FEATURE_PMU_CAPS + 1), data + 1,
					     size - 1));
	header__print(&recording, true, &silence, &out);
	return 0;
}
