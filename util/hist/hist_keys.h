/*
 * What --sort and --fields choose: the keys that tell rows apart, the order of the rows, and the
 * columns. A key is a sample's attribute, a trait of a branch, or a metric.
 */
#pragma once

#include "util/hist/tally.h"

enum { HIST_MAX_KEYS = 40 };

enum hist_key_kind {
	HIST_KEY_ATTRIBUTE,
	HIST_KEY_THREAD, /* shown as tid:comm; the value is the tid, then its serial in the low half
			  */
	HIST_KEY_SOURCE, /* an attribute of where a branch came from, ... */
	HIST_KEY_TARGET, /* ... and of where it went */
	HIST_KEY_CYCLES,
	HIST_KEY_MISPREDICT,
	HIST_KEY_IN_TRANSACTION,
	HIST_KEY_ABORT,
	/* Metrics are summed, and do not tell rows apart. */
	HIST_KEY_OVERHEAD,
	HIST_KEY_CHILDREN,
	HIST_KEY_KERNEL_SHARE,
	HIST_KEY_USER_SHARE,
	HIST_KEY_GUEST_KERNEL_SHARE,
	HIST_KEY_GUEST_USER_SHARE,
	HIST_KEY_CPUS,
	HIST_KEY_SAMPLES,
	HIST_KEY_PERIOD,
	HIST_KEY_SECONDS,
};

struct hist_key {
	enum hist_key_kind kind;
	const char *heading;
	const struct attribute *attribute; /* for the first four kinds */
	uint8_t slot; /* where a row keeps its value; not for a metric */
	uint8_t level; /* in a hierarchy */
};

static inline bool hist_key__is_metric(const struct hist_key *key)
{
	return key->kind >= HIST_KEY_OVERHEAD;
}

static inline bool hist_key__is_share(const struct hist_key *key)
{
	return hist_key__is_metric(key) && key->kind < HIST_KEY_CPUS;
}

struct hist_key_list {
	struct hist_key items[HIST_MAX_KEYS];
	uint32_t count;
};

/* Holds no pointer of its own, and may be copied. */
struct hist_keys {
	struct hist_key_list distinct; /* by slot */
	struct hist_key_list order;
	struct hist_key_list columns;
	uint32_t levels;
	bool starts_with_symbol; /* --sort does, so call graphs need not repeat it */
};

#define DEFAULT_MEMORY_SORT                                                                        \
	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,"  \
	"local_p_stage_cyc"

struct hist_keys_request {
	const char *sort; /* as typed; NULL for the recording's default */
	const char
		*default_sort; /* for samples other than tracepoints; NULL means comm,dso,symbol */
	const char *fields; /* as typed, or NULL */
	bool children, branches, accesses, hierarchy;
	bool adds_parent;
	bool show_samples, show_period, show_cpu_modes;
	bool show_cpus; /* if the events allow it */
};

/* Fails on an unknown key, and on one that the recording cannot supply. */
MUST_CHECK struct error *hist_keys__parse(struct hist_keys *keys,
					  const struct hist_keys_request *request,
					  struct session *session);

/* Whether the text of --sort or --fields, which may be NULL, names an attribute. */
bool hist_keys__mention(const char *text, enum attribute_id id);

/* The key for an attribute of the sample itself, or NULL. */
const struct hist_key *hist_keys__find(const struct hist_keys *keys, enum attribute_id id);
/* Whether any key tells apart the addresses of one function. */
bool hist_keys__need_addresses(const struct hist_keys *keys);
/* Whether any key needs symbols. */
bool hist_keys__show_symbols(const struct hist_keys *keys);
/* Has the tally keep apart what these keys tell apart. */
void hist_keys__add_to_tally(const struct hist_keys *keys, struct tally_options *options);
