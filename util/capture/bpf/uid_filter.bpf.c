/* Drops the samples of other users' threads. */
#include "util/capture/bpf/users.bpf.h"

SEC("perf_event")
int perf_uid(void *context __attribute__((unused)))
{
	return current_thread_is_theirs();
}
