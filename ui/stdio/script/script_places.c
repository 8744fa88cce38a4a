#include "ui/stdio/script/script_places.h"

#include "util/base/digits.h"

#include <inttypes.h>

#define PLACE_FIELDS                                                                               \
	(FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF | FIELD_SRCLINE |           \
	 OTHER_ATTRIBUTES)

void script_places__init(struct script_places *places, struct session *session,
			 struct composer *composer)
{
	*places = (struct script_places){ session, composer,
					  names__add(&session->names, "[unknown]") };
}

void other_attributes__print(struct session *session, const struct resolved_sample *sample,
			     uint64_t fields, enum attribute_source source, struct output *out)
{
	for (fields &= OTHER_ATTRIBUTES; fields; fields &= fields - 1) {
		const enum attribute_id id = __builtin_ctzll(fields);

		if (attribute__get(id)->source == source)
			output__printf(out, source == FROM_FRAME ? " %s" : "%-12s ",
				       attribute__name_in(id, session, sample)->text);
	}
}

/* What a frame is printed from. */
struct place {
	const struct frame *frame;
	const struct name *function, *object;
};

/* Reserves room for all that the write_ functions make of the place. */
static inline char *begin_place(struct script_places *places, frame_id id, uint64_t fields,
				struct place *place, struct output *out)
{
	struct frames *frames = &places->session->frames;
	const struct name *function =
		fields & (FIELD_SYM | FIELD_BRSTACKSYM) ? frames__symbol_name(frames, id) : NULL;
	const struct frame *frame = frames__get(frames, id);

	*place = (struct place){ frame, function ?: places->unknown,
				 frame->dso ? frame->dso->path : places->unknown };
	return output__reserve(out, (size_t)4 * DIGITS_ROOM + place->function->length +
					    place->object->length);
}

static inline char *write_offset(char *at, uint64_t offset)
{
	return digits__hex(mempcpy(at, "+0x", 3), offset, 0);
}

static inline char *write_symbol(char *at, struct place place, uint64_t fields)
{
	const struct symbol *symbol = place.frame->symbol;

	at = mempcpy(at, place.function->text, place.function->length);
	return symbol && fields & FIELD_SYMOFF
		       ? write_offset(at, place.frame->offset - symbol->start)
		       : at;
}

static inline char *write_object(char *at, struct place place, uint64_t fields)
{
	const struct dso *dso = place.frame->dso;

	at = mempcpy(mempcpy(at, " (", 2), place.object->text, place.object->length);
	if (UNLIKELY(fields & FIELD_DSOFF) && dso && dso->kind != DSO_KERNEL)
		at = write_offset(at, place.frame->offset);
	*at = ')';
	return at + 1;
}

static void print_source(struct script_places *places, const struct resolved_sample *sample,
			 frame_id id, uint64_t fields, struct output *out)
{
	struct resolved_sample at_frame = *sample;

	at_frame.frame = id;
	other_attributes__print(places->session, &at_frame, fields, FROM_FRAME, out);
	if (!(fields & FIELD_SRCLINE))
		return;

	const struct name *line = frames__source_line(&places->session->frames, id);
	const struct frame *frame = frames__get(&places->session->frames, id);

	if (line)
		output__printf(out, "\n  %s", line->text);
	else if (frame->dso)
		output__printf(out, "\n  %s[%" PRIx64 "]", frame->dso->short_name->text,
			       frame->offset);
}

/* All that follows the address. */
static void spell(struct script_places *places, const struct resolved_sample *sample, frame_id id,
		  uint64_t fields, struct output *out)
{
	struct place place;
	char *at = begin_place(places, id, fields, &place, out);
	const bool inlined = place.frame->inlined;

	if (fields & FIELD_SYM) {
		*at++ = ' ';
		at = write_symbol(at, place, fields);
	}
	if (fields & FIELD_DSO && !inlined)
		at = write_object(at, place, fields);
	out->length = at - out->data;
	if (UNLIKELY(fields & (FIELD_SRCLINE | OTHER_ATTRIBUTES)))
		print_source(places, sample, id, fields, out);
	if (inlined)
		output__text(out, " (inlined)");
}

/* Few recordings have events that are shown in different ways: the first way gets the phrases. */
__attribute__((noinline)) static void print_unusual(struct script_places *places,
						    const struct resolved_sample *sample,
						    frame_id id, uint64_t address, uint64_t fields,
						    bool is_line)
{
	struct composer *composer = places->composer;
	struct output *out = &composer->draft.text;

	if (!places->phrase_fields && fields & FIELD_IP)
		places->phrase_fields = fields;
	if (fields == places->phrase_fields && fields & FIELD_IP) {
		spell(places, sample, id, fields, composer__begin_phrase(composer, id));
		composer__end_phrase(composer);
		composer__insert(composer, address, id, is_line);
		return;
	}
	output__repeat(out, '\t', is_line);
	output__hex(out, address, ADDRESS_WIDTH);
	spell(places, sample, id, fields, out);
	output__repeat(out, '\n', is_line);
	composer__pace(composer);
}

static inline void print_place(struct script_places *places, const struct resolved_sample *sample,
			       frame_id id, uint64_t address, uint64_t fields, bool is_line)
{
	fields &= PLACE_FIELDS;
	if (LIKELY(fields == places->phrase_fields && composer__knows(places->composer, id)))
		composer__insert(places->composer, address, id, is_line);
	else
		print_unusual(places, sample, id, address, fields, is_line);
}

void script_places__print(struct script_places *places, const struct resolved_sample *sample,
			  frame_id id, uint64_t address, uint64_t fields)
{
	print_place(places, sample, id, address, fields, false);
}

void script_places__print_stack(struct script_places *places, const struct resolved_sample *sample,
				uint64_t fields)
{
	const struct stack stack = session__stack(places->session, sample);

	for (uint32_t i = 0; i < stack.depth; i++)
		print_place(places, sample, stack.frames[i], stack.addresses[i], fields, true);
}

void script_places__print_branch_end(struct script_places *places,
				     const struct resolved_sample *sample, uint64_t address,
				     uint64_t fields)
{
	const frame_id id = session__frame_at(places->session, sample, address);
	struct output *out = &places->composer->draft.text;
	struct place place;
	char *at = begin_place(places, id, fields, &place, out);

	if (fields & FIELD_BRSTACK)
		at = digits__hex(mempcpy(at, "0x", 2), address, 0);
	else
		at = write_symbol(at, place, FIELD_SYMOFF);
	if (fields & FIELD_DSO)
		at = write_object(at, place, fields);
	*at++ = '/';
	out->length = at - out->data;
	composer__pace(places->composer);
}
