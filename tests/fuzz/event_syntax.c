/* The text of -e, from the grammar to the events that it names. */
#include "tests/fuzz/target.h"
#include "util/event/evlist.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(evlist__deinit) struct evlist evlist = {};
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	OWNED(error) error = evlist__parse(&evlist, text);

	if (!error == !evlist.events.count)
		abort();
	vector__for_each (item, &evlist.events) {
		const struct evsel *leader = (*item)->leader;

		if ((*item)->index - leader->index >= leader->group_size)
			abort();
	}
	return 0;
}
