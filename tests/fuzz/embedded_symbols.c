/* Takes its input for a section of embedded symbols, and for the payload of an identity record. */
#include "tests/fuzz/target.h"
#include "util/symbol/embedded.h"
#include "util/symbol/jit/jit_history.h"

static void look_up_all(const struct embedded_dso *dso)
{
	CLEANUP(range_map__deinit) struct range_map symbols = {};
	CLEANUP(jit_history__deinit) struct jit_history history = {};

	embedded_dso__load(dso, &symbols, &symbols);
	jit_history__load(&history, dso->history);
	vector__for_each (symbol, &symbols.all) {
		if (!range_map__find(&symbols, (*symbol)->end - 1))
			abort();
		jit_history__offset(&history, (*symbol)->start, (*symbol)->end);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(embedded_index__deinit) struct embedded_index index = {};
	CLEANUP(identities__deinit) struct identities identities = {};

	error__delete(embedded_index__read(&index, cursor__over(data, size)));
	vector__for_each (dso, &index.dsos)
		look_up_all(dso);
	identities__add(&identities, cursor__over(data, size));
	return 0;
}
