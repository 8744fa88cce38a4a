/*
 * Copies of sample records that wait for a later record to complete them: an off-CPU sample for its
 * switch-in, or a kernel callchain for its deferred user half. A zeroed set is empty.
 */
#pragma once

#include "util/base/names.h"
#include "util/data/wait.h"

/* What an off-CPU sample stands for. */
struct wait {
	struct private_wait fixed;
	const struct name *texts[WAIT_TEXTS]; /* or NULL */
	bool is_estimate; /* its stack is that of another wait */
};

struct held_sample {
	struct held_sample *next;
	uint64_t key;
	struct record record; /* leads to 'bytes'; without any for a wait that was not sampled */
	struct wait wait; /* for the holder to fill in: that, ... */
	struct u64_vector callchain; /* ... or its completed callchain */
	uint8_t bytes[];
};

struct held_list {
	struct held_sample *first, *last;
};

struct held_samples {
	VECTOR(struct held_list) lists; /* one for each key that has samples */
	struct id_map list_by_key;
	size_t count;
};

void held_samples__deinit(struct held_samples *held);

void held_samples__add(struct held_samples *held, uint64_t key, const struct record *record);
/* Takes out the samples of a key, oldest first; the list may be empty. */
struct held_list held_samples__take(struct held_samples *held, uint64_t key);
struct held_list held_samples__take_all(struct held_samples *held);

void held_list__deinit(struct held_list *list);
void held_list__append(struct held_list *list, struct held_list more);
/* NULL if the list is empty. */
struct held_sample *held_list__pop(struct held_list *list);
struct held_sample *held_sample__new(const struct record *record);
void held_sample__delete(struct held_sample *sample);
