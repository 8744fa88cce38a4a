/*
 * Most of what "perf script" prints is an address followed by a text that depends on its frame
 * alone. Each such text is formatted once and kept here. A zeroed set is not ready: use
 * FRAME_TEXTS.
 */
#pragma once

#include "util/base/digits.h"
#include "util/base/output.h"
#include "util/resolve/resolver.h"

struct frame_text {
	uint32_t start, length_plus_one; /* 0 if there is none */
	/* The frame of a piece leaves a gap for the offset into its function: this, plus that in
	 * the page. */
	uint32_t gap; /* 0 if there is none */
	uint32_t page_offset;
};

struct frame_texts {
	uint64_t fields; /* the one way of showing a frame that is kept; 0 until the first */
	VECTOR(struct frame_text) by_frame;
	struct output kept;
};

#define FRAME_TEXTS ((struct frame_texts){ .kept = OUTPUT_MEMORY })

void frame_texts__deinit(struct frame_texts *texts);

static inline bool frame_texts__has(const struct frame_texts *texts, frame_id id, uint64_t fields)
{
	return fields == texts->fields && id < texts->by_frame.count &&
	       texts->by_frame.items[id].length_plus_one;
}

/*
 * Write the text between these two. Few recordings have events that are shown in different ways,
 * so only the first way is kept: for any other, this gives NULL.
 */
struct output *frame_texts__begin(struct frame_texts *texts, frame_id id, uint64_t fields);
void frame_texts__leave_gap(struct frame_texts *texts, frame_id id, const struct frame *piece);
void frame_texts__end(struct frame_texts *texts, frame_id id);

/* A copy of constant size is a few stores rather than a call. */
enum { FRAME_TEXT_STEP = 64 };

static inline size_t frame_texts__room(const struct frame_texts *texts, frame_id id)
{
	return texts->by_frame.items[id].length_plus_one + FRAME_TEXT_STEP + DIGITS_ROOM;
}

static inline char *frame_text__copy(char *at, const char *from, uint32_t length)
{
	for (uint32_t done = 0; done < length; done += FRAME_TEXT_STEP)
		memcpy(at + done, from + done, FRAME_TEXT_STEP);
	return at + length;
}

static inline char *frame_texts__write(const struct frame_texts *texts, frame_id id,
				       uint64_t address, char *at)
{
	const struct frame_text text = texts->by_frame.items[id];
	const char *from = texts->kept.data + text.start;

	if (text.gap)
		at = digits__hex(frame_text__copy(at, from, text.gap),
				 (uint32_t)(text.page_offset + address % PIECE_PAGE), 0);
	return frame_text__copy(at, from + text.gap, text.length_plus_one - 1 - text.gap);
}

/* Fetches the texts of the samples that the resolver has just resolved. */
void frame_texts__prefetch(const struct frame_texts *texts, const struct resolver *resolver);
