/* The release, and the upstream release whose flags and formats it follows. */
#pragma once

#define PERF_NG_VERSION "0.3.0"
#define PERF_COMPATIBLE_VERSION "6.12"

/* What "perf version" prints and recordings carry. Tools parse the numbers before the dash. */
#define PERF_VERSION_STRING PERF_COMPATIBLE_VERSION ".0-perf-ng-" PERF_NG_VERSION
