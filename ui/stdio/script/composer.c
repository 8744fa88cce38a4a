#include "ui/stdio/script/composer.h"

#include "util/base/digits.h"
#include "util/base/relay.h"

enum { DRAFTS = 8, DRAFTS_BEFORE_THREAD = 4, PREFETCH_DISTANCE = 8, SHORT_TEXT = 64 };

struct phrase {
	uint32_t start, length;
};

/* The side that writes. */
struct typesetter {
	struct output *out;
	VECTOR(struct phrase) phrases; /* by number */
	struct output spellings;

	struct relay relay;
	struct draft drafts[DRAFTS];
	uint64_t full_drafts;
	bool has_thread;
	pthread_t thread;
};

static void draft__init(struct draft *draft)
{
	*draft = (struct draft){ .text = OUTPUT_MEMORY, .spellings = OUTPUT_MEMORY };
	output__reserve(&draft->text, 0);
	vector__reserve(&draft->inserts, DRAFT_INSERTS);
}

static void draft__deinit(struct draft *draft)
{
	output__deinit(&draft->text);
	vector__deinit(&draft->inserts);
	vector__deinit(&draft->new_phrases);
	output__deinit(&draft->spellings);
}

void composer__init(struct composer *composer, struct output *out)
{
	struct typesetter *typesetter = xcalloc(1, sizeof(*typesetter));

	*typesetter =
		(struct typesetter){ out, .spellings = OUTPUT_MEMORY, .relay = RELAY(DRAFTS) };
	for (size_t i = 0; i < DRAFTS; i++)
		draft__init(&typesetter->drafts[i]);
	output__reserve(&typesetter->spellings, 0);
	*composer = (struct composer){ .typesetter = typesetter };
	draft__init(&composer->draft);
}

void composer__deinit(struct composer *composer)
{
	struct typesetter *typesetter = composer->typesetter;

	relay__close(&typesetter->relay);
	if (typesetter->has_thread)
		pthread_join(typesetter->thread, NULL);
	for (size_t i = 0; i < DRAFTS; i++)
		draft__deinit(&typesetter->drafts[i]);
	vector__deinit(&typesetter->phrases);
	output__deinit(&typesetter->spellings);
	free(typesetter);
	draft__deinit(&composer->draft);
	vector__deinit(&composer->spelled);
}

static void learn_phrases(struct typesetter *typesetter, const struct draft *draft)
{
	if (draft->forgets)
		typesetter->spellings.length = 0;

	uint32_t start = typesetter->spellings.length;

	output__bytes(&typesetter->spellings, draft->spellings.data, draft->spellings.length);
	vector__for_each (phrase, &draft->new_phrases) {
		vector__extend(&typesetter->phrases, (size_t)phrase->number + 1);
		typesetter->phrases.items[phrase->number] =
			(struct phrase){ start, phrase->length };
		start += phrase->length;
	}
}

/* Returns how much of the draft's text it has taken. */
static size_t set_inserts(struct typesetter *typesetter, const struct draft *draft)
{
	const struct insert *inserts = draft->inserts.items;
	const size_t count = draft->inserts.count;
	const struct phrase *phrases = typesetter->phrases.items;
	const char *spellings = typesetter->spellings.data, *text = draft->text.data;
	struct output *out = typesetter->out;
	size_t taken = 0;

	for (size_t i = 0; i < count; i++) {
		const struct insert insert = inserts[i];
		const struct phrase phrase = phrases[insert.phrase];
		const size_t before = insert.position - taken;

		if (LIKELY(i + 2 * PREFETCH_DISTANCE < count)) {
			const struct phrase soon = phrases[inserts[i + PREFETCH_DISTANCE].phrase];

			prefetch(&phrases[inserts[i + 2 * PREFETCH_DISTANCE].phrase]);
			prefetch(spellings + soon.start);
			prefetch(spellings + soon.start + soon.length);
		}

		char *at = output__reserve(out, before + phrase.length + SHORT_TEXT + DIGITS_ROOM);

		/* A copy of constant size is a few stores rather than a call. */
		if (LIKELY(before <= SHORT_TEXT))
			memcpy(at, text + taken, SHORT_TEXT);
		else
			memcpy(at, text + taken, before);
		at[before] = '\t';
		at = digits__hex(at + before + insert.is_line, insert.address, ADDRESS_WIDTH);
		at = mempcpy(at, spellings + phrase.start, phrase.length);
		*at = '\n';
		out->length = at + insert.is_line - out->data;
		taken = insert.position;
	}
	return taken;
}

