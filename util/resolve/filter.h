/* Chooses samples by their attributes and their time. Every reading command shares it. */
#pragma once

#include "util/resolve/attribute.h"
#include "util/system/cpu_map.h"

/* As typed on the command line. Zeroed options let everything through. */
struct filter_options {
	struct text_list comms, dsos, symbols; /* an item of any list may be file://PATH */
	struct text_list users, cgroups, containers, states;
	struct u32_vector pids, tids;
	const char *cpus;
	const char *time; /* the session parses it, since it chooses the files */
};

void filter_options__deinit(struct filter_options *options);

struct filter;

/* Fails on a malformed list, or if the recording lacks what is asked about. */
MUST_CHECK struct error *filter__new(const struct filter_options *options, struct session *session,
				     struct filter **made);
void filter__delete(struct filter *filter);
DEFINE_OWNED(filter)

/* A worker needs a copy, set to its resolver. Absorbing takes what that has matched, and frees it.
 */
struct filter *filter__copy(const struct filter *filter);
void filter__set_resolver(struct filter *filter, struct resolver *resolver);
void filter__absorb(struct filter *filter, struct filter *copy);

/*
 * Upstream's report drops the samples that fail the first test (--time and --cpu) before it counts
 * anything, while those that fail the second still count towards its totals.
 */
bool filter__in_range(struct filter *filter, uint64_t time, uint32_t cpu);
/* False if all is in range. */
bool filter__has_ranges(const struct filter *filter);
/* Needs only the lasting members of the sample. */
bool filter__matches(struct filter *filter, const struct resolved_sample *sample);

static inline bool filter__accepts(struct filter *filter, const struct resolved_sample *sample)
{
	return filter__in_range(filter, sample->time, sample->cpu) &&
	       filter__matches(filter, sample);
}

/* Call once ids of names or frames have come to stand for others. */
void filter__forget_verdicts(struct filter *filter);

/* Whether filter__matches() looks at anything, or at one attribute. */
bool filter__has_conditions(const struct filter *filter);
bool filter__looks_at_stacks(const struct filter *filter);
bool filter__uses(const struct filter *filter, enum attribute_id id);

/* At the end: speaks also for the names and CPUs of another filter, made of the same options. */
void filter__take_matches(struct filter *filter, struct filter *other);

/* Call at the end: warns of each listed name, id, CPU or time that no sample had. */
void filter__warn_unmatched(const struct filter *filter);

/* The same for a list such as "0-3,8" of CPUs or priorities. True if no item was seen. */
bool number_list__warn_unmatched(const char *list, const struct cpu_map *seen, const char *what,
				 const struct log *log);
