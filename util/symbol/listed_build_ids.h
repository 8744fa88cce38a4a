/* A recording's build-id section, searchable by path. It keeps up as a pipe adds to it. */
#pragma once

#include "util/base/intern.h"
#include "util/symbol/dso.h"

/* A zeroed one is empty. */
struct listed_build_ids {
	struct intern_table names;
	struct u32_vector index_by_name; /* ID_NONE where a name has several ids */
	size_t taken;
};

void listed_build_ids__deinit(struct listed_build_ids *listed);

/* A module is found by its short name, and the kernel by KERNEL_DSO_NAME. NULL if in doubt. */
const struct recorded_build_id *listed_build_ids__find(struct listed_build_ids *listed,
						       const struct recording *recording,
						       const char *name);
/* Until the recording lists more, finding then changes nothing. */
void listed_build_ids__update(struct listed_build_ids *listed, const struct recording *recording);

struct dso;

/* Appends its entry for the section, which has the type 0, or a RECORD_BUILD_ID. */
void dso__append_build_id(uint32_t type, const struct dso *dso, struct output *section);
