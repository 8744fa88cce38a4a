#include "util/session/stack.h"

#include <inttypes.h>

/* A record of 64 KB holds fewer addresses than this. */
enum { MAX_STACK_DEPTH = 8192 };

struct stack_resolver {
	struct machine *machine;
	struct frames *frames;
	uint32_t max_depth;
	uint32_t depth;
	uint64_t stacks, damaged;
	frame_id ids[MAX_STACK_DEPTH];
	uint64_t addresses[MAX_STACK_DEPTH];
};

struct stack_resolver *stack_resolver__new(const struct stack_options *options,
					   const struct recording *recording,
					   struct machine *machine, struct frames *frames)
{
	struct stack_resolver *resolver = xcalloc(1, sizeof(*resolver));

	(void)recording;
	resolver->machine = machine;
	resolver->frames = frames;
	resolver->max_depth = MIN(options->max_depth ?: MAX_STACK_DEPTH, MAX_STACK_DEPTH);
	return resolver;
}

void stack_resolver__delete(struct stack_resolver *resolver)
{
	free(resolver);
}

/* The CPU mode of the addresses that follow a marker; false for a marker that no kernel writes. */
static bool mode_after_marker(uint64_t marker, uint8_t *mode)
{
	switch (marker) {
	case PERF_CONTEXT_HV:
		*mode = PERF_RECORD_MISC_HYPERVISOR;
		return true;
	case PERF_CONTEXT_KERNEL:
		*mode = PERF_RECORD_MISC_KERNEL;
		return true;
	case PERF_CONTEXT_USER:
		*mode = PERF_RECORD_MISC_USER;
		return true;
	case PERF_CONTEXT_GUEST:
	case PERF_CONTEXT_GUEST_KERNEL:
		*mode = PERF_RECORD_MISC_GUEST_KERNEL;
		return true;
	case PERF_CONTEXT_GUEST_USER:
		*mode = PERF_RECORD_MISC_GUEST_USER;
		return true;
	default:
		return false;
	}
}

static void add_callchain(struct stack_resolver *resolver, struct thread *thread,
			  const struct sample *sample)
{
	uint8_t mode = PERF_RECORD_MISC_USER;
	uint32_t depth = 0;

	for (uint64_t i = 0; i < sample->callchain_count && depth < resolver->max_depth; i++) {
		const uint64_t address = load_u64(sample->callchain + i * sizeof(address));

		if (UNLIKELY(address >= PERF_CONTEXT_MAX)) {
			if (mode_after_marker(address, &mode))
				continue;
			resolver->damaged += address != CONTEXT_USER_DEFERRED;
			break;
		}

		const struct mapping *mapping =
			machine__mapping(resolver->machine, thread, mode, address);

		resolver->ids[depth] = frames__add(resolver->frames, mapping, mode, address);
		resolver->addresses[depth++] = address;
	}
	resolver->depth = depth;
}

struct stack stack_resolver__resolve(struct stack_resolver *resolver, struct thread *thread,
				     const struct recorded_event *event,
				     const struct sample *sample)
{
	(void)event;
	resolver->stacks++;
	add_callchain(resolver, thread, sample);
	return (struct stack){ resolver->ids, resolver->addresses, resolver->depth };
}

void stack_resolver__warn(const struct stack_resolver *resolver, const struct log *log)
{
	if (resolver->damaged)
		log__warn(log,
			  "%" PRIu64 " of %" PRIu64 " stacks end at a value that is no address",
			  resolver->damaged, resolver->stacks);
}
