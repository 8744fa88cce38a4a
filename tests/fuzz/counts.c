/* A recording of "perf stat record", summed by core. */
#include "tests/fuzz/target.h"

#include "util/base/file.h"
#include "util/stat/count_reader.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct log silence = {};
	AUTO_CLOSE const int fd = memfd_create("counts", 0);
	CLEANUP(count_reader__deinit)
	struct count_reader counts = { .mode = size % 2 ? AGGREGATE_CORE : AGGREGATE_ALL };
	CLEANUP(counts__deinit) struct counts round = { &counts.layout };

	if (write(fd, data, size) != (ssize_t)size)
		abort();

	OWNED(error) error = reader__open(&(struct reader_options){ "counts", .file_order = true,
								    .use_fd = true, .fd = fd },
					  &silence, &counts.reader)
				     ?: count_reader__begin(&counts);

	for (bool has_more = true; has_more && !error;)
		error = count_reader__next(&counts, &round, &has_more);
	return 0;
}
