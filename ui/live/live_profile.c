#include "ui/live/live_profile.h"

#include "ui/cli/interrupt.h"
#include "util/base/clock.h"
#include "util/session/upkeep.h"
#include "util/system/users.h"

#include <inttypes.h>
#include <math.h>

#define LONGEST_READ (30 * NSEC_PER_MSEC)
#define LONGEST_PAUSE (150 * NSEC_PER_MSEC)
/* The recorder hands over samples in rounds, which are at most this far apart. */
#define LONGEST_ROUND (333 * NSEC_PER_MSEC)

void live_profile__init(struct live_profile *profile, struct live_stream *stream,
			const struct target *target, const struct tally_options *counting,
			struct live_controls controls)
{
	*profile = (struct live_profile){
		.stream = stream,
		.session = live_stream__session(stream),
		.target = target,
		.users = target->kind == TARGET_USERS ? users__describe(&target->uids) : NULL,
		.controls = controls,
		.interval.start = clock__now(),
	};
	cpu_times__add_cpus(&profile->interval.cpus, &target->cpus);
	tally__init(&profile->shown, profile->session, counting);
	tally__init(&profile->arriving, profile->session, counting);
}

void live_profile__deinit(struct live_profile *profile)
{
	free(profile->users);
	tally__deinit(&profile->shown);
	tally__deinit(&profile->arriving);
	tally_batch__deinit(&profile->batch);
	frame_translation__deinit(&profile->translation);
}

int live_profile__fd(const struct live_profile *profile)
{
	return profile->is_drained ? -1 : live_stream__fd(profile->stream);
}

uint64_t live_profile__deadline(const struct live_profile *profile)
{
	const struct live_controls *controls = &profile->controls;
	const bool hurries = profile->first_delay && !profile->shown.entries.count &&
			     profile->arriving.entries.count;

	if (controls->wants_zero || profile->is_drained != profile->has_ended)
		return 0;
	if (profile->has_ended)
		return NO_DEADLINE;
	return profile->interval.start +
	       (hurries ? MIN(profile->first_delay, controls->delay) : controls->delay);
}

/* Files are let go even while no record comes. */
uint64_t live_profile__alarm(const struct live_profile *profile)
{
	return MIN(live_profile__deadline(profile), clock__now() + LONGEST_PAUSE);
}

static void add_sample(struct live_profile *profile, const struct session_item *item)
{
	struct live_interval *interval = &profile->interval;

	interval->samples++;
	interval->kernel_samples += item->sample->fields->mode == PERF_RECORD_MISC_KERNEL;
	interval->exact_samples += !!(item->record->misc & PERF_RECORD_MISC_EXACT_IP);
	if (!profile->controls.is_frozen)
		tally_batch__add(&profile->batch, &profile->arriving, &profile->session->resolver,
				 item->sample);
}

static struct error *gather(struct live_profile *profile)
{
	const uint64_t end = clock__now() + LONGEST_READ;
	struct session_item item = {};

	while (!profile->is_drained) {
		struct error *error = session__next(profile->session, &item);

		if (error || item.kind == SESSION_END) {
			profile->is_drained = true;
			return error__first(live_stream__stop(profile->stream), error);
		}
		if (item.kind == SESSION_SAMPLE)
			add_sample(profile, &item);
		if (item.kind == SESSION_WAIT ||
		    (resolver__has_none_in_hand(&profile->session->resolver) && clock__now() > end))
			break;
	}
	return NULL;
}

struct error *live_profile__read(struct live_profile *profile)
{
	struct error *error = gather(profile);

	tally_batch__count(&profile->batch, &profile->arriving, &profile->translation, false);
	session__let_go(profile->session);
	return error;
}

/*
 * An interval holds a whole number of rounds, so the time that its samples span gives a steadier
 * rate than its own length does. That fails if the target slept for much of it.
 */
