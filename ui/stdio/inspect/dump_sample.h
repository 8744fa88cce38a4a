/* The fields of a sample record, as the dump shows them. */
#pragma once

#include "util/data/record.h"

/* All that follows "PERF_RECORD_SAMPLE". 'sample' was decoded from 'record'. */
void dump_sample(const struct recording *recording, const struct record *record,
		 const struct sample *sample, struct output *out);
