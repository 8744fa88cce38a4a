/*
 * Counts for some users exactly, however short their processes: the events are on every CPU, and a
 * BPF program keeps what they count while a thread of those users runs. Needs Linux 5.10.
 */
#pragma once

#include "util/base/log.h"
#include "util/stat/aggregation.h"
#include "util/stat/counts.h"

struct user_counter;

struct user_reading {
	uint32_t event;
	pid_t tid; /* -1 unless threads are told apart */
	uid_t uid; /* 0 unless users are */
	char comm[16];
	struct reading reading;
};

DEFINE_VECTOR(user_reading_vector, struct user_reading);

/* Fails where this way of counting is not to be had. The list is not open yet. */
MUST_CHECK struct error *user_counter__new(const struct evlist *evlist,
					   const struct u32_vector *uids,
					   enum aggregation_mode mode, const struct log *log,
					   struct user_counter **made);
void user_counter__delete(struct user_counter *counter);
DEFINE_OWNED(user_counter)

/* Once the events are open on the CPUs, and before they are enabled. */
MUST_CHECK struct error *user_counter__start(struct user_counter *counter);
/* Appends what has been counted since the last call. */
MUST_CHECK struct error *user_counter__read(struct user_counter *counter,
					    struct user_reading_vector *readings);
