#include "util/event/names/modifiers.h"

static void include_level(struct evsel *evsel, char letter)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!evsel->levels_given)
		attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
	evsel->levels_given = true;
	attr->exclude_user &= letter != 'u';
	attr->exclude_kernel &= letter != 'k';
	attr->exclude_hv &= letter != 'h';
}

static void include_side(struct evsel *evsel, char letter)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!evsel->guest_given)
		attr->exclude_guest = attr->exclude_host = 1;
	evsel->guest_given = true;
	attr->exclude_guest &= letter != 'G';
	attr->exclude_host &= letter != 'H';
}

static struct error *apply_letter(struct evsel *evsel, char letter)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (strchr("ukh", letter))
		include_level(evsel, letter);
	else if (strchr("GH", letter))
		include_side(evsel, letter);
	else if (letter == 'p' && attr->precise_ip == HIGHEST_PRECISION)
		return error__usage("the highest precision is 'ppp'");
	else if (!strchr(EVENT_MODIFIERS, letter))
		return error__hint(error__usage("'%c' is not a modifier", letter),
				   "the modifiers are the letters of '" EVENT_MODIFIERS "'");

	/* A guest's user space is not ours, and precise samples cannot be taken in a guest. */
	attr->exclude_guest |= strchr("up", letter) && !evsel->guest_given;
	attr->precise_ip += letter == 'p';
	attr->exclude_idle |= letter == 'I';
	attr->pinned |= letter == 'D';
	attr->exclusive |= letter == 'e';
	evsel->most_precise |= letter == 'P';
	evsel->sample_read |= letter == 'S';
	evsel->weak_group |= letter == 'W';
	return NULL;
}

struct error *modifiers__apply(const struct syntax *syntax, struct token modifiers,
			       struct evsel *evsel)
{
	for (size_t i = 0; modifiers.text && modifiers.text[i]; i++)
		TRY(syntax__point(syntax, modifiers.offset + i,
				  apply_letter(evsel, modifiers.text[i])));
	return NULL;
}

char *modifiers__append(const char *name, const char *letters)
{
	size_t stem = strlen(name);

	while (stem && strchr(EVENT_MODIFIERS, name[stem - 1]))
		stem--;

	const bool has_modifiers = stem && strchr(":/", name[stem - 1]);

	return xasprintf("%s%s%s", name, has_modifiers || !*letters ? "" : ":", letters);
}
