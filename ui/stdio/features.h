/* Which of the features that upstream perf can be built with this program has. */
#pragma once

#include "util/base/output.h"

enum feature_answer { FEATURE_IS_UNKNOWN, FEATURE_IS_OFF, FEATURE_IS_ON };

void build_features__print(struct output *out);
/* By its name or its macro, in any letter case. */
enum feature_answer build_feature__print(const char *name, struct output *out);
