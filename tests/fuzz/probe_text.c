/* The text of a named probe, placed in this very program. */
#include "tests/fuzz/target.h"

#include "util/probe/placement.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct program *program;
	CLEANUP(probe_definition__deinit) struct probe_definition definition = {};
	CLEANUP(named_probes__deinit) struct named_probes probes = {};
	AUTO_FREE char *text = xstrndup((const char *)data, size);

	if (!program && program__open("/proc/self/exe", &program))
		abort();
	error__delete(probe_definition__parse(&definition, text)
			      ?: probe_definition__place(&definition,
							 &(struct placement_options){
								 program, true, &(struct log){} },
							 &probes));
	return 0;
}
