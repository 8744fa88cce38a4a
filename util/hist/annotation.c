#include "util/hist/annotation.h"

#include "util/symbol/dso_files.h"
#include "util/unwind/unwind_arch.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { MAX_FUNCTION_SIZE = 16 * 1024 * 1024 };

struct annotator {
	struct annotation *annotation;
	struct session *session;
	const struct annotation_options *options;
	struct dso *dso;
	const struct elf_file *binary; /* NULL for JIT code */
	int64_t built;
	struct source_location location; /* of the last instruction that had one */
	const char *location_text;
	struct output text;
};

static void annotator__deinit(struct annotator *annotator)
{
	output__deinit(&annotator->text);
}

static const char *keep_text(struct annotator *annotator)
{
	const size_t length = annotator->text.length;
	const char *text = output__string(&annotator->text);

	annotator->text.length = 0;
	return arena__string(&annotator->annotation->arena, text, length);
}

static uint64_t offset_of(const struct annotation *annotation, uint64_t address)
{
	return annotation->symbol->start + (address - annotation->address);
}

/* Data lies in another segment than the code, at another distance from its offset. */
static void name_address(struct annotator *annotator, uint64_t address, bool is_data)
{
	struct dso_table *dsos = annotator->session->dsos;
	uint64_t offset = offset_of(annotator->annotation, address);

	if (is_data && annotator->dso->kind == DSO_FILE &&
	    !(annotator->binary && elf_file__offset_of(annotator->binary, address, &offset)))
		return;

	struct symbol *symbol = dso_table__symbol(dsos, annotator->dso, offset);

	if (!symbol)
		return;
	output__printf(&annotator->text, " <%s", dso_table__symbol_name(dsos, symbol)->text);
	if (offset != symbol->start)
		output__printf(&annotator->text, "+%#" PRIx64, offset - symbol->start);
	output__char(&annotator->text, '>');
}

static void name_operands(struct annotator *annotator, struct instruction *instruction)
{
	const uint64_t next = instruction->address + instruction->size;

	/* In a kernel module's file, what the loader has yet to fill in is a distance of 0. */
	if (annotator->binary && annotator->binary->header.e_type == ET_REL) {
		instruction->reference = 0;
		if (instruction->target == next || instruction->target == instruction->address)
			instruction->target = 0;
	}
	if (instruction->target)
		name_address(annotator, instruction->target, false);
	if (instruction->reference) {
		output__printf(&annotator->text, "  # %#" PRIx64, instruction->reference);
		name_address(annotator, instruction->reference, true);
	}
}

static void add_source_line(struct annotator *annotator)
{
	source_text__print_line(annotator->options->sources, &annotator->location, annotator->built,
				&annotator->text);
	vector__push(&annotator->annotation->lines,
		     (struct annotation_line){ .is_source = true,
					       .text = keep_text(annotator),
					       .location = annotator->location_text,
					       .target_line = ID_NONE });
}

/* The location of an instruction. Where it differs from the last one, adds the line of source. */
static const char *follow_location(struct annotator *annotator, uint64_t address)
{
	const struct annotation_options *options = annotator->options;
	struct source_location location;

	if ((!options->sources && !options->locations) ||
	    !source_table__locate(annotator->session->resolver.frames.sources, annotator->dso,
				  offset_of(annotator->annotation, address), &location) ||
	    location.line == 0)
		return NULL;
	if (location.line == annotator->location.line &&
	    strcmp(location.path, annotator->location.path) == 0)
		return annotator->location_text;

	AUTO_FREE char *path = source_location__whole_path(&location);

	output__escaped(&annotator->text, options->full_paths ? path : basename(path));
	output__printf(&annotator->text, ":%u", location.line);
	annotator->location = location;
	annotator->location_text = keep_text(annotator);
	if (options->sources)
		add_source_line(annotator);
	return annotator->location_text;
}

static void add_instructions(struct annotator *annotator, struct disassembler *disassembler,
			     struct cursor code)
{
	struct annotation *annotation = annotator->annotation;

	for (uint64_t address = annotation->address; cursor__left(&code);) {
		struct annotation_line line = { .location = follow_location(annotator, address),
						.target_line = ID_NONE };

		line.instruction =
			disassembler__next(disassembler, &code, address, &annotator->text);
		name_operands(annotator, &line.instruction);
		line.text = keep_text(annotator);
		vector__push(&annotation->instruction_lines, annotation->lines.count);
		vector__push(&annotation->lines, line);
		address += line.instruction.size;
	}
}

