/* The probes that have names in tracefs, and that stay there until they are removed. */
#pragma once

#include "util/base/text.h"

struct named_probe {
	char kind; /* 'p', or 'r' for a return probe */
	char *group, *event;
	char *place; /* "PATH:0xOFFSET", or a kernel function */
	char *arguments; /* each after a space */
	char *description; /* of the place, for people; NULL in those that were read */
};

DEFINE_VECTOR(named_probes, struct named_probe);

void named_probes__deinit(struct named_probes *probes);
/* Appends those that exist. */
MUST_CHECK struct error *named_probes__read(struct named_probes *probes);
/* What the kernel is told, to be freed. */
char *named_probe__definition(const struct named_probe *probe);
/* Its function and file, to be freed. */
char *named_probe__describe(const struct named_probe *probe);
/* Whether it matches "[GROUP:]EVENT", which may hold shell patterns. */
bool named_probe__matches(const struct named_probe *probe, const char *pattern);

MUST_CHECK struct error *named_probe__add(const struct named_probe *probe);
MUST_CHECK struct error *named_probe__remove(const struct named_probe *probe);
