/* Mapping records for what was mapped before the recording began, from /proc. */
#pragma once

#include "util/capture/output/synthesis.h"

/*
 * The code of a process, and its data if asked. 'tid' is any of its threads that still runs. False
 * if we may not read them.
 */
bool synthesis__process_maps(struct synthesis *synthesis, int32_t pid, int32_t tid, bool with_data);
/* One line of /proc/PID/maps, without its newline; the path leads into it. Sets no pid or tid. */
MUST_CHECK bool mmap_record__parse(struct mmap_record *mmap, const char *line);

/* The kernel's text, its modules and its BPF programs. False if their addresses are hidden. */
bool synthesis__kernel_maps(struct synthesis *synthesis);
/* Part of that: the modules of a list such as /proc/modules, each ending where the next begins. */
void synthesis__modules(struct synthesis *synthesis, const char *list);
