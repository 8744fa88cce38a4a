/*
 * Gives the stacks of --call-graph unwind the functions that CPython and HotSpot were running. It
 * meets a sample twice, on one thread: on its arrival, when Python's frames must be had at once,
 * and when it is unwound. Those frames travel between the two in a record just ahead of the sample.
 */
#pragma once

#include "util/capture/bpf/python_probe.h"
#include "util/resolve/unwinder.h"
#include "util/runtime/runtime_file.h"

struct runtimes;

/* 'probe' may be NULL, and must outlive the result. 'seed' is the one that it has. */
struct runtimes *runtimes__new(const struct python_probe *probe, uint64_t seed);
void runtimes__delete(struct runtimes *runtimes);

/* On arrival. See runtime_processes.h for the first two. */
void runtimes__map(struct runtimes *runtimes, const struct runtime_file *file,
		   const struct mmap_record *mmap);
void runtimes__begin_life(struct runtimes *runtimes, int32_t pid, int32_t parent, uint64_t time);
/* Call between the side-band records and the samples of each reading of the rings. */
void runtimes__begin_reading(struct runtimes *runtimes);
/* Takes a record with a record__probe_tag(), which must stay where it is for the next sample.
 * Returns its size. */
uint16_t runtimes__receive(struct runtimes *runtimes, const uint8_t *record);
/*
 * Call for every other record of those rings. For a sample that will be unwound, 'attr' is its
 * event's as opened, and what must precede it is appended; otherwise that is NULL.
 */
void runtimes__note_record(struct runtimes *runtimes, const struct record *record,
			   const struct perf_event_attr *attr, struct output *records);

/* The same for the sample of a thread that is still asleep, so that reading it now is exact. */
void runtimes__note_sleeper(struct runtimes *runtimes, const struct record *record,
			    const struct perf_event_attr *attr, struct output *records);

/* How often a runtime had to be caught as it started. */
uint64_t runtimes__starts(const struct runtimes *runtimes);
/* Whether it would like short rounds; and whether it would like each sample without delay. */
bool runtimes__are_in_a_hurry(const struct runtimes *runtimes);
bool runtimes__watch_samples(const struct runtimes *runtimes);

/* When unwinding, in time order. Takes the payload of PRIVATE_PYTHON_FRAMES. */
void runtimes__take_frames(struct runtimes *runtimes, struct cursor payload);
/* Before the walk: asks it for what the process's runtimes need. */
void runtimes__prepare(struct runtimes *runtimes, const struct sample *sample,
		       struct unwound_stack *stack);
/* After it: completes the addresses, and appends the records that name them. */
void runtimes__complete(struct runtimes *runtimes, const struct sample *sample,
			struct unwound_stack *stack, struct output *records);

void runtimes__begin_file(struct runtimes *runtimes);
/* Warnings of the samples that lack their functions since the last call; then NULL. */
struct error *runtimes__next_warning(struct runtimes *runtimes, bool however_few);
/* Call it every second. See python_code_table__forget() for the times. */
void runtimes__tidy(struct runtimes *runtimes, uint64_t passed, uint64_t latest);
