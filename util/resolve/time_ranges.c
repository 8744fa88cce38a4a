#include "util/resolve/time_ranges.h"

#include "util/resolve/moment.h"

#include <ctype.h>
#include <strings.h>

#define SPACES " \t\r\n"

/* Exact to the nanosecond, which a double is not. */
static struct error *parse_seconds(const char *text, uint64_t *time)
{
	const char *at = text;
	uint64_t seconds = 0;
	uint64_t fraction = 0;

	for (; isdigit((unsigned char)*at) && seconds < UINT64_MAX / NSEC_PER_SEC / 10; at++)
		seconds = seconds * 10 + (*at - '0');
	if (*at == '.') {
		at++;
		for (uint64_t unit = NSEC_PER_SEC / 10; unit && isdigit((unsigned char)*at);
		     unit /= 10)
			fraction += unit * (*at++ - '0');
	}
	if (*at || strcmp(text, ".") == 0)
		return error__usage("'%s' is not a time in seconds with at most nine decimals",
				    text);
	*time = seconds * NSEC_PER_SEC + fraction;
	return NULL;
}

static struct error *parse_absolute(const char *text, struct time_range *range)
{
	AUTO_FREE char *first = xstrdup(text);
	char *last = strchr(first, ',');

	*range = (struct time_range){ 0, UINT64_MAX };
	if (last)
		*last++ = '\0';
	TRY(parse_seconds(first, &range->first));
	if (last && *last)
		TRY(parse_seconds(last, &range->last));
	return range->first > range->last ? error__usage("'%s' ends before it starts", text) : NULL;
}

static struct error *parse_percent(char *text, double *share)
{
	text = text__trim(text);
	if (!text__ends_with(text, "%"))
		return error__usage("'%s' is not a percentage", text);
	text[strlen(text) - 1] = '\0';
	TRY(text__to_double(text, share));
	*share /= 100;
	return NULL;
}

static struct error *parse_shares(const char *text, double *from, double *to)
{
	AUTO_FREE char *left = xstrdup(text);
	char *right = strpbrk(left, "/-");
	uint64_t slice = 1;

	if (right && *right == '-') {
		*right++ = '\0';
		TRY(parse_percent(left, from));
		return parse_percent(right, to);
	}
	if (right) {
		*right++ = '\0';
		TRY(text__to_u64(right, &slice));
	}
	TRY(parse_percent(left, to));
	*from = *to * ((double)slice - 1);
	*to *= (double)slice;
	return NULL;
}

static struct error *parse_relative(const char *text, const struct time_base *base,
				    struct time_range *range)
{
	const struct time_span all =
		base->is_series ? time_spans__hull(&base->recorded) : base->samples;
	const uint64_t start = all.first, end = all.last;
	const double whole = 1 - 1e-12;
	double from = 0;
	double to = 0;

	TRY(parse_shares(text, &from, &to));
	if (from < 0 || from >= to || from >= whole || to > 1 + 1e-12)
		return error__usage("'%s' is no part of 0%% to 100%%", text);
	if (!end || end < start)
		return error__hint(
			error__new("this recording does not say when it starts and ends"),
			"give the times in seconds, as 'perf script' prints them");

	const uint64_t stop = start + (uint64_t)(MIN(to, whole) * (double)(end - start) + 0.5);

	range->first = start + (uint64_t)(from * (double)(end - start) + 0.5);
	range->last = to >= whole ? end : stop - 1;
	range->is_wall = base->is_series;
	range->wall = (struct time_span){ range->first, range->last };
	return NULL;
}

/* Drops the spaces around each comma, so that those which remain stand between ranges. */
static char *close_up_commas(const char *text)
{
	char *closed = xstrdup(text);
	char *to = closed;

	for (const char *from = text; *from; from++) {
		const char *next = from + strspn(from, " \t");
		const bool before_comma = *next == ',' && to > closed && !strchr(" \t,", to[-1]);
		const bool after_comma =
			to > closed && to[-1] == ',' && next[strcspn(next, " \t,")] != ',';

		if (next == from || !(before_comma || after_comma))
			*to++ = *from;
	}
	*to = '\0';
	return closed;
}

