/*
 * Opens files that another user controls. Only a regular file is ever opened for reading, so a FIFO
 * or a device can neither block nor act. Each gives a descriptor, or -1 and errno.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Stands for this process's own root directory. */
enum { OWN_ROOT = -1 };

/* From an O_PATH descriptor, which stays the caller's. */
int reopen_regular(int handle);
/* As a process with that root would see 'path': neither ".." nor a symbolic link leads out. */
int open_in_root(int root, const char *path, bool follow_last_link);
/* The same for a directory, as an O_PATH descriptor. 'root' is not OWN_ROOT. */
int directory_in_root(int root, const char *path);
/* A process's root directory, as an O_PATH descriptor. */
int process__open_root(int32_t pid);
