#include "util/session/completer.h"
#include "util/session/session.h"

#include <time.h>

static void delete_recording(struct recording *recording)
{
	recording__deinit(recording);
	free(recording);
}

void succession__deinit(struct succession *succession)
{
	reader__delete(succession->next);
	vector__for_each (recording, &succession->ended_boots)
		delete_recording(*recording);
	vector__deinit(&succession->ended_boots);
}

/* Where a sample is weighed by an earlier one, or waits for a later record, all are needed. */
static void narrow_reader(struct session *session)
{
	const struct recording *recording = reader__recording(session->reader);
	const struct time_span wanted = time_ranges__hull(&session->times);

	if (!recording->last_sample_time || session->options.latency ||
	    recording__off_cpu_event(recording) ||
	    recording__sample_type(recording) & PERF_SAMPLE_READ)
		return;
	vector__for_each (event, &recording->events) {
		if ((*event)->attr.sample_type & PERF_SAMPLE_TIME)
			reader__want_samples(session->reader, *event, wanted.first, wanted.last);
	}
}

void session__skip_other_times(struct session *session)
{
	session->skips_other_times = true;
	narrow_reader(session);
}

void session__read_on_thread(struct session *session)
{
	session->reads_on_thread = true;
	reader__start_thread(session->reader);
}

void session__take_up_file(struct session *session)
{
	const struct recording *recording = reader__recording(session->reader);
	const struct series_file *file =
		session->series ? series__last_opened(session->series) : NULL;
	const time_t start = file ? (time_t)(file->wall.first / NSEC_PER_SEC) : 0;
	struct tm local = {};

	session->succession.file = file;
	session->file_number++;
	session->host = names__add(&session->names, recording->hostname ?: "unknown");
	session->clock = file ? &file->clock : &recording->clock;
	session->zone = file && localtime_r(&start, &local) ? (int32_t)local.tm_gmtoff : 0;
	time_ranges__follow(&session->times, session->clock);
	completer__init(session->sequencer.completer, recording, &session->names,
			session->options.gives_runs);
	if (session->skips_other_times)
		narrow_reader(session);
	if (session->reads_on_thread)
		reader__start_thread(session->reader);
}

/* The samples that the reader has left out were taken too. */
static void count_skipped(struct session *session)
{
	const struct recording *recording = reader__recording(session->reader);
	const uint64_t skipped = reader__totals(session->reader).ignored_samples;
	struct session_totals *totals = &session->totals;

	if (!session->skips_other_times || !skipped)
		return;
	totals->samples += skipped;
	totals->first_time = recording->first_sample_time;
	totals->last_time = recording->last_sample_time;
}

static void note_sampled_span(struct session *session)
{
	const struct time_span wanted = time_ranges__hull(&session->times);
	const uint64_t first = MAX(session->totals.first_time, wanted.first);
	const uint64_t last = MIN(session->totals.last_time, wanted.last);
	struct time_span *sampled = &session->succession.sampled;

	if (!session->clock->points.count || !last || first > last)
		return;
	sampled->first = MIN(sampled->first ?: UINT64_MAX, wall_clock__of(session->clock, first));
	sampled->last = MAX(sampled->last, wall_clock__of(session->clock, last));
}

bool session__end_file(struct session *session, struct error **failure)
{
	count_skipped(session);
	note_sampled_span(session);
	observed_time__end_file(
		&session->observed,
		(struct time_span){ session->totals.first_time, session->totals.last_time },
		&session->times, session->series ? session->clock : NULL);
	if (!session->series)
		return false;
	if (*failure)
		log__warn_error(session->log,
				error__wrap(STEAL(*failure), "skipping the rest of '%s'",
					    session->succession.file->path));
	session->succession.next = series__open_next(session->series);
	return session->succession.next;
}

void session__begin_next_file(struct session *session)
{
	struct succession *succession = &session->succession;
	const struct recording *recording = reader__recording(succession->next);
	const bool continues =
		series_file__continues(series__last_opened(session->series), succession->file);

	log__warn_error(session->log, session__conclude_file(session));
	succession->bytes_done += succession->file->size;
	session->totals.first_time = session->totals.last_time = 0;
	completer__deinit(session->sequencer.completer);
	log__warn_error(session->log, dso_table__continue(session->dsos, recording, continues));

	struct recording *ended = reader__leave_recording(session->reader);

	if (continues) {
		delete_recording(ended);
	} else {
		vector__push(&succession->ended_boots, ended);
		machine__reboot(&session->machine);
	}
	if (!continues && recording->traits & TRAIT_PID_NAMESPACE)
		machine__confine(&session->machine);
	session->reader = STEAL(succession->next);
	session__take_up_file(session);
}

struct error *session__require_wall_clock(struct session *session)
{
	session->has_used_wall_clock = true;
	if (session->clock->points.count)
		return NULL;
	return error__hint(error__new("this recording does not hold the time of day"),
			   "upstream's perf notes it only with -k, as in 'perf record -k mono'");
}