/* False if the output has failed. */
static bool set_draft(struct typesetter *typesetter, struct draft *draft)
{
	learn_phrases(typesetter, draft);

	const size_t taken = set_inserts(typesetter, draft);

	output__bytes(typesetter->out, draft->text.data + taken, draft->text.length - taken);
	return !typesetter->out->write_error;
}

static void *set_drafts(void *argument)
{
	struct typesetter *typesetter = argument;

	for (uint32_t slot = 0; relay__receive(&typesetter->relay, &slot);) {
		if (!set_draft(typesetter, &typesetter->drafts[slot]))
			break;
	}
	relay__close(&typesetter->relay);
	return NULL;
}

/* Trades the draft for one that is done with. */
static bool send_draft(struct typesetter *typesetter, struct draft *draft)
{
	const struct draft full = *draft;
	uint32_t slot = 0;

	if (!relay__claim(&typesetter->relay, &slot))
		return false;
	*draft = typesetter->drafts[slot];
	typesetter->drafts[slot] = full;
	relay__send(&typesetter->relay);
	return true;
}

static void pass_on(struct composer *composer)
{
	struct typesetter *typesetter = composer->typesetter;
	struct draft *draft = &composer->draft;

	output__reserve(&draft->text, SHORT_TEXT);
	composer->failed = !(typesetter->has_thread ? send_draft : set_draft)(typesetter, draft);
	draft->text.length = draft->spellings.length = 0;
	draft->inserts.count = draft->new_phrases.count = 0;
	draft->forgets = composer->spelled_size > PHRASE_MEMORY;
	if (draft->forgets)
		composer->spelled.count = composer->spelled_size = 0;
}

static void start_thread(struct typesetter *typesetter)
{
	/* Pages cost nothing until they are touched, whereas growing would leave holes behind. */
	output__reserve(&typesetter->spellings, PHRASE_MEMORY);
	/* Unlike other helpers it takes signals, so that a closed pipe ends the program as ever. */
	typesetter->has_thread =
		pthread_create(&typesetter->thread, NULL, set_drafts, typesetter) == 0;
}

void composer__hand_over(struct composer *composer)
{
	if (++composer->typesetter->full_drafts == DRAFTS_BEFORE_THREAD)
		start_thread(composer->typesetter);
	pass_on(composer);
}

struct error *composer__flush(struct composer *composer)
{
	struct typesetter *typesetter = composer->typesetter;

	pass_on(composer);
	if (typesetter->has_thread)
		relay__drain(&typesetter->relay);

	struct error *error = output__flush(typesetter->out);

	composer->failed = error != NULL;
	return error;
}

struct output *composer__begin_phrase(struct composer *composer, uint32_t phrase)
{
	struct draft *draft = &composer->draft;

	if (draft->spellings.length >= DRAFT_TEXT_SIZE)
		composer__hand_over(composer);
	vector__extend(&composer->spelled, phrase / 64 + 1);
	composer->spelled.items[phrase / 64] |= 1ULL << phrase % 64;
	/* Until it ends, its length holds its start. */
	vector__push(&draft->new_phrases, (struct new_phrase){ phrase, draft->spellings.length });
	return &draft->spellings;
}

void composer__end_phrase(struct composer *composer)
{
	struct new_phrase *phrase = vector__last(&composer->draft.new_phrases);

	phrase->length = composer->draft.spellings.length - phrase->length;
	composer->spelled_size += phrase->length;
}