/* The line of the instruction that holds an address, or ID_NONE. */
static uint32_t line_at(const struct annotation *annotation, uint64_t address)
{
	const uint32_t *first = annotation->instruction_lines.items;

	for (size_t count = annotation->instruction_lines.count; count > 1; count -= count / 2) {
		if (annotation->lines.items[first[count / 2]].instruction.address <= address)
			first += count / 2;
	}

	const struct instruction *found = &annotation->lines.items[*first].instruction;

	return address - found->address < found->size ? *first : ID_NONE;
}

static void link_jumps(struct annotation *annotation)
{
	vector__for_each (line, &annotation->lines) {
		if (line->instruction.kind != INSTRUCTION_JUMP || !line->instruction.target)
			continue;
		line->target_line = line_at(annotation, line->instruction.target);
		if (line->target_line != ID_NONE)
			annotation->lines.items[line->target_line].is_jump_target = true;
	}
}

static struct error *explain_missing_code(const struct dso *dso)
{
	if (dso->kind == DSO_JIT)
		return error__hint(error__new("the code in %s was not kept", dso->path->raw),
				   "have the JIT write a jitdump, as 'node --perf-prof' does");
	if (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE || dso->kind == DSO_KERNEL_CODE)
		return error__hint(
			error__new("no file has the code of %s", dso->short_name->raw),
			"install the kernel's debug package, or name its vmlinux with -k");
	return error__hint(error__new("'%s' is gone, or is not the file that ran", dso->path->raw),
			   "supply it with --symfs or 'perf buildid-cache --add'");
}

static struct error *read_code(struct annotator *annotator, struct cursor *code)
{
	struct annotation *annotation = annotator->annotation;
	const uint64_t wanted = annotation->symbol->end - annotation->symbol->start;

	if (wanted > MAX_FUNCTION_SIZE)
		return error__new("'%s' has more than the %d MB of code that can be annotated",
				  annotation->name->raw, MAX_FUNCTION_SIZE >> 20);

	uint8_t *bytes = arena__alloc(&annotation->arena, wanted + 1);
	const size_t size = dso_table__read_code(annotator->session->dsos, annotator->dso,
						 annotation->symbol->start, bytes, wanted);

	*code = cursor__over(bytes, size);
	return size ? NULL : explain_missing_code(annotator->dso);
}

static uint16_t find_machine(const struct annotator *annotator)
{
	const struct unwind_arch *arch = unwind_arch__find(annotator->session->recording->arch);

	if (annotator->binary)
		return annotator->binary->header.e_machine;
	return arch ? arch->elf_machine : EM_NONE;
}

/* A copy of a binary is younger than the binary, so the time of the recording can say more. */
static int64_t find_build_time(const struct annotator *annotator)
{
	const int64_t recorded = recording__modified(annotator->session->recording);
	struct stat status;

	if (!annotator->binary || fstat(annotator->binary->fd, &status) < 0)
		return recorded;
	return recorded ? MIN(recorded, status.st_mtime) : status.st_mtime;
}

static struct error *disassemble(struct annotator *annotator)
{
	struct annotation *annotation = annotator->annotation;
	struct dso_table *dsos = annotator->session->dsos;
	OWNED(disassembler) disassembler = NULL;
	struct cursor code;

	TRY(read_code(annotator, &code));
	annotator->binary = dso_table__binary(dsos, annotator->dso);
	annotator->built = find_build_time(annotator);
	TRY(disassembler__new(find_machine(annotator), annotator->options->intel_syntax,
			      &disassembler));
	if (!dso_table__file_address(dsos, annotator->dso, annotation->symbol->start,
				     &annotation->address))
		annotation->address = annotation->symbol->start;
	add_instructions(annotator, disassembler, code);
	link_jumps(annotation);
	return NULL;
}

/* A runtime's function has no code that we know. Each of its lines stands for an instruction. */
static struct error *list_source(struct annotator *annotator)
{
	enum { CONTEXT = 3, MOST_LINES = 10000 };
	struct annotation *annotation = annotator->annotation;
	uint64_t first = UINT64_MAX, last = 0;

