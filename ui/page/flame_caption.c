#include "ui/page/flame_caption.h"

#include <inttypes.h>

char *flame_caption__title(const char *subject, const char *baseline)
{
	SCRATCH(title);

	output__text(&title, strcmp(subject, "-") == 0 ? "Flame graph" : basename(subject));
	if (baseline)
		output__printf(&title, ", compared with %s", basename(baseline));
	return xstrdup(output__string(&title));
}

static struct output *next_part(struct output *out)
{
	output__text(out, out->length ? CAPTION_SEPARATOR : "");
	return out;
}

void flame_caption__describe(const struct session *session, struct output *out)
{
	const struct recording *recording = session->recording;
	const struct session_totals *totals = &session->totals;
	const uint64_t lost = session_totals__lost(totals);

	if (session->series && session->series->hosts > 1) {
		output__printf(next_part(out), "%" PRIu32 " hosts", session->series->hosts);
	} else {
		if (recording->hostname && *recording->hostname)
			output__text(next_part(out), recording->hostname);
		if (recording->os_release && *recording->os_release)
			output__printf(next_part(out), "Linux %s", recording->os_release);
	}
	if (session->series) {
		output__time_of_day(next_part(out), session->succession.sampled.first, 0);
		output__text(out, " to ");
		output__time_of_day(out, session->succession.sampled.last, 0);
	} else if (totals->last_time > totals->first_time) {
		flame_event__print_amount(&(struct flame_event){ .counts_time = true },
					  totals->last_time - totals->first_time, next_part(out));
		output__text(out, " recorded");
	}
	if (session->options.latency)
		output__text(next_part(out), "weighted by latency");
	if (lost)
		output__printf(next_part(out), "%" PRIu64 " samples lost", lost);
	if (recording->unfinished && !session->series)
		output__text(next_part(out), "unfinished recording");
}

void flame_caption__compare(const struct flame *flame, uint32_t event, struct output *out)
{
	const struct flame_event *counted = &flame->events.items[event];
	const uint64_t before = flame__total(flame, event, FLAME_BEFORE).period;
	const uint64_t after = flame__total(flame, event, FLAME_AFTER).period;

	output__printf(out, "total %s: ", counted->name->raw);
	flame_event__print_amount(counted, before, out);
	output__text(out, " before, ");
	flame_event__print_amount(counted, after, out);
	output__text(out, " after");
	if (before)
		output__printf(out, " (%+.1f%%)", 100 * ((double)after / (double)before - 1));
}
