#include "util/base/text.h"

#include "util/base/output.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <strings.h>

void text_list__deinit(struct text_list *list)
{
	vector__for_each (item, list)
		free(*item);
	vector__deinit(list);
}

void text_list__split(struct text_list *list, const char *text, const char *separators)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest;) {
		const char *piece = text__trim(strsep(&rest, separators));

		if (*piece)
			vector__push(list, xstrdup(piece));
	}
}

bool text_list__has(const struct text_list *list, const char *text)
{
	vector__for_each (item, list) {
		if (strcmp(*item, text) == 0)
			return true;
	}
	return false;
}

char *text__trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *text__lower(char *text)
{
	for (char *letter = text; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return text;
}

const char *text__after(const char *text, const char *prefix)
{
	const size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text__has_word(const char *words, const char *word)
{
	CLEANUP(text_list__deinit) struct text_list list = {};

	text_list__split(&list, words, " ");
	return text_list__has(&list, word);
}

bool text__has_word_in_any_case(const char *lower_words, const char *word)
{
	AUTO_FREE char *lower = text__lower(xstrdup(word));

	return text__has_word(lower_words, lower);
}

bool text__ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text);
	const size_t suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

static struct error *parse_magnitude(const char *digits, const char *whole, uint64_t *value)
{
	const bool hex = strncasecmp(digits, "0x", 2) == 0;
	char *end = NULL;

	errno = 0;
	*value = strtoull(digits, &end, hex ? 16 : 10);
	if (!isdigit((unsigned char)*digits) || *end)
		return error__usage("'%s' is not a whole number%s", whole,
				    *digits == '-' ? " of 0 or more" : "");
	return errno ? error__usage("'%s' is too large", whole) : NULL;
}

struct error *text__to_u64(const char *text, uint64_t *value)
{
	AUTO_FREE char *copy = xstrdup(text);
	const char *number = text__trim(copy);

	return parse_magnitude(number + (*number == '+'), number, value);
}

struct error *text__to_i64(const char *text, int64_t *value)
{
	AUTO_FREE char *copy = xstrdup(text);
	const char *number = text__trim(copy);
	uint64_t magnitude = 0;

	TRY(parse_magnitude(number + (*number == '-' || *number == '+'), number, &magnitude));
	if (magnitude > INT64_MAX)
		return error__usage("'%s' is too large", number);
	*value = *number == '-' ? -(int64_t)magnitude : (int64_t)magnitude;
	return NULL;
}

struct error *text__to_double(const char *text, double *value)
{
	AUTO_FREE char *copy = xstrdup(text);
	const char *number = text__trim(copy);
	char *end = NULL;

	*value = strtod(number, &end);
	if (end == number || *end || !isfinite(*value))
		return error__usage("'%s' is not a number", number);
	return NULL;
}

struct unit {
	const char *suffix;
	uint64_t factor;
};

/* 'units' ends with a NULL suffix. */
static bool parse_scaled(const char *text, const struct unit *units, uint64_t *value)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *number = text__trim(copy);
	char *end = NULL;
	const long double amount = strtold(number, &end);

	if (end == number || !(amount >= 0))
		return false;
	for (const char *suffix = text__trim(end); units->suffix; units++) {
		if (strcasecmp(suffix, units->suffix) != 0)
			continue;

		const long double scaled = amount * units->factor + 0.5L;

		if (scaled >= 0x1p63L)
			return false;
		*value = (uint64_t)scaled;
		return true;
	}
	return false;
}

struct error *text__to_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "B", 1 },	       { "K", 1 << 10 },   { "KB", 1 << 10 },
		{ "KiB", 1 << 10 }, { "M", 1 << 20 },  { "MB", 1 << 20 },  { "MiB", 1 << 20 },
		{ "G", 1 << 30 },   { "GB", 1 << 30 }, { "GiB", 1 << 30 }, {},
	};

	if (!parse_scaled(text, units, bytes))
		return error__usage("'%s' is not a size such as 4096, 64K or 2G", text);
	return NULL;
}

struct error *text__to_duration(const char *text, uint64_t unit, uint64_t *nanoseconds)
{
	const struct unit units[] = {
		{ "", unit },
		{ "ns", 1 },
		{ "us", NSEC_PER_USEC },
		{ "ms", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC },
		{ "m", 60 * NSEC_PER_SEC },
		{ "h", 3600 * NSEC_PER_SEC },
		{ "d", 86400 * NSEC_PER_SEC },
		{},
	};

	if (!parse_scaled(text, units, nanoseconds))
		return error__usage("'%s' is not a time such as 250ms, 10s or 5m", text);
	return NULL;
}

struct error *text__to_ids(const char *text, struct u32_vector *ids)
{
	CLEANUP(text_list__deinit) struct text_list pieces = {};

	text_list__split(&pieces, text, ", \t\r\n");
	if (!pieces.count)
		return error__usage("the list of ids is empty");
	vector__for_each (piece, &pieces) {
		uint64_t id = 0;

		TRY(text__to_u64(*piece, &id));
		if (id > INT32_MAX)
			return error__usage("'%s' is too large for a process or thread id", *piece);
		vector__push(ids, (uint32_t)id);
	}
	return NULL;
}

enum { LONGEST_SUGGESTION = 96 };

/* Edit distance that ignores letter case and counts swapped neighbours as one edit. */
static size_t edit_distance(const char *left, size_t rows, const char *right, size_t columns)
{
	uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = (uint8_t)(i + j);
				continue;
			}

			int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			const bool same = strncasecmp(left + i - 1, right + j - 1, 1) == 0;

			best = MIN(best, cost[i - 1][j - 1] + !same);
			if (i > 1 && j > 1 && left[i - 1] == right[j - 2] &&
			    left[i - 2] == right[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (uint8_t)best;
		}
	}
	return cost[rows][columns];
}

void suggestion__consider(struct suggestion *suggestion, const char *candidate)
{
	const size_t word_length = strlen(suggestion->word);
	const size_t length = strlen(candidate);

	if (word_length > LONGEST_SUGGESTION || length > LONGEST_SUGGESTION)
		return;

	size_t distance = edit_distance(suggestion->word, word_length, candidate, length);

	if (word_length >= 3 && strncasecmp(suggestion->word, candidate, word_length) == 0)
		distance = MIN(distance, 1U);
	if (distance > MAX(word_length / 3, 1U))
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

enum { CONTEXT_BYTES = 36 };

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

struct error *text__point(const char *text, size_t offset, struct error *error)
{
	if (!error)
		return NULL;

	SCRATCH(line);
	const char *at = text + offset;
	const char *start = at - MIN(offset, (size_t)CONTEXT_BYTES);
	const size_t after = strnlen(at, CONTEXT_BYTES);
	int column = 0;

	output__text(&line, start > text ? "..." : "");
	output__escaped_bytes(&line, start, at - start);
	for (size_t i = 0; i < line.length; i++)
		column += !is_continuation(line.data[i]);
	output__escaped_bytes(&line, at, after);
	output__text(&line, at[after] ? "..." : "");

	AUTO_FREE char *cause = error->message;

	error->message = xasprintf("%s\n\t%s\n\t%*s^", cause, output__string(&line), column, "");
	return error;
}
