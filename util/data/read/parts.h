/*
 * A recording that upstream made with --threads or --kcore: a directory whose file 'data' has the
 * header, and whose files data.0, data.1, ... have the records of one ring each.
 */
#pragma once

#include "util/data/read/reader.h"

bool path__has_parts(const char *path);

/* Merges them by time into one temporary file, which is gone once *fd is closed. */
MUST_CHECK struct error *parts__join(const struct reader_options *options, int *fd);
