/* Which files a command or a process runs code from. */
#pragma once

#include "util/base/id_map.h"
#include "util/probe/program.h"

/* Both give a path to be freed, or NULL. The second looks where the loader would for 'user', if
 * that is set. */
char *find_command(const char *name);
char *find_library(const char *name, const struct program *user);

struct program_file {
	char *path;
	bool is_library;
	uint64_t start, offset; /* of its code in a process, if it was found in one */
};

/* Each file is in it once. A zeroed list is empty. */
struct program_files {
	VECTOR(struct program_file) files;
	struct id_map inodes;
};

void program_files__deinit(struct program_files *files);
/* The program, or a script's interpreter, and the libraries that it is linked with. */
void program_files__add_command(struct program_files *files, const char *name);
void program_files__add_process(struct program_files *files, pid_t pid);
