/* Finds the places that a probe's definition stands for, and makes a named probe for each. */
#pragma once

#include "util/base/log.h"
#include "util/probe/definition.h"
#include "util/probe/named_probes.h"
#include "util/probe/program.h"

struct placement_options {
	const struct program *program; /* NULL for the kernel */
	bool no_inlines;
	const struct log *log;
};

/* Places of one function get the same name, and so are one event. */
MUST_CHECK struct error *probe_definition__place(const struct probe_definition *definition,
						 const struct placement_options *options,
						 struct named_probes *probes);
