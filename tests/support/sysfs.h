/* Made-up sysfs trees, for machines that the tests do not run on. */
#pragma once

/*
 * Makes a temporary tree from lines of "path content", and points SYSFS_PATH at it. A path that
 * does not start with '/' is below the directory of PMUs.
 */
void sysfs__make(const char *description);
/* Removes that tree; fits a cmocka teardown. */
int sysfs__remove(void **state);
