/*
 * Turns what was seen of waits into PRIVATE_WAIT records: finds their states, and names their
 * locks, files, peers and wakers while the processes are known. It takes them in time order.
 */
#pragma once

#include "util/capture/tasks/task_filter.h"

struct wait_writer *wait_writer__new(struct task_filter *filter);
void wait_writer__delete(struct wait_writer *writer);

/* Wraps a record of wait_records.h as PRIVATE_PROBED, for its way through the ordering. */
void probed_record__append(struct output *out, const void *probed, size_t size);

/* Takes the payload of such a record, whose thread is selected. */
void wait_writer__add(struct wait_writer *writer, struct cursor payload);

/* No wait or run is counted from before this time. */
void wait_writer__begin_at(struct wait_writer *writer, uint64_t time);
