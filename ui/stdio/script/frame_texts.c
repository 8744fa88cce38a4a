#include "ui/stdio/script/frame_texts.h"

/* Beyond this, all are forgotten and must be formatted again. */
enum { MOST_KEPT_BYTES = 16 << 20 };

void frame_texts__deinit(struct frame_texts *texts)
{
	vector__deinit(&texts->by_frame);
	output__deinit(&texts->kept);
}

struct output *frame_texts__begin(struct frame_texts *texts, frame_id id, uint64_t fields)
{
	texts->fields = texts->fields ?: fields;
	if (fields != texts->fields)
		return NULL;
	if (texts->kept.length > MOST_KEPT_BYTES)
		texts->kept.length = texts->by_frame.count = 0;
	vector__extend(&texts->by_frame, (size_t)id + 1);
	texts->by_frame.items[id] = (struct frame_text){ texts->kept.length };
	return &texts->kept;
}

void frame_texts__leave_gap(struct frame_texts *texts, frame_id id, const struct frame *piece)
{
	struct frame_text *text = &texts->by_frame.items[id];

	text->gap = texts->kept.length - text->start;
	text->page_offset = piece->offset - piece->offset % PIECE_PAGE - piece->symbol->start;
}

void frame_texts__end(struct frame_texts *texts, frame_id id)
{
	struct frame_text *text = &texts->by_frame.items[id];

	text->length_plus_one = texts->kept.length - text->start + 1;
	output__reserve(&texts->kept, FRAME_TEXT_STEP);
}

void frame_texts__prefetch(const struct frame_texts *texts, const struct resolver *resolver)
{
	for (uint32_t i = 0; i < resolver->count; i++) {
		const struct resolved_sample *sample = resolver->items[i].sample;

		if (sample && sample->frame < texts->by_frame.count) {
			const struct frame_text text = texts->by_frame.items[sample->frame];

			prefetch(texts->kept.data + text.start);
			prefetch(texts->kept.data + text.start + FRAME_TEXT_STEP - 1);
		}
	}
}
