/* session__conclude(): all that a reading command has to admit at its end. */
#include "util/session/runtime_hint.h"
#include "util/tracepoint/tracepoints.h"

#include <inttypes.h>

static void warn_of_file(const struct session *session)
{
	const struct reader_totals totals = reader__totals(session->reader);
	const struct recording *recording = reader__recording(session->reader);
	const struct series_file *file = session->succession.file;
	const struct log *log = session->log;
	const char *name = reader__name(session->reader);

	if (recording->unfinished && !(file && file->is_being_written)) {
		log__warn(
			log,
			"%s is unfinished: its recorder was killed or still runs, or this copy is "
			"cut short; all complete records were read",
			name);
		if (totals.cut_bytes)
			log__warn(log, "the last %" PRIu64 " bytes are no complete record",
				  totals.cut_bytes);
		if (!recording->is_pipe)
			log__hint(log,
				  "'perf data repair' writes a copy that other tools can read");
	}
	if (recording->format_version > PRIVATE_FORMAT_VERSION)
		log__warn(log,
			  "%s comes from a newer perf-ng; what this one does not know is skipped",
			  name);
	if (totals.late_records)
		log__warn(log, "%" PRIu64 " records came too late to be put in time order",
			  totals.late_records);
}

static void warn_of_losses(const struct session *session)
{
	const struct session_totals *totals = &session->totals;
	const struct log *log = session->log;
	const uint64_t kept =
		totals->samples +
		(session->skips_other_times ? 0 : reader__totals(session->reader).ignored_samples);
	const uint64_t lost = session_totals__lost(totals);

	if (lost) {
		log__warn(log, "%" PRIu64 " samples (%.2f%%) were lost while recording", lost,
			  100.0 * (double)lost / ((double)lost + (double)kept));
		log__hint(log, "record with larger rings (-m) or fewer samples (-F, -c)");
	}
	if (totals->throttles) {
		log__warn(log, "the kernel throttled sampling %" PRIu64 " times",
			  totals->throttles);
		log__hint(log,
			  "record with a lower -F, or raise kernel.perf_event_max_sample_rate");
	}
	if (totals->broken_sleeps)
		log__warn(log, "%" PRIu64 " sleeps are left out because their end was lost",
			  totals->broken_sleeps);
	if (totals->unfinished_callchains)
		log__warn(log, "%" PRIu64 " stacks lack their user half, which was never recorded",
			  totals->unfinished_callchains);
}

static void warn_of_skips(const struct session_totals *totals, const struct log *log)
{
	if (totals->unknown_records)
		log__warn(log, "%" PRIu64 " records of unknown types were skipped",
			  totals->unknown_records);
	if (totals->unknown_ids)
		log__warn(log, "%" PRIu64 " samples belong to no recorded event and were skipped",
			  totals->unknown_ids);
	if (totals->aux_bytes)
		log__warn(log,
			  "%" PRIu64 " bytes of hardware trace were skipped: they are not decoded",
			  totals->aux_bytes);
}

struct error *session__conclude_file(struct session *session)
{
	const struct damage damage = session->damage;

	warn_of_file(session);
	session->damage = (struct damage){};
	if (!damage.malformed_records)
		return NULL;
	return error__new("%s is damaged: %" PRIu64 " malformed records were skipped, the first at "
			  "offset %#" PRIx64,
			  reader__name(session->reader), damage.malformed_records,
			  damage.first_offset);
}

static void warn_of_stacks(struct session *session)
{
	struct stack_resolver *stacks = session->resolver.stacks;
	const struct dso *jit = stack_resolver__lost_in_jit(stacks);

	stack_resolver__warn(stacks, session->log);
	if (jit)
		session__hint_at_jit(session, jit);
	if (!session->log->gives_no_advice &&
	    stack_resolver__warn_of_frame_pointers(stacks, session->log) &&
	    !session->has_hinted_at_runtime)
		log__hint(
			session->log,
			"record with '--call-graph unwind', or build with -fno-omit-frame-pointer");
}

struct error *session__conclude(struct session *session)
{
	const struct session_totals *totals = &session->totals;
	struct error *damage = session__conclude_file(session);

	if (session->series)
		log__warn_error(session->log, STEAL(damage));
	if (session->series && session->has_used_wall_clock)
		series__warn_of_estimates(session->series);
	stack_rules__warn_unmatched(&session->rules, recording__has_stacks(session->recording),
				    session->log);
	warn_of_losses(session);
	warn_of_skips(totals, session->log);
	vector__for_each (caveat, &session->caveats) {
		if (caveat->topics && !(caveat->topics & session->topics))
			continue;
		log__warn(session->log, "%s", caveat->warning->text);
		if (caveat->hint->length)
			log__hint(session->log, "%s", caveat->hint->text);
	}
	warn_of_stacks(session);
	source_table__warn(session->sources, session->log);
	tracepoints__warn(session->tracepoints);
	return damage;
}
