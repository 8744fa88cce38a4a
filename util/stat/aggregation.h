/* The units that counts are summed over and shown by: everything, or each CPU, core or thread. */
#pragma once

#include "util/event/evsel.h"
#include "util/stat/topology.h"

enum aggregation_mode {
	AGGREGATE_ALL,
	AGGREGATE_CPU,
	AGGREGATE_CORE,
	AGGREGATE_CACHE,
	AGGREGATE_CLUSTER,
	AGGREGATE_DIE,
	AGGREGATE_SOCKET,
	AGGREGATE_NODE,
	AGGREGATE_THREAD,
	AGGREGATE_USER,
};

/* As a recording of counts has it. Of a number that means no mode of CPUs, AGGREGATE_ALL. */
uint64_t aggregation_mode__number(enum aggregation_mode mode);
enum aggregation_mode aggregation_mode__from_number(uint64_t number);

struct aggregation_unit {
	char *label; /* "S0-D0-C1", also for a CPU of that core; a comm; a user's name; or "" */
	int id; /* of a CPU, a thread or a user */
};

struct aggregation {
	enum aggregation_mode mode;
	VECTOR(struct aggregation_unit) units;
	struct id_map unit_by_id; /* by CPU, tid or uid */
	struct id_map uid_by_tid; /* as it was when the thread's events were opened */
};

/* Threads are added as they are met. */
void aggregation__init(struct aggregation *aggregation, enum aggregation_mode mode,
		       const struct cpu_map *cpus, const struct topology *topology);
/* For AGGREGATE_USER, right after that. */
void aggregation__add_users(struct aggregation *aggregation, const struct u32_vector *uids);
void aggregation__deinit(struct aggregation *aggregation);

/* The index of the unit that a descriptor counts for, or ID_NONE. */
uint32_t aggregation__unit_of(struct aggregation *aggregation,
			      const struct event_descriptor *descriptor);
/* The same where units are no sets of CPUs. Without 'comm', a new thread is named by /proc. */
uint32_t aggregation__unit_of_thread(struct aggregation *aggregation, pid_t tid, const char *comm);
uint32_t aggregation__unit_of_user(const struct aggregation *aggregation, uid_t uid);
