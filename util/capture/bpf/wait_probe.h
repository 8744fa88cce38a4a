/* The BPF programs that time waits, and see what they were for. */
#pragma once

#include "util/base/output.h"
#include "util/capture/bpf/wait_records.h"
#include "util/system/thread_map.h"

struct wait_probe;

/*
 * The architecture's part of the settings is filled in here. It also does the job of uid_filter.h,
 * unless 'uids' is NULL; and before each sample runs the program 'python', unless that is -1.
 */
MUST_CHECK struct error *wait_probe__load(struct wait_settings *settings,
					  const struct u32_vector *uids, int python,
					  struct wait_probe **probe);
void wait_probe__delete(struct wait_probe *probe);
DEFINE_OWNED(wait_probe)

/* To be attached to the off-CPU event. */
int wait_probe__program(const struct wait_probe *probe);
void wait_probe__set_output(const struct wait_probe *probe, int cpu, int event_fd);

/* No run is counted from before this time. */
void wait_probe__note_enabled(const struct wait_probe *probe, uint64_t time);
/*
 * Follows threads that may not leave a CPU for long. Unless 'saved' is NULL, those that are off it
 * begin a wait at that time, and a struct saved_thread is appended for each that is blocked.
 */
void wait_probe__adopt(const struct wait_probe *probe, const struct thread_map *threads,
		       uint64_t time, struct output *saved);
/* Appends a struct probed_thread for each thread, whose sums then begin anew. */
void wait_probe__flush(const struct wait_probe *probe, struct output *threads);

/* From the words of a struct pt_regs to registers as a sample numbers them, of which there are 64.
 */
void saved_registers__renumber(const uint8_t *saved, uint64_t *registers);
