/* replay-TARGET FILE...: runs a target on each file and its beginnings, without libFuzzer. */
#include "tests/fuzz/target.h"

#include "util/base/alloc.h"
#include "util/base/file.h"

#include <err.h>

enum { LONGEST_CASE = 1024 * 1024, CUTS = 16 };

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		SCRATCH(content);
		OWNED(error) error = file__read(argv[i], LONGEST_CASE, &content);

		if (error)
			errx(EXIT_FAILURE, "%s", error->message);
		for (size_t cut = 1; cut <= CUTS; cut++) {
			const size_t size = content.length * cut / CUTS;
			/* A copy of the exact size, so that ASan sees a read beyond it. */
			AUTO_FREE uint8_t *input = xmemdup(content.data, size);

			LLVMFuzzerTestOneInput(input, size);
		}
	}
	printf("%d cases\n", argc - 1);
	return 0;
}
