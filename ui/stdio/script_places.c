#include "ui/stdio/script_places.h"

#include "util/base/digits.h"

#include <inttypes.h>

/* Attributes with a place of their own in the line; the others follow the task or the object. */
#define PLACED_FIELDS                                                                              \
	(FIELD_COMM | FIELD_PID | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_PERIOD |              \
	 FIELD_EVENT | FIELD_TRACE | FIELD_CGROUP | FIELD_SYM | FIELD_DSO | FIELD_SRCLINE)
#define OTHER_ATTRIBUTES (ATTRIBUTE_FIELDS & ~(uint64_t)PLACED_FIELDS)

void script_places__init(struct script_places *places, struct session *session)
{
	*places = (struct script_places){ session, names__add(&session->names, "[unknown]") };
	for (size_t i = 0; i < ARRAY_SIZE(places->inlined); i++)
		places->inlined[i].text = OUTPUT_MEMORY;
}

void script_places__deinit(struct script_places *places)
{
	for (size_t i = 0; i < ARRAY_SIZE(places->inlined); i++)
		output__deinit(&places->inlined[i].text);
}

void other_attributes__print(struct session *session, const struct resolved_sample *sample,
			     uint64_t fields, enum attribute_source source, struct output *out)
{
	for (fields &= OTHER_ATTRIBUTES; fields; fields &= fields - 1) {
		const enum attribute_id id = __builtin_ctzll(fields);

		if (attribute__get(id)->source == source)
			output__printf(out, source == FROM_TASK ? "%-12s " : " %s",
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

void script_places__print(struct script_places *places, const struct resolved_sample *sample,
			  frame_id id, uint64_t address, uint64_t fields, struct output *out)
{
	struct place place;
	char *at =
		digits__hex(begin_place(places, id, fields, &place, out), address, ADDRESS_WIDTH);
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

static inline void print_stack_line(struct script_places *places,
				    const struct resolved_sample *sample, frame_id id,
				    uint64_t address, uint64_t fields, struct output *out)
{
	output__char(out, '\t');
	script_places__print(places, sample, id, address, fields, out);
	output__char(out, '\n');
}

static void print_inlined(struct script_places *places, const struct resolved_sample *sample,
			  struct frame_run run, uint64_t address, uint64_t fields,
			  struct output *out)
{
	struct inlined_text *kept = &places->inlined[run.first % ARRAY_SIZE(places->inlined)];

	if (kept->first != run.first || kept->count != run.count || kept->address != address ||
	    kept->fields != fields) {
		*kept = (struct inlined_text){ run.first, run.count, address, fields, kept->text };
		kept->text.length = 0;
		for (uint32_t i = 0; i < run.count; i++)
			print_stack_line(places, sample, run.first + i, address, fields,
					 &kept->text);
	}
	output__bytes(out, kept->text.data, kept->text.length);
}

void script_places__print_stack(struct script_places *places, const struct resolved_sample *sample,
				uint64_t fields, struct output *out)
{
	const struct stack stack = session__stack(places->session, sample);

	for (uint32_t i = 0; i < stack.depth;) {
		const uint64_t address = stack.addresses[i];
		struct frame_run run = { stack.frames[i], 1 };

		while (++i < stack.depth && stack.addresses[i] == address &&
		       stack.frames[i] == run.first + run.count)
			run.count++;
		if (run.count > 1)
			print_inlined(places, sample, run, address, fields, out);
		else
			print_stack_line(places, sample, run.first, address, fields, out);
	}
}

void script_places__print_branch_end(struct script_places *places,
				     const struct resolved_sample *sample, uint64_t address,
				     uint64_t fields, struct output *out)
{
	const frame_id id = session__frame_at(places->session, sample, address);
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
}