static double seconds_sampled(const struct live_profile *profile, uint64_t now)
{
	const struct session_totals *totals = &profile->session->totals;
	const struct live_interval *interval = &profile->interval;
	const double length = (double)(now - interval->start);
	const double span =
		(double)(totals->last_time - (interval->time_before ?: totals->first_time));
	/* The first also waits for the recorder to start, and for two rounds to be put in order. */
	const double slack = (interval->time_before ? 1 : 4) * LONGEST_ROUND;
	const bool is_steady = span > length / 2 && fabs(span - length) < slack;

	return MAX(is_steady ? span : length, 1) / NSEC_PER_SEC;
}

/* The kernel times idleness exactly, but only samples the rest at its ticks. */
static struct cpu_times measure_load(struct live_profile *profile, uint64_t now)
{
	const struct cpu_times *before = &profile->interval.cpus;
	const double length = (double)MAX(now - profile->interval.start, 1U);
	const double all = (double)cpu_map__count(&profile->target->cpus);
	struct live_rates *rates = &profile->rates;
	struct cpu_times times = {};

	if (!cpu_times__add_cpus(&times, &profile->target->cpus))
		return times;
	rates->idle = MIN((double)(times.idle - MIN(before->idle, times.idle)) / length, all);
	rates->stolen = MIN((double)(times.stolen - MIN(before->stolen, times.stolen)) / length,
			    all - rates->idle);
	rates->busy = all - rates->idle - rates->stolen;
	return times;
}

void live_profile__describe_load(const struct live_profile *profile, struct output *out)
{
	const struct live_rates *rates = &profile->rates;
	const size_t count = cpu_map__count(&profile->target->cpus);

	output__printf(out, "%zu CPU%s", count, count == 1 ? "" : "s");
	if (rates->busy + rates->idle > 0)
		output__printf(out, ": %.2f busy, %.2f idle", rates->busy, rates->idle);
	if (rates->stolen >= 0.01)
		output__printf(out, ", %.2f stolen", rates->stolen);
}

/* Returns the nanoseconds that its samples are of. */
static uint64_t end_interval(struct live_profile *profile)
{
	const struct session_totals *totals = &profile->session->totals;
	const struct live_interval *interval = &profile->interval;
	const double samples = (double)interval->samples;
	const uint64_t lost = session_totals__lost(totals);
	const uint64_t now = clock__now();
	const double seconds = seconds_sampled(profile, now);

	profile->rates = (struct live_rates){
		.per_second = llround(samples / seconds),
		.kernel_percent = 100 * (double)interval->kernel_samples / MAX(samples, 1),
		.exact_percent = 100 * (double)interval->exact_samples / MAX(samples, 1),
		.lost = lost - profile->rates.lost_in_all,
		.lost_in_all = lost,
	};

	const struct cpu_times cpus = measure_load(profile, now);

	profile->interval = (struct live_interval){ now, totals->last_time, cpus };
	return llround(seconds * NSEC_PER_SEC);
}

bool live_profile__refresh(struct live_profile *profile)
{
	struct live_controls *controls = &profile->controls;
	/* What a target did last stays on the screen. */
	const bool keeps =
		controls->is_frozen || (profile->is_drained && !profile->arriving.entries.count);
	const bool changes = controls->wants_zero || !keeps;
	const uint64_t length = end_interval(profile);

	if (controls->wants_zero) {
		tally__zero(&profile->shown);
	} else if (changes) {
		if (controls->zeroes)
			tally__zero(&profile->shown);
		else
			tally__decay(&profile->shown);
		tally__merge(&profile->shown, &profile->arriving);
		profile->shown.interval = length;
	}
	tally__zero(&profile->arriving);
	controls->wants_zero = false;
	profile->has_ended = profile->is_drained;
	return changes;
}

bool live_profile__needs_sweep(const struct live_profile *profile)
{
	return session__needs_sweep(profile->session);
}

void live_profile__sweep(struct live_profile *profile, struct filter *filter)
{
	tally__sweep(&profile->shown);
	frame_translation__deinit(&profile->translation);
	filter__forget_verdicts(filter);
}
