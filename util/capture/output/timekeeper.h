/*
 * Ties the samples' clock to the wall clock. The two drift apart, and the wall clock may be set or
 * the machine suspended, so a point is added whenever the last is off by some milliseconds.
 */
#pragma once

#include "util/capture/plan/plan.h"
#include "util/data/wall_clock.h"

struct timekeeper {
	const struct capture_plan *plan;
	struct wall_clock clock; /* without points if the kernel does not tell its time */
	struct clock_point latest; /* as read, ... */
	uint64_t read_at; /* ... by clock__now() */
	struct u64_vector switchings; /* the times at which the events went on, and off, in turn */
};

void timekeeper__init(struct timekeeper *keeper, const struct capture_plan *plan);
void timekeeper__deinit(struct timekeeper *keeper);

/* Call it every second. True if it has added a point. */
bool timekeeper__check(struct timekeeper *keeper);
/* Leaves one point, for what follows. */
void timekeeper__restart(struct timekeeper *keeper);

/* On the samples' clock. */
uint64_t timekeeper__now(const struct timekeeper *keeper);

void timekeeper__note_enabled(struct timekeeper *keeper, bool enabled);
/* Appends PRIVATE_ENABLED records for the time since the last call, but not before 'since'. */
void timekeeper__take_spans(struct timekeeper *keeper, uint64_t since, struct output *records);
