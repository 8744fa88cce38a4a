/* Names for the files that a BPF program has looked at. */
#pragma once

#include "util/base/output.h"
#include "util/capture/bpf/probed.h"

void probed_path__print(const struct probed_path *path, struct output *out);
/* A socket by its peer, port or path; nothing for one that has none. */
void probed_file__print_briefly(const struct probed_file *file, struct output *out);
/* As /proc/PID/fd has it, and then that of a socket. */
void probed_file__print(const struct probed_file *file, struct output *out);
