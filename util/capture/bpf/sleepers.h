/* A BPF iterator over threads, for what /proc does not tell of one that is asleep. */
#pragma once

#include "util/base/output.h"
#include "util/capture/bpf/maps.h"
#include "util/system/thread_map.h"

/* Appends a struct saved_thread for each of the threads that still exists, in no order. */
MUST_CHECK struct error *sleepers__list(const struct thread_map *threads, struct output *saved);
