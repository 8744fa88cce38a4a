#include "util/resolve/frame_pointer_check.h"

/* Even a program with frame pointers spends a little time in a C library without. */
enum { NOTABLE_PERCENT = 20, FEWEST_PROBES = 10 };

void frame_pointer_check__add(struct frame_pointer_check *check, const struct frames *frames,
			      const frame_id *stack, uint32_t depth)
{
	if (check->stacks++ & ((1ULL << check->stride_bits) - 1))
		return;
	if (check->count == FRAME_POINTER_PROBES) {
		check->count /= 2;
		check->stride_bits++;
		for (size_t i = 0; i < check->count; i++)
			check->probes[i] = check->probes[2 * i];
	}

	const struct dso *caller = depth > 1 ? frames__get(frames, stack[1])->dso : NULL;

	check->probes[check->count++] =
		(struct frame_pointer_probe){ stack[0], caller && caller->kind != DSO_MEMORY };
}

static bool lacks_frame_pointer(const struct frame_pointer_probe *probe, const struct frame *leaf,
				struct unwinder *unwinder)
{
	/* As far as a prologue moves sp before it sets the frame pointer. */
	enum { PROLOGUE_SIZE = 16 };

	if (!leaf->dso || leaf->dso->kind != DSO_FILE)
		return false;

	const struct unwind_rule *rule = unwinder__rule(unwinder, probe->leaf);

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

void frame_pointer_check__warn(const struct frame_pointer_check *check, const struct frames *frames,
			       struct unwinder *unwinder, const struct log *log)
{
	AUTO_VECTOR struct u32_vector by_dso = { 0 };
	const struct dso *most = NULL;
	size_t lacking = 0;

	if (check->count < FEWEST_PROBES)
		return;
	for (size_t i = 0; i < check->count; i++) {
		const struct frame *leaf = frames__get(frames, check->probes[i].leaf);

		if (!lacks_frame_pointer(&check->probes[i], leaf, unwinder))
			continue;
		lacking++;
		vector__extend(&by_dso, leaf->dso->id + 1);
		by_dso.items[leaf->dso->id]++;
		if (!most || by_dso.items[leaf->dso->id] > by_dso.items[most->id])
			most = leaf->dso;
	}
	if (lacking * 100 < check->count * NOTABLE_PERCENT)
		return;
	log__warn(
		log,
		"about %zu%% of the stacks start in code without frame pointers, most often in %s, "
		"so their callers are missing or wrong",
		lacking * 100 / check->count, most->path->raw);
	log__hint(log, "record with '--call-graph unwind', or build with -fno-omit-frame-pointer");
}
