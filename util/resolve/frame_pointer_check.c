#include "util/resolve/frame_pointer_check.h"

/* Even a program with frame pointers spends a little time in a C library without. */
enum { NOTABLE_PERCENT = 20, FEWEST_PROBES = 10 };

static bool is_kept(const struct frame_pointer_check *check, uint64_t hash)
{
	return hash <= UINT64_MAX >> check->zero_bits;
}

static void thin_out(struct frame_pointer_check *check)
{
	size_t kept = 0;

	check->zero_bits++;
	for (size_t i = 0; i < check->count; i++) {
		if (is_kept(check, check->probes[i].hash))
			check->probes[kept++] = check->probes[i];
	}
	check->count = kept;
}

static void add_probe(struct frame_pointer_check *check, struct frame_pointer_probe probe)
{
	while (check->count == FRAME_POINTER_PROBES && is_kept(check, probe.hash))
		thin_out(check);
	if (is_kept(check, probe.hash))
		check->probes[check->count++] = probe;
}

static uint64_t hash_of(uint64_t number)
{
	return number * 0x9e3779b97f4a7c15ULL;
}

bool frame_pointer_check__wants(const struct frame_pointer_check *check, uint64_t number)
{
	return number && is_kept(check, hash_of(number));
}

void frame_pointer_check__add(struct frame_pointer_check *check, uint64_t number,
			      const struct frames *frames, frame_id leaf, frame_id caller)
{
	const struct frame *frame = frames__get(frames, leaf);
	const struct dso *calling = caller == ID_NONE ? NULL : frames__get(frames, caller)->dso;

	add_probe(check, (struct frame_pointer_probe){ frame->dso, frame->offset, hash_of(number),
						       calling && calling->kind != DSO_MEMORY });
}

void frame_pointer_check__merge(struct frame_pointer_check *check,
				const struct frame_pointer_check *other)
{
	while (check->zero_bits < other->zero_bits)
		thin_out(check);
	for (size_t i = 0; i < other->count; i++)
		add_probe(check, other->probes[i]);
}

static bool lacks_frame_pointer(const struct frame_pointer_probe *probe, struct unwinder *unwinder)
{
	/* As far as a prologue moves sp before it sets the frame pointer. */
	enum { PROLOGUE_SIZE = 16 };

	if (!probe->dso || probe->dso->kind != DSO_FILE)
		return false;

	const struct unwind_rule *rule =
		unwind_table__rule(unwinder->table, probe->dso, probe->offset);

	if (!rule)
		return !probe->has_caller;
	if (rule->outermost || rule->cfa.recovery != RECOVERY_IS_OFFSET ||
	    rule->cfa.number != unwinder->arch->sp)
		return false;
	if (!probe->has_caller)
		return true;
	/* On arm64, CFI counts from sp whether or not there is a frame record. */
	if (unwind_arch__has_link_register(unwinder->arch))
		return unwind_rule__find(rule, unwinder->arch->link) &&
		       !unwind_rule__find(rule, unwinder->arch->fp);
	return rule->cfa.operand > PROLOGUE_SIZE;
}

bool frame_pointer_check__warn(const struct frame_pointer_check *check, struct unwinder *unwinder,
			       const struct log *log)
{
	AUTO_VECTOR struct u32_vector by_dso = { 0 };
	const struct dso *most = NULL;
	size_t lacking = 0;

	if (check->count < FEWEST_PROBES)
		return false;
	for (size_t i = 0; i < check->count; i++) {
		const struct dso *dso = check->probes[i].dso;

		if (!lacks_frame_pointer(&check->probes[i], unwinder))
			continue;
		lacking++;
		vector__extend(&by_dso, dso->id + 1);
		by_dso.items[dso->id]++;
		if (!most || (COMPARE(by_dso.items[dso->id], by_dso.items[most->id])
				      ?: COMPARE(most->id, dso->id)) > 0)
			most = dso;
	}
	if (lacking * 100 < check->count * NOTABLE_PERCENT)
		return false;
	log__warn(
		log,
		"about %zu%% of the stacks start in code without frame pointers, most often in %s, "
		"so their callers are missing or wrong",
		lacking * 100 / check->count, most->path->raw);
	return true;
}
