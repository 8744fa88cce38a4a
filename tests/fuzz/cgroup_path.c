/* The path of a cgroup, which any user with a delegated subtree chooses, and what is typed for it.
 */
#include "tests/fuzz/target.h"

#include "util/base/alloc.h"
#include "util/system/container.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	char *typed = text;
	const char *path = strsep(&typed, "\n");
	CLEANUP(container__deinit) struct container container;

	container__init(&container, path);
	if (container.root_length > strlen(path) ||
	    !container__is_meant(container.name, path, container.name))
		abort();
	container__is_meant(typed ?: "", path, container.name);
	cgroup_path__is_within(path, typed ?: "");
	return 0;
}
