/* The text of ~/.perfconfig. What is understood is written, and read back the same. */
#include "tests/fuzz/target.h"

#include "ui/cli/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(config__deinit) struct config config = {};
	CLEANUP(config__deinit) struct config again = {};
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	SCRATCH(written);

	error__delete(config__parse(&config, text));
	config__print_file(&config, &written);
	if (config__parse(&again, output__string(&written)) || again.count != config.count)
		abort();
	vector__for_each (entry, &config) {
		if (strcmp(config__get(&again, entry->key), entry->value) != 0)
			abort();
	}
	return 0;
}
