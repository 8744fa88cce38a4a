/*
 * The profile that top shows. Samples are counted as they arrive, and join the shown tally only at
 * a refresh, so that between two refreshes a view of it can be browsed like that of a file.
 */
#pragma once

#include "ui/live/live_controls.h"
#include "util/capture/live_stream.h"
#include "util/hist/tally.h"
#include "util/hist/tally_batch.h"
#include "util/stat/cpu_times.h"

/* Of the time between the last two refreshes. */
struct live_rates {
	uint64_t per_second; /* samples */
	double kernel_percent, exact_percent;
	uint64_t lost, lost_in_all;
	double busy, idle, stolen; /* of the target's CPUs, whoever used them; all 0 if unknown */
};

struct live_interval {
	uint64_t start; /* by clock__now() */
	uint64_t time_before; /* of the last sample before it, by the samples' own clock */
	struct cpu_times cpus; /* at its start */
	uint64_t samples, kernel_samples, exact_samples;
};

struct live_profile {
	struct live_stream *stream;
	struct session *session;
	const struct target *target;
	char *users; /* the target's, by name; or NULL */
	struct live_controls controls;

	struct tally shown;
	struct live_rates rates;
	bool has_ended; /* the target has exited, and its last samples are shown */

	struct tally arriving;
	struct tally_batch batch; /* empty between reads */
	struct frame_translation translation;
	struct live_interval interval;
	uint64_t first_delay; /* if set, the refresh of an empty profile comes this soon */
	bool is_drained; /* the stream is at its end */
};

/* The stream and the target must outlive the profile. */
void live_profile__init(struct live_profile *profile, struct live_stream *stream,
			const struct target *target, const struct tally_options *counting,
			struct live_controls controls);
void live_profile__deinit(struct live_profile *profile);

/*
 * A loop waits for this descriptor, which may be -1, until the alarm; reads; and refreshes if
 * the deadline has passed. Reading never takes long, however much has arrived.
 */
int live_profile__fd(const struct live_profile *profile);
uint64_t live_profile__alarm(const struct live_profile *profile);
uint64_t live_profile__deadline(const struct live_profile *profile);
MUST_CHECK struct error *live_profile__read(struct live_profile *profile);
/* True if 'shown' has changed, which leaves every view of it stale. */
bool live_profile__refresh(struct live_profile *profile);
/* "2 CPUs: 1.31 busy, 0.69 idle" */
void live_profile__describe_load(const struct live_profile *profile, struct output *out);

/*
 * Right after a refresh: frees what belonged to programs that have ended and are shown no more.
 * Views become stale, and so do the names and dsos that the caller has not marked.
 */
bool live_profile__needs_sweep(const struct live_profile *profile);
void live_profile__sweep(struct live_profile *profile, struct filter *filter);
