/*
 * Splits per-CPU counters by user. A slice ends wherever the uid that runs on a CPU may change: at
 * a context switch, and before a call that sets the real uid.
 */
#include "util/capture/bpf/maps.h"
#include "util/capture/bpf/users.bpf.h"

/* The kernel lends the helper that reads a counter only on these terms. */
const char perf_license[] SEC("license") = "Dual BSD/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32)); /* by CPU, then event */
	__uint(value_size, sizeof(__u32));
} counters SEC(".maps");

struct cpu_state {
	struct bpf_perf_event_value slice_start[MOST_COUNTED_EVENTS];
	__u64 is_busy; /* the reader's interrupt may come in the middle of a slice's end */
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct cpu_state);
} states SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct total_key);
	__type(value, struct total);
} totals SEC(".maps");

const volatile struct user_counter_settings settings = {};

static __always_inline void add_slice(struct total_key key,
				      const struct bpf_perf_event_value *start,
				      const struct bpf_perf_event_value *end)
{
	const struct total zero = {};
	struct total *total = bpf_map_lookup_elem(&totals, &key);

	if (!total) {
		bpf_map_update_elem(&totals, &key, &zero, BPF_NOEXIST);
		total = bpf_map_lookup_elem(&totals, &key);
	}
	if (!total)
		return;
	total->value += end->counter - start->counter;
	total->enabled += end->enabled - start->enabled;
	total->running += end->running - start->running;
	if (settings.by_thread)
		bpf_get_current_comm(total->comm, sizeof(total->comm));
}

static __always_inline int end_slice(void)
{
	const __u32 only = 0, cpu = bpf_get_smp_processor_id();
	const __u32 tid = (__u32)bpf_get_current_pid_tgid();
	const __u32 uid = settings.by_user ? (__u32)bpf_get_current_uid_gid() : 0;
	const int counts = tid && current_thread_is_theirs();
	struct cpu_state *state = bpf_map_lookup_elem(&states, &only);

	if (!state || state->is_busy)
		return 0;
	*(volatile __u64 *)&state->is_busy = 1;
	for (__u32 event = 0; event < MOST_COUNTED_EVENTS && event < settings.event_count;
	     event++) {
		struct bpf_perf_event_value now;

		if (bpf_perf_event_read_value(&counters, cpu * settings.event_count + event, &now,
					      sizeof(now)))
			continue;
		if (counts)
			add_slice((struct total_key){ settings.by_thread ? tid : cpu, event, uid },
				  &state->slice_start[event], &now);
		state->slice_start[event] = now;
	}
	*(volatile __u64 *)&state->is_busy = 0;
	return 0;
}

SEC("raw_tp/sched_switch")
int perf_switch(void *context __attribute__((unused)))
{
	return end_slice();
}

SEC("raw_tp/sys_enter")
int perf_setuid(const struct bpf_raw_tracepoint_args *context)
{
	const volatile __u64 *calls = settings.uid_calls;
	const __u64 call = context->args[1];

	return call == calls[0] || call == calls[1] || call == calls[2] ? end_slice() : 0;
}
