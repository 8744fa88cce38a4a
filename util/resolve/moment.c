#include "util/resolve/moment.h"

#include "util/base/text.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, FIRST_YEAR = 1970, LAST_YEAR = 2500 };

/* All of these move the text on only if they succeed. */
static bool take_number(const char **text, size_t fewest, size_t most, int *number)
{
	const size_t digits = MIN(strspn(*text, "0123456789"), most);

	if (digits < fewest)
		return false;
	*number = 0;
	for (size_t i = 0; i < digits; i++)
		*number = *number * 10 + (*(*text)++ - '0');
	return true;
}

static bool take_one_of(const char **text, const char *characters)
{
	const bool is_one = **text && strchr(characters, **text);

	*text += is_one;
	return is_one;
}

static bool take_word(const char **text, const char *word)
{
	const bool is_word = strncasecmp(*text, word, strlen(word)) == 0 &&
			     !isalpha((unsigned char)(*text)[strlen(word)]);

	*text += is_word ? strlen(word) : 0;
	return is_word;
}

static bool take_date(const char **text, struct tm *date)
{
	const char *at = *text;

	if (!take_number(&at, 4, 4, &date->tm_year) || !take_one_of(&at, "-/") ||
	    !take_number(&at, 1, 2, &date->tm_mon) || !take_one_of(&at, "-/") ||
	    !take_number(&at, 1, 2, &date->tm_mday))
		return false;
	*text = at;
	return true;
}

static bool take_time(const char **text, uint64_t *time)
{
	const char *at = *text;
	int hour = 0, minute = 0, second = 0;
	uint64_t fraction = 0;

	if (!take_number(&at, 1, 2, &hour) || !take_one_of(&at, ":") ||
	    !take_number(&at, 2, 2, &minute) ||
	    (take_one_of(&at, ":") && !take_number(&at, 2, 2, &second)))
		return false;
	if (take_one_of(&at, ".")) {
		for (uint64_t unit = NSEC_PER_SEC / 10; isdigit((unsigned char)*at); unit /= 10)
			fraction += unit * (*at++ - '0');
	}
	if (minute >= MINUTE || second >= MINUTE || hour * HOUR + minute * MINUTE + second > DAY)
		return false;
	*time = (uint64_t)(hour * HOUR + minute * MINUTE + second) * NSEC_PER_SEC + fraction;
	*text = at;
	return true;
}

/* What has a unit after its digits is the next range, as in "02:55,03:10 -15m,". */
static bool take_offset(const char **text, int32_t *zone)
{
	enum { FARTHEST = 14 };
	const char *at = *text;
	const int sign = *at == '-' ? -1 : 1;
	int hours = 0, minutes = 0;

	if (!take_one_of(&at, "+-") || !take_number(&at, 1, 2, &hours))
		return false;
	if (take_one_of(&at, ":") || isdigit((unsigned char)*at)) {
		if (!take_number(&at, 2, 2, &minutes))
			return false;
	}
	if (hours > FARTHEST || minutes >= MINUTE || isalnum((unsigned char)*at) || *at == '.')
		return false;
	*zone = sign * (hours * HOUR + minutes * MINUTE);
	*text = at;
	return true;
}

static void take_zone(const char **text, struct moment *moment)
{
	const char *at = *text + strspn(*text, " \t");

	moment->has_zone = take_word(&at, "z") || take_word(&at, "utc") || take_word(&at, "gmt");
	moment->has_zone |= take_offset(&at, &moment->zone);
	if (moment->has_zone)
		*text = at;
}

static struct error *set_day(struct moment *moment, struct tm typed)
{
	struct tm date = { .tm_year = typed.tm_year - 1900,
			   .tm_mon = typed.tm_mon - 1,
			   .tm_mday = typed.tm_mday };

	moment->kind = MOMENT_DATED;
	moment->day = timegm(&date) / DAY;
	if (typed.tm_year < FIRST_YEAR || typed.tm_year > LAST_YEAR ||
	    date.tm_mon != typed.tm_mon - 1 || date.tm_mday != typed.tm_mday)
		return error__usage("there is no date %04d-%02d-%02d between %d and %d",
				    typed.tm_year, typed.tm_mon, typed.tm_mday, FIRST_YEAR,
				    LAST_YEAR);
	return NULL;
}

