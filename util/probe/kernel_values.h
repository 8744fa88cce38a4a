/* The parameters of a kernel function, from the kernel's BTF. */
#pragma once

#include "util/probe/values.h"

MUST_CHECK struct error *kernel_values__print(const char *function,
					      const struct probe_definition *definition,
					      struct output *out);
