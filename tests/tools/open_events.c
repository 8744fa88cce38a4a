/*
 * open_events COMMAND...: what the kernel alone charges for perf stat. It opens stat's default
 * events, runs the command with them, and prints nothing.
 */
#include "util/base/alloc.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	static const uint32_t events[][2] = {
		{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
		{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
		{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
		{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
		{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	};
	int status = EXIT_FAILURE;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		const struct perf_event_attr attr = {
			events[i][0],
			sizeof(attr),
			events[i][1],
			.disabled = 1,
			.inherit = 1,
			.enable_on_exec = 1,
			.exclude_kernel = geteuid() != 0,
		};

		syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	}
	if (argc > 1 && fork() == 0) {
		execvp(argv[1], argv + 1);
		_exit(EXIT_FAILURE);
	}
	wait(&status);
	return status != 0;
}
