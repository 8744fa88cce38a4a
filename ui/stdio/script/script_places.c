#include "ui/stdio/script/script_places.h"

#include "util/base/digits.h"

#include <inttypes.h>

#define PLACE_FIELDS                                                                               \
	(FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF | FIELD_SRCLINE |           \
	 OTHER_ATTRIBUTES)

void script_places__init(struct script_places *places, struct resolver *resolver,
			 struct output *out)
{
	*places = (struct script_places){ resolver, names__add(resolver->frames.names, "[unknown]"),
					  FRAME_TEXTS, out };
}

void script_places__deinit(struct script_places *places)
{
	frame_texts__deinit(&places->texts);
}

void other_attributes__print(struct resolver *resolver, const struct resolved_sample *sample,
			     uint64_t fields, enum attribute_source source, struct output *out)
{
	for (fields &= OTHER_ATTRIBUTES; fields; fields &= fields - 1) {
		const enum attribute_id id = __builtin_ctzll(fields);

		if (attribute__get(id)->source == source)
			output__printf(out, source == FROM_FRAME ? " %s" : "%-12s ",
				       attribute__name_in(id, resolver, sample)->text);
	}
}

/* What a frame is printed from. */
struct place {
	const struct frame *frame;
	const struct name *function, *object;
	uint64_t offset;
};

/* Reserves room for all that the write_ functions make of the place. */
static inline char *begin_place(struct script_places *places, frame_id id, uint64_t address,
				uint64_t fields, struct place *place, struct output *out)
{
	struct frames *frames = &places->resolver->frames;
	const struct name *function =
		fields & (FIELD_SYM | FIELD_BRSTACKSYM) ? frames__symbol_name(frames, id) : NULL;
	const struct frame *frame = frames__get(frames, id);

	*place = (struct place){ frame, function ?: places->unknown,
				 frame->dso ? frame->dso->path : places->unknown, frame->offset };
	if (frame->is_piece)
		place->offset += address % PIECE_PAGE - frame->offset % PIECE_PAGE;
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
	return symbol && fields & FIELD_SYMOFF ? write_offset(at, place.offset - symbol->start)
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
	other_attributes__print(places->resolver, &at_frame, fields, FROM_FRAME, out);
	if (!(fields & FIELD_SRCLINE))
		return;

	const struct name *line = frames__source_line(&places->resolver->frames, id);
	const struct frame *frame = frames__get(&places->resolver->frames, id);

	if (line)
		output__printf(out, "\n  %s", line->text);
	else if (frame->dso)
		output__printf(out, "\n  %s[%" PRIx64 "]", frame->dso->short_name->text,
			       frame->offset);
}

/* All that follows the address. */
static void spell(struct script_places *places, const struct resolved_sample *sample, frame_id id,
		  uint64_t address, uint64_t fields, struct output *out)
{
	struct place place;
	char *at = begin_place(places, id, address, fields, &place, out);
	const bool inlined = place.frame->inlined;
	const bool leaves_gap = out == &places->texts.kept && place.frame->is_piece &&
				place.frame->symbol && fields & FIELD_SYM && fields & FIELD_SYMOFF;

	if (fields & FIELD_SYM) {
		*at++ = ' ';
		at = write_symbol(at, place, leaves_gap ? 0 : fields);
	}
	if (leaves_gap) {
		at = mempcpy(at, "+0x", 3);
		out->length = at - out->data;
		frame_texts__leave_gap(&places->texts, id, place.frame);
	}
	if (fields & FIELD_DSO && !inlined)
		at = write_object(at, place, fields);
	out->length = at - out->data;
	if (UNLIKELY(fields & (FIELD_SRCLINE | OTHER_ATTRIBUTES)))
		print_source(places, sample, id, fields, out);
	if (inlined)
		output__text(out, " (inlined)");
}

static inline void print_kept(struct script_places *places, frame_id id, uint64_t address,
			      bool is_line)
{
	struct output *out = places->out;
	char *at = output__reserve(out, frame_texts__room(&places->texts, id) + DIGITS_ROOM);

	prefetch_to_fill(at);
	*at = '\t';
	at = frame_texts__write(&places->texts, id, address,
				digits__hex(at + is_line, address, ADDRESS_WIDTH));
	*at = '\n';
	out->length = at + is_line - out->data;
}

__attribute__((noinline)) static void print_new(struct script_places *places,
						const struct resolved_sample *sample, frame_id id,
						uint64_t address, uint64_t fields, bool is_line)
{
	struct output *kept =
		fields & FIELD_IP ? frame_texts__begin(&places->texts, id, fields) : NULL;

	if (kept) {
		spell(places, sample, id, address, fields, kept);
		frame_texts__end(&places->texts, id);
		print_kept(places, id, address, is_line);
		return;
	}
	output__repeat(places->out, '\t', is_line);
	output__hex(places->out, address, ADDRESS_WIDTH);
	spell(places, sample, id, address, fields, places->out);
	output__repeat(places->out, '\n', is_line);
}

static inline void print_place(struct script_places *places, const struct resolved_sample *sample,
			       frame_id id, uint64_t address, uint64_t fields, bool is_line)
{
	fields &= PLACE_FIELDS;
	if (LIKELY(frame_texts__has(&places->texts, id, fields)))
		print_kept(places, id, address, is_line);
	else
		print_new(places, sample, id, address, fields, is_line);
}

void script_places__print(struct script_places *places, const struct resolved_sample *sample,
			  frame_id id, uint64_t address, uint64_t fields)
{
	print_place(places, sample, id, address, fields, false);
}

void script_places__print_stack(struct script_places *places, const struct resolved_sample *sample,
				uint64_t fields)
{
	const struct stack stack = resolver__stack(places->resolver, sample);

	for (uint32_t i = 0; i < stack.depth; i++)
		print_place(places, sample, stack.frames[i], stack.addresses[i], fields, true);
}

void script_places__print_branch_end(struct script_places *places,
				     const struct resolved_sample *sample, uint64_t address,
				     uint64_t fields)
{
	const frame_id id = resolver__frame_at(places->resolver, sample, address);
	struct output *out = places->out;
	struct place place;
	char *at = begin_place(places, id, address, fields, &place, out);

	if (fields & FIELD_BRSTACK)
		at = digits__hex(mempcpy(at, "0x", 2), address, 0);
	else
		at = write_symbol(at, place, FIELD_SYMOFF);
	if (fields & FIELD_DSO)
		at = write_object(at, place, fields);
	*at++ = '/';
	out->length = at - out->data;
}
