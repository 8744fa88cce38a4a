#include "ui/cli/progress.h"

#include "util/base/progress.h"

struct reading {
	struct tally_observer observer;
	struct progress bar;
};

static struct error *advance(struct tally_observer *observer, uint64_t done, uint64_t total)
{
	progress__update(&CONTAINER_OF(observer, struct reading, observer)->bar, done, total);
	return NULL;
}

struct error *progress__read(struct tally *tally, struct filter *filter)
{
	struct reading reading = { { advance } };

	progress__init(&reading.bar, "Reading samples", tally->session->log);

	struct error *error = tally__read(tally, filter, &reading.observer);

	progress__deinit(&reading.bar);
	return error;
}
