/*
 * Puts text together and writes it, on a thread of its own once there is much. Most of what "perf
 * script" prints is an address followed by a phrase that recurs. So the caller spells each phrase
 * once, and then passes two numbers; all else is plain text. The output is the same with the thread
 * and without.
 */
#pragma once

#include "util/base/output.h"
#include "util/base/vector.h"

enum { ADDRESS_WIDTH = 16 };
enum { DRAFT_INSERTS = 4096, DRAFT_TEXT_SIZE = 96 * 1024 };
/* Beyond this, all phrases are forgotten and must be spelled again. */
enum { PHRASE_MEMORY = 16 * 1024 * 1024 };

struct insert {
	uint64_t address;
	uint32_t phrase;
	uint32_t position : 31; /* in the draft's text */
	uint32_t is_line : 1;
};

struct new_phrase {
	uint32_t number, length;
};

/* What is handed over at a time. */
struct draft {
	struct output text;
	VECTOR(struct insert) inserts;
	bool forgets; /* the phrases of earlier drafts */
	VECTOR(struct new_phrase) new_phrases;
	struct output spellings; /* of those, end to end */
};

struct composer {
	struct draft draft; /* the one being filled: plain text goes into its 'text' */
	struct u64_vector spelled; /* a bit for each phrase */
	size_t spelled_size;
	bool failed; /* a write has; the rest goes nowhere */

	struct typesetter *typesetter;
};

/* 'out' must be left alone from now on, except right after composer__flush(). */
void composer__init(struct composer *composer, struct output *out);
/* Flushes nothing. */
void composer__deinit(struct composer *composer);

MUST_CHECK struct error *composer__flush(struct composer *composer);

/* For the inline functions below: passes on a draft that is full. */
void composer__hand_over(struct composer *composer);

/* Call between pieces of plain text, to keep memory bounded. */
static inline void composer__pace(struct composer *composer)
{
	prefetch_to_fill(composer->draft.text.data + composer->draft.text.length);
	if (UNLIKELY(composer->draft.text.length >= DRAFT_TEXT_SIZE))
		composer__hand_over(composer);
}

/* Phrases are numbered by the caller, densely. */
static inline bool composer__knows(const struct composer *composer, uint32_t phrase)
{
	return phrase / 64 < composer->spelled.count &&
	       composer->spelled.items[phrase / 64] >> phrase % 64 & 1;
}

/* Write the phrase between these two. It is then known at least until it has been inserted. */
struct output *composer__begin_phrase(struct composer *composer, uint32_t phrase);
void composer__end_phrase(struct composer *composer);

/* An address in ADDRESS_WIDTH columns, and a known phrase. As a line, they follow a tab. */
static inline void composer__insert(struct composer *composer, uint64_t address, uint32_t phrase,
				    bool is_line)
{
	struct draft *draft = &composer->draft;
	struct insert *insert = &draft->inserts.items[draft->inserts.count++];

	prefetch_to_fill(insert);
	*insert = (struct insert){ address, phrase, draft->text.length, is_line };
	if (UNLIKELY(draft->inserts.count == DRAFT_INSERTS))
		composer__hand_over(composer);
}
