/*
 * Keeps the file systems of containers within reach for a moment after their last process has gone,
 * since the records of that process may not have been read yet. Whatever sees other files than we
 * do, by its mount namespace or its root directory, counts as a container.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each takes up to three descriptors. */
enum { REMEMBERED_CONTAINERS = 16 };

/* A root directory. Each mount namespace has mounts of its own. */
struct view {
	uint64_t mount, device, inode;
};

struct container {
	struct view view;
	int root, mount_namespace;
	int present_root; /* of the namespace, since a runtime moves it late; -1 until needed */
	uint64_t entered_in; /* the round in which that was opened */
	int32_t pid; /* the process that was last seen in it */
	bool is_gone; /* the last sweep did not find that process there */
};

struct containers {
	struct view ours;
	struct container recent[REMEMBERED_CONTAINERS]; /* the last seen first */
	size_t count;
	uint64_t opened; /* counts those that were new */
	uint64_t round; /* counts the readings of the records */
	uint64_t swept_at;
};

void containers__init(struct containers *containers);
void containers__deinit(struct containers *containers);

/* Remembers the container of a process, if it has one. False if the process cannot be seen. */
bool containers__note(struct containers *containers, int32_t pid);
/* Lets go of those that have been empty for a while. Call it after each reading of the records. */
void containers__sweep(struct containers *containers);

/*
 * Steps through the directories that a vanished process may have had as its root, from a position
 * of 0. Gives a descriptor that stays ours, or -1 at the end.
 */
int containers__next_root(struct containers *containers, size_t *position);