static struct error *take_age(struct moment *moment, const char **text, uint64_t now)
{
	AUTO_FREE char *word = xstrndup(*text, strcspn(*text, ", \t\r\n"));
	uint64_t age = 0;

	if (!*word || !isalpha((unsigned char)word[strlen(word) - 1]))
		return error__hint(error__usage("'-%s' has no unit", word),
				   "the last quarter of an hour is '-15m,'");
	TRY(text__to_duration(word, NSEC_PER_SEC, &age));
	*moment = (struct moment){ MOMENT_EXACT, .time = now - MIN(age, now) };
	*text += strlen(word);
	return NULL;
}

struct error *moment__parse(struct moment *moment, const char **text, uint64_t now)
{
	const char *start = *text;
	struct tm date = {};

	*moment = (struct moment){ MOMENT_EXACT, .time = now };
	if (take_word(text, "now"))
		return NULL;
	if (take_one_of(text, "-"))
		return take_age(moment, text, now);
	*moment = (struct moment){};
	if (take_date(text, &date))
		TRY(set_day(moment, date));

	const char *time = *text + (moment->kind ? strspn(*text, "Tt_ \t") : 0);

	if (take_time(&time, &moment->time)) {
		moment->kind = moment->kind ?: MOMENT_DAILY;
		*text = time;
	}
	take_zone(text, moment);
	if (moment->kind && strchr(", \t\r\n", **text))
		return NULL;
	return error__hint(
		error__usage("'%.*s' is not a time of day", (int)strcspn(start, ","), start),
		"give 02:55, 2027-01-31 02:55:10, either with a zone such as Z or "
		"+01:00, or an age such as -15m");
}

static int32_t zone_at(const struct moment *moment, time_t time)
{
	struct tm local = {};

	if (moment->has_zone)
		return moment->zone;
	localtime_r(&time, &local);
	return (int32_t)local.tm_gmtoff;
}

int64_t moment__day_of(const struct moment *moment, uint64_t wall_time)
{
	const time_t time = (time_t)(wall_time / NSEC_PER_SEC);

	return (time + zone_at(moment, time)) / DAY;
}

static uint64_t to_wall_time(time_t seconds, const struct moment *moment)
{
	if (seconds < 0)
		return 0;
	return MIN((uint64_t)seconds, UINT64_MAX / NSEC_PER_SEC - 1) * NSEC_PER_SEC +
	       moment->time % NSEC_PER_SEC;
}

/* The zone in force is that of the day before or that of the day after. */
struct readings moment__read(const struct moment *moment)
{
	if (moment->kind == MOMENT_EXACT)
		return (struct readings){ moment->time, moment->time };

	const time_t shown = moment->day * DAY + (time_t)(moment->time / NSEC_PER_SEC);
	time_t times[] = { shown - zone_at(moment, shown - DAY),
			   shown - zone_at(moment, shown + DAY) };
	const bool fit[] = { times[0] + zone_at(moment, times[0]) == shown,
			     times[1] + zone_at(moment, times[1]) == shown };

	if (fit[0] != fit[1])
		times[0] = times[1] = times[fit[1]];
	return (struct readings){ to_wall_time(MIN(times[0], times[1]), moment),
				  to_wall_time(MAX(times[0], times[1]), moment),
				  !fit[0] && !fit[1] };
}

struct spelling {
	char text[48];
};

static struct spelling spell(uint64_t wall_time, bool is_local)
{
	const time_t time = (time_t)(wall_time / NSEC_PER_SEC);
	struct spelling spelling = {};
	struct tm parts = {};

	if (is_local)
		strftime(spelling.text, sizeof(spelling.text), "%FT%T%z",
			 localtime_r(&time, &parts));
	else
		strftime(spelling.text, sizeof(spelling.text), "%F %T", gmtime_r(&time, &parts));
	return spelling;
}

struct error *moment__resolve(const struct moment *moment, uint64_t *wall_time)
{
	const struct readings readings = moment__read(moment);

	*wall_time = readings.earlier;
	if (readings.earlier == readings.later)
		return NULL;
	return error__hint(
		error__usage(readings.was_skipped
				     ? "there was no %s here, since the clocks were put forward"
				     : "%s came twice here, since the clocks were put back",
			     spell(moment->day * DAY * NSEC_PER_SEC + moment->time, false).text),
		"give %s or %s", spell(readings.earlier, true).text,
		spell(readings.later, true).text);
}