struct time_span time_spans__hull(const struct time_spans *spans)
{
	struct time_span hull = spans->count ? spans->items[0] : (struct time_span){};

	vector__for_each (span, spans)
		hull = (struct time_span){ MIN(hull.first, span->first),
					   MAX(hull.last, span->last) };
	return hull;
}

static bool overlap(struct time_span left, struct time_span right)
{
	return left.first <= right.last && right.first <= left.last;
}

/* Gives a time without a date the first day on which it is after another, or the last before it. */
static void put_after(struct moment *moment, uint64_t time)
{
	moment->day = moment__day_of(moment, time);
	moment->day += moment__read(moment).later <= time;
}

static void put_before(struct moment *moment, uint64_t time)
{
	moment->day = moment__day_of(moment, time);
	moment->day -= moment__read(moment).earlier > time;
}

static void put_on_day(struct moment *start, struct moment *end, int64_t day)
{
	start->day = day;
	put_after(end, moment__read(start).earlier);
}

/* The latest days on which the range meets something that was recorded, or else the latest at all.
 */
static void put_on_recorded_days(struct moment *start, struct moment *end,
				 const struct time_spans *recorded)
{
	int64_t latest = INT64_MIN;

	vector__for_each (span, recorded) {
		put_before(start, span->last);
		if (start->day <= latest)
			continue;
		put_on_day(start, end, start->day);
		if (moment__read(end).later > span->first)
			latest = start->day;
	}
	put_before(start, time_spans__hull(recorded).last);
	put_on_day(start, end, latest == INT64_MIN ? start->day : latest);
}

static void choose_days(struct moment *start, struct moment *end, const struct time_spans *recorded)
{
	const struct time_span all = time_spans__hull(recorded);

	if (start->kind == MOMENT_DAILY && end->kind == MOMENT_DAILY) {
		put_on_recorded_days(start, end, recorded);
	} else if (start->kind == MOMENT_DAILY) {
		put_before(start, end->kind ? moment__read(end).earlier : all.last);
	} else if (end->kind == MOMENT_DAILY && start->kind) {
		put_after(end, moment__read(start).earlier);
	} else if (end->kind == MOMENT_DAILY) {
		put_before(end, all.last);
		if (moment__read(end).later <= all.first)
			put_after(end, all.first);
	}
}

/* A zone at one end holds for the other too. The end is not included, so that ranges can adjoin. */
static struct error *resolve_range(struct moment start, struct moment end,
				   const struct time_base *base, struct time_range *range)
{
	struct moment *zoned = start.has_zone ? &start : &end,
		      *other = start.has_zone ? &end : &start;

	if (!other->has_zone) {
		other->has_zone = zoned->has_zone;
		other->zone = zoned->zone;
	}
	choose_days(&start, &end, &base->recorded);
	*range = (struct time_range){ .is_wall = true, .wall.last = UINT64_MAX };
	TRY(start.kind ? moment__resolve(&start, &range->wall.first) : NULL);
	TRY(end.kind ? moment__resolve(&end, &range->wall.last) : NULL);
	if (range->wall.last <= range->wall.first)
		return error__usage("a range ends before it starts, or as it does");
	range->wall.last -= end.kind != MOMENT_NONE;
	return NULL;
}

static struct error *parse_times_of_day(struct time_ranges *ranges, const char *text,
					const struct time_base *base)
{
	while (*(text += strspn(text, SPACES))) {
		struct moment start = {}, end = {};

		TRY(*text == ',' ? NULL : moment__parse(&start, &text, base->now));
		text += strspn(text, SPACES);
		if (*text == ',') {
			text += 1 + strspn(text + 1, SPACES);
			TRY(*text ? moment__parse(&end, &text, base->now) : NULL);
		} else if (*text) {
			return error__hint(
				error__usage("'%s' follows a time, in place of a comma", text),
				"a zone is given as Z or as in +01:00");
		}
		if (!base->recorded.count)
			return error__hint(
				error__new("this recording does not hold the time of day"),
				"give the times in seconds, as 'perf script' prints them");
		TRY(resolve_range(start, end, base, vector__append(ranges)));
	}
	return NULL;
}

