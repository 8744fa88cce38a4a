/* Names the BPF programs that were loaded before a recording began. */
#pragma once

#include "util/capture/output/synthesis.h"

/* A ksymbol record for each function of the programs that are loaded now, if we may see them. */
void synthesis__bpf_programs(struct synthesis *synthesis);
