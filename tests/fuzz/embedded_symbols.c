/* Takes its input for a section of embedded symbols, and for the payload of an identity record. */
#include "tests/fuzz/target.h"
#include "util/symbol/embedded.h"
#include "util/symbol/jit/jit_history.h"

static void look_up_all(struct embedded_index *index, const struct embedded_dso *dso)
{
	const struct intern_key key = { &dso->key.kind, sizeof(dso->key.kind) };
	CLEANUP(jit_history__deinit) struct jit_history history = {};

	embedded_index__add(index, key, dso);
	embedded_index__load_all(index);
	jit_history__load(&history, dso->history);

	const struct range_map *symbols = &embedded_index__find(index, key)->symbols;

	vector__for_each (symbol, &symbols->all) {
		if (!range_map__find(symbols, (*symbol)->end - 1))
			abort();
		jit_history__offset(&history, (*symbol)->start, (*symbol)->end);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(embedded_index__deinit) struct embedded_index index = {};
	CLEANUP(identities__deinit) struct identities identities = {};
	struct cursor section = cursor__over(data, size);
	OWNED(error) unknown = embedded_section__begin(&section);

	for (struct embedded_dso dso; !unknown && embedded_section__next(&section, &dso);)
		look_up_all(&index, &dso);
	identities__add(&identities, cursor__over(data, size));
	return 0;
}
