#include "util/event/names/syntax.h"

#include "util/base/output.h"
#include "util/base/text.h"

#include <ctype.h>

#define SPACES " \t\r\n"
#define PUNCTUATION ",{}/='" SPACES

enum { LONGEST_TEXT = 1024 * 1024 };

struct scanner {
	struct syntax *syntax;
	const char *at;
};

struct error *syntax__point(const struct syntax *syntax, size_t offset, struct error *error)
{
	return text__point(syntax->text, offset, error);
}

/* The next character that is not white space. */
static char peek(struct scanner *scanner)
{
	scanner->at += strspn(scanner->at, SPACES);
	return *scanner->at;
}

static bool accept(struct scanner *scanner, char wanted)
{
	if (peek(scanner) != wanted)
		return false;
	scanner->at++;
	return true;
}

static struct error *fail(struct scanner *scanner, const char *cause)
{
	return syntax__point(scanner->syntax, scanner->at - scanner->syntax->text,
			     error__usage("%s", cause));
}

static struct token take(struct scanner *scanner, size_t length)
{
	const struct token token = { arena__string(&scanner->syntax->arena, scanner->at, length),
				     scanner->at - scanner->syntax->text };

	scanner->at += length;
	return token;
}

static struct token take_until(struct scanner *scanner, const char *stops)
{
	peek(scanner);
	return take(scanner, strcspn(scanner->at, stops));
}

static struct error *parse_value(struct scanner *scanner, struct token *value)
{
	if (!accept(scanner, '\'')) {
		*value = take_until(scanner, ",{}/" SPACES);
		return *value->text ? NULL : fail(scanner, "expected a value");
	}
	*value = take(scanner, strcspn(scanner->at, "'"));
	return accept(scanner, '\'') ? NULL : fail(scanner, "expected a closing quote");
}

static struct error *parse_terms(struct scanner *scanner, struct term_list *terms)
{
	do {
		struct term_syntax *term = vector__append(terms);

		term->name = take_until(scanner, PUNCTUATION);
		if (!*term->name.text)
			return fail(scanner, "expected a term");
		if (accept(scanner, '='))
			TRY(parse_value(scanner, &term->value));
	} while (accept(scanner, ','));
	return NULL;
}

static struct error *parse_modifiers(struct scanner *scanner, struct token *modifiers)
{
	*modifiers = take_until(scanner, PUNCTUATION);
	return *modifiers->text ? NULL : fail(scanner, "expected modifiers");
}

static struct error *parse_breakpoint(struct scanner *scanner, struct event_syntax *event)
{
	event->name = take(scanner, strlen("mem"));
	scanner->at++;
	event->address = take_until(scanner, ":" PUNCTUATION);
	if (!*event->address.text)
		return fail(scanner, "expected an address");
	if (peek(scanner) == '/' && isdigit((unsigned char)scanner->at[1])) {
		scanner->at++;
		event->length = take_until(scanner, ":" PUNCTUATION);
	}
	if (peek(scanner) == ':' && strspn(scanner->at + 1, "rwxRX")) {
		scanner->at++;
		event->access = take_until(scanner, ":" PUNCTUATION);
	}
	return NULL;
}

static bool is_at_probe(const struct scanner *scanner)
{
	AUTO_FREE char *kind = xstrndup(scanner->at, strcspn(scanner->at, ":" PUNCTUATION));

	return scanner->at[strlen(kind)] == ':' &&
	       text__has_word_in_any_case("uprobe uretprobe usdt kprobe kretprobe", kind);
}

static struct error *parse_probe(struct scanner *scanner, struct event_syntax *event)
{
	const bool has_path = tolower((unsigned char)*scanner->at) == 'u';

	event->name = take_until(scanner, ":");
	scanner->at++;
	if (has_path) {
		peek(scanner);
		if (strchr(":,", *scanner->at))
			return fail(scanner, "expected a program or library");
		event->path = take_until(scanner, ":,");
		if (!accept(scanner, ':'))
			return fail(scanner, "expected ':' and what to probe there");
	}
	event->point = take_until(scanner, PUNCTUATION);
	return *event->point.text ? NULL : fail(scanner, "expected a name");
}

/* A name may hold colons, but a last part that is all modifiers is not taken. */
static struct token take_name(struct scanner *scanner)
{
	peek(scanner);

	const char *end = scanner->at + strcspn(scanner->at, ",{}/" SPACES);
	const char *colon = memrchr(scanner->at, ':', end - scanner->at);

	if (colon && colon + 1 + strspn(colon + 1, EVENT_MODIFIERS) == end && *end != '/')
		end = colon;
	return take(scanner, end - scanner->at);
}

static struct error *parse_event(struct scanner *scanner, struct event_syntax *event)
{
	if (peek(scanner) && strncasecmp(scanner->at, "mem:", strlen("mem:")) == 0)
		TRY(parse_breakpoint(scanner, event));
	else if (is_at_probe(scanner))
		TRY(parse_probe(scanner, event));
	else
		event->name = take_name(scanner);
	if (peek(scanner) == '{')
		return fail(scanner, "a group cannot hold another group");
	if (!*event->name.text)
		return fail(scanner, "expected an event");
	event->has_terms = accept(scanner, '/');
	if (event->has_terms) {
		if (peek(scanner) != '/')
			TRY(parse_terms(scanner, &event->terms));
		if (!accept(scanner, '/'))
			return fail(scanner, "expected ',' or the '/' that ends the terms");
	}
	if (accept(scanner, ':') || (event->has_terms && isalpha((unsigned char)peek(scanner))))
		return parse_modifiers(scanner, &event->modifiers);
	return NULL;
}

static struct error *parse_item(struct scanner *scanner, struct item_syntax *item)
{
	const char *start = scanner->at;
	const struct token name = take_until(scanner, PUNCTUATION);

	if (!accept(scanner, '{')) {
		scanner->at = start;
		return parse_event(scanner, vector__append(&item->events));
	}
	item->group_name = name;
	do {
		TRY(parse_event(scanner, vector__append(&item->events)));
	} while (accept(scanner, ','));
	if (!accept(scanner, '}'))
		return fail(scanner, "expected ',' or the '}' that ends the group");
	return accept(scanner, ':') ? parse_modifiers(scanner, &item->modifiers) : NULL;
}

struct error *syntax__parse(struct syntax *syntax, const char *text)
{
	struct scanner scanner = { syntax, text };

	syntax->text = text;
	if (strlen(text) > LONGEST_TEXT)
		return error__usage("the list of events is longer than %d bytes", LONGEST_TEXT);
	do {
		TRY(parse_item(&scanner, vector__append(&syntax->items)));
	} while (accept(&scanner, ','));
	return peek(&scanner) ? fail(&scanner, "expected ',' between events") : NULL;
}

struct error *syntax__parse_terms(struct syntax *syntax, const char *text)
{
	struct scanner scanner = { syntax, text };

	syntax->text = text;
	TRY(parse_terms(&scanner, &syntax->terms));
	return peek(&scanner) ? fail(&scanner, "expected ',' between terms") : NULL;
}

void syntax__deinit(struct syntax *syntax)
{
	vector__for_each (item, &syntax->items) {
		vector__for_each (event, &item->events)
			vector__deinit(&event->terms);
		vector__deinit(&item->events);
	}
	vector__deinit(&syntax->items);
	vector__deinit(&syntax->terms);
	arena__deinit(&syntax->arena);
}
