/* The table of mounted file systems. */
#pragma once

/*
 * Where the first file system of a type is mounted, to be freed; NULL if there is none. 'option'
 * is a mount option that it must have, or NULL. 'table' is a path, or NULL for /proc/self/mounts.
 */
char *mounts__find(const char *table, const char *type, const char *option);
