#include "util/trace/choice.h"

#include "util/capture/bpf/probed.h"
#include "util/event/evlist.h"

#include <fnmatch.h>

void call_choice__deinit(struct call_choice *choice)
{
	text_list__deinit(&choice->wanted);
	text_list__deinit(&choice->unwanted);
	vector__deinit(&choice->verdicts);
}

static bool any_matches(const struct text_list *patterns, const char *name)
{
	vector__for_each (pattern, patterns) {
		if (fnmatch(*pattern, name, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

/* Whether a pattern matches a call of this machine. If not, the suggestion has the nearest, to be
 * freed. */
static bool names_call(const char *pattern, char **nearest)
{
	struct suggestion suggestion = { .word = pattern };

	for (int i = 0; i < 2 * SYSTEM_CALLS; i++) {
		AUTO_FREE char *name = call_types__name_of(&(struct call_types){}, i % SYSTEM_CALLS,
							   i / SYSTEM_CALLS * CALL_IS_NARROW);

		if (!*name)
			continue;
		if (fnmatch(pattern, name, FNM_CASEFOLD) == 0)
			return true;
		suggestion__consider(&suggestion, name);
		if (suggestion.best == name) {
			free(*nearest);
			*nearest = STEAL(name);
		}
	}
	return text__after(pattern, "syscall_");
}

/* Commas between slashes or braces belong to an event. A probe's path has no closing slash. */
static size_t item_length(const char *text)
{
	const char *start = text + strspn(text, " \t");
	bool is_inside = false;
	size_t length = 0;

	if (!strncasecmp(start, "usdt:", strlen("usdt:")) ||
	    (*start && (!strncasecmp(start + 1, "probe:", strlen("probe:")) ||
			!strncasecmp(start + 1, "retprobe:", strlen("retprobe:")))) ||
	    !strncasecmp(start, "mem:", strlen("mem:")))
		return strcspn(text, ",");
	for (int braces = 0; text[length] && (is_inside || braces || text[length] != ',');
	     length++) {
		is_inside ^= text[length] == '/';
		braces += (text[length] == '{') - (text[length] == '}');
	}
	return length;
}

static struct error *check_event(const char *item, const char *nearest)
{
	CLEANUP(evlist__deinit) struct evlist trial = {};
	OWNED(error) error = strpbrk(item, ":/{") ? NULL : evlist__parse(&trial, item);

	if (!error)
		return NULL;
	return error__hint(error__usage("there is no system call or event '%s'", item),
			   nearest ? "did you mean '%s'?"
				   : "'perf list syscalls:sys_enter_' shows the calls",
			   nearest);
}

struct error *call_choice__parse(struct call_choice *choice, const char *text,
				 struct output *events)
{
	bool is_negated = false, is_empty = true;

	for (size_t length; *text; text += length + (text[length] == ',')) {
		AUTO_FREE char *copy = xstrndup(text, length = item_length(text)), *nearest = NULL;
		char *item = text__trim(copy);

		is_negated |= *item == '!';
		item = text__trim(item + (*item == '!'));
		is_empty &= !*item;
		if (*item && names_call(item, &nearest)) {
			vector__push(is_negated ? &choice->unwanted : &choice->wanted,
				     xstrdup(item));
			choice->has_system_calls = true;
		} else if (*item) {
			TRY(check_event(item, nearest));
			output__printf(events, "%s%s", events->length ? "," : "", item);
		}
	}
	return is_empty ? error__usage("the list is empty") : NULL;
}

bool call_choice__has_name(const struct call_choice *choice, const char *name)
{
	return choice->has_system_calls &&
	       (!choice->wanted.count || any_matches(&choice->wanted, name)) &&
	       !any_matches(&choice->unwanted, name);
}

bool call_choice__has(struct call_choice *choice, const struct call_type *type)
{
	vector__extend(&choice->verdicts, (size_t)type->index + 1);

	uint8_t *verdict = &choice->verdicts.items[type->index];

	if (UNLIKELY(!*verdict))
		*verdict = 1 + (type->flags & CALL_IS_FUNCTION ||
				call_choice__has_name(choice, type->name->raw));
	return *verdict > 1;
}