struct error *time_ranges__parse(struct time_ranges *ranges, const char *text,
				 const struct time_base *base)
{
	if (!strchr(text, '%') && (strpbrk(text, ":-/") || strcasestr(text, "now")))
		return parse_times_of_day(ranges, text, base);

	CLEANUP(text_list__deinit) struct text_list pieces = {};
	const bool relative = strchr(text, '%');
	AUTO_FREE char *closed = close_up_commas(text);

	text_list__split(&pieces, closed, relative ? "," : SPACES);
	if (!pieces.count)
		return error__usage("no time is given");
	vector__for_each (piece, &pieces) {
		struct time_range *range = vector__append(ranges);

		TRY(relative ? parse_relative(*piece, base, range) : parse_absolute(*piece, range));
	}
	return NULL;
}

void time_ranges__follow(struct time_ranges *ranges, const struct wall_clock *clock)
{
	vector__for_each (range, ranges) {
		if (!range->is_wall)
			continue;

		const uint64_t end = range->wall.last == UINT64_MAX
					     ? UINT64_MAX
					     : wall_clock__sample_time(clock, range->wall.last + 1);

		/* One that is over before the clock began holds nothing. */
		range->first = end ? wall_clock__sample_time(clock, range->wall.first) : 1;
		range->last = end - (end > 0);
	}
}

bool time_ranges__touch(const struct time_ranges *ranges, struct time_span samples,
			struct time_span wall)
{
	vector__for_each (range, ranges) {
		if (range->is_wall ? overlap(range->wall, wall)
				   : !samples.last || overlap((struct time_span){ range->first,
										  range->last },
							      samples))
			return true;
	}
	return !ranges->count;
}

struct time_span time_ranges__hull(const struct time_ranges *ranges)
{
	struct time_span hull = { ranges->count ? UINT64_MAX : 0, ranges->count ? 0 : UINT64_MAX };

	vector__for_each (range, ranges)
		hull = (struct time_span){ MIN(hull.first, range->first),
					   MAX(hull.last, range->last) };
	return hull;
}

static void spell_time(struct output *text, uint64_t time, bool is_wall)
{
	if (is_wall)
		output__time_of_day(text, time, 0);
	else
		output__seconds(text, time, 0, 6);
}

static const char *spell(struct output *text, struct time_span span, bool is_wall)
{
	text->length = 0;
	if (span.first)
		spell_time(text, span.first, is_wall);
	output__char(text, ',');
	if (span.last != UINT64_MAX)
		spell_time(text, span.last + is_wall, is_wall);
	return output__string(text);
}

bool time_ranges__warn_unmatched(const struct time_ranges *ranges, struct time_span samples,
				 const struct time_base *base, const struct log *log)
{
	const bool by_wall = base->is_series || (ranges->count && ranges->items[0].is_wall);
	SCRATCH(text);
	size_t missed = 0;

	vector__for_each (range, ranges) {
		const struct time_span span = { range->first, range->last };

		if (!range->was_hit)
			log__warn(
				log, "nothing was found in the time %s",
				spell(&text, range->is_wall ? range->wall : span, range->is_wall));
		missed += !range->was_hit;
	}
	if (missed)
		log__hint(log,
			  base->is_series ? "the recordings cover %s" : "the recording covers %s",
			  spell(&text, by_wall ? time_spans__hull(&base->recorded) : samples,
				by_wall));
	return missed && missed == ranges->count;
}

bool time_ranges__clip(const struct time_ranges *ranges, struct time_span *span)
{
	struct time_span best = { UINT64_MAX };

	vector__for_each (range, ranges) {
		const struct time_span part = { MAX(span->first, range->first),
						MIN(span->last, range->last) };

		if (part.first <= part.last && part.first < best.first)
			best = part;
	}
	if (ranges->count)
		*span = best;
	return span->first <= span->last;
}