	vector__for_each (frame, &annotator->session->resolver.frames.all) {
		const uint64_t line = frame->offset - annotation->symbol->start;

		if (frame->dso == annotator->dso && line && line < FUNCTION_LINES) {
			first = MIN(first, line);
			last = MAX(last, line);
		}
	}
	if (!last || !annotator->options->sources)
		return error__hint(error__new("'%s' has no instructions, %s", annotation->name->raw,
					      last ? "only source" : "and its lines are not known"),
				   "'--frames native' shows the code that ran it");
	first -= MIN(first - 1, (uint64_t)CONTEXT);
	for (uint32_t line = first; line <= MIN(last, first + MOST_LINES); line++) {
		output__printf(&annotator->text, "%5" PRIu32 "  ", line);
		source_text__print_line(
			annotator->options->sources,
			&(struct source_location){ annotator->dso->path->raw, .line = line },
			find_build_time(annotator), &annotator->text);
		vector__push(&annotation->instruction_lines, annotation->lines.count);
		vector__push(
			&annotation->lines,
			(struct annotation_line){ .text = keep_text(annotator),
						  .instruction = { .address = line, .size = 1 },
						  .target_line = ID_NONE });
	}
	return NULL;
}

struct error *annotation__new(struct session *session, frame_id id,
			      const struct annotation_options *options, struct annotation **made)
{
	const struct frame *frame = frames__get(&session->resolver.frames, id);
	struct symbol *named =
		frame->dso ? dso_table__symbol(session->dsos, frame->dso, frame->offset) : NULL;
	struct symbol *symbol = named || frame->inlined || !frame->dso
					? named
					: frames__bounds(&session->resolver.frames, id);

	*made = NULL;
	if (!symbol)
		return error__new("no known function holds the address %#" PRIx64, frame->offset);

	OWNED(annotation) annotation = xcalloc(1, sizeof(*annotation));
	CLEANUP(annotator__deinit)
	struct annotator annotator = {
		.annotation = annotation,
		.session = session,
		.options = options,
		.dso = frame->dso,
		.text = OUTPUT_MEMORY,
	};

	annotation->dso = frame->dso;
	annotation->symbol = symbol;
	annotation->name = named ? dso_table__symbol_name(session->dsos, symbol)
				 : frames__function_name(&session->resolver.frames, id);
	TRY(frame->dso->kind == DSO_SOURCE ? list_source(&annotator) : disassemble(&annotator));
	*made = STEAL(annotation);
	return NULL;
}

void annotation__delete(struct annotation *annotation)
{
	if (!annotation)
		return;
	vector__deinit(&annotation->lines);
	vector__deinit(&annotation->counts);
	vector__deinit(&annotation->function_totals);
	vector__deinit(&annotation->profile_totals);
	vector__deinit(&annotation->instruction_lines);
	arena__deinit(&annotation->arena);
	free(annotation);
}

static void add_hit(struct annotation_count *count, const struct annotation_hit *hit)
{
	count->samples += hit->samples;
	count->period += hit->period;
}

void annotation__count(struct annotation *annotation, const struct annotation_samples *samples)
{
	const struct hists *hists = samples->hists;
	const uint32_t columns = hists->members.count;

	annotation->columns = columns;
	annotation->counts.count = annotation->function_totals.count = 0;
	annotation->profile_totals.count = 0;
	vector__extend(&annotation->counts, annotation->lines.count * columns);
	vector__extend(&annotation->function_totals, columns);
	vector__for_each (member, &hists->members)
		vector__push(&annotation->profile_totals,
			     (struct annotation_count){ member->samples, member->period });
	for (const struct annotation_hit *hit =
		     annotation_samples__first(samples, annotation->symbol);
	     hit; hit = annotation_samples__next(samples, hit)) {
		const size_t line =
			line_at(annotation,
				annotation->address + (hit->offset - annotation->symbol->start));

		add_hit(&annotation->function_totals.items[hit->column], hit);
		if (line != ID_NONE)
			add_hit(&annotation->counts.items[line * columns + hit->column], hit);
	}
}

double annotation__percent(const struct annotation *annotation, size_t line, uint32_t column,
			   struct annotation_basis basis)
{
	const struct annotation_count part = annotation__line_count(annotation, line, column);
	const struct annotation_count whole = basis.global
						      ? annotation->profile_totals.items[column]
						      : annotation->function_totals.items[column];

	if (basis.samples)
		return whole.samples ? 100.0 * part.samples / whole.samples : 0;
	return whole.period ? 100.0 * part.period / whole.period : 0;
}
