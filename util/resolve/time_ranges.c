#include "util/resolve/time_ranges.h"

#include <ctype.h>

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

static struct error *parse_relative(const char *text, const struct recording *recording,
				    struct time_range *range)
{
	const uint64_t start = recording->first_sample_time;
	const uint64_t end = recording->last_sample_time;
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

struct error *time_ranges__parse(struct time_ranges *ranges, const char *text,
				 const struct recording *recording)
{
	CLEANUP(text_list__deinit) struct text_list pieces = {};
	const bool relative = strchr(text, '%');
	AUTO_FREE char *closed = close_up_commas(text);

	text_list__split(&pieces, closed, relative ? "," : " \t\r\n");
	if (!pieces.count)
		return error__usage("no time is given");
	vector__for_each (piece, &pieces) {
		struct time_range *range = vector__append(ranges);

		TRY(relative ? parse_relative(*piece, recording, range)
			     : parse_absolute(*piece, range));
	}
	return NULL;
}

static const char *spell(struct output *text, uint64_t first, uint64_t last)
{
	text->length = 0;
	if (first)
		output__seconds(text, first, 0, 6);
	output__char(text, ',');
	if (last != UINT64_MAX)
		output__seconds(text, last, 0, 6);
	return output__string(text);
}

bool time_ranges__warn_unmatched(const struct time_ranges *ranges, uint64_t first, uint64_t last,
				 const struct log *log)
{
	SCRATCH(text);
	size_t missed = 0;

	vector__for_each (range, ranges) {
		if (!range->was_hit)
			log__warn(log, "nothing was found in the time %s",
				  spell(&text, range->first, range->last));
		missed += !range->was_hit;
	}
	if (missed)
		log__hint(log, "the recording covers %s", spell(&text, first, last));
	return missed && missed == ranges->count;
}
