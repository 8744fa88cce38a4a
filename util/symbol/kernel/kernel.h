/* The symbols of the recorded kernel and its modules, moved to where they lay while recording. */
#pragma once

#include "util/symbol/dso_private.h"

/* Makes that of a boot. Fails if -k or --kallsyms names a file that cannot be used. */
MUST_CHECK struct error *kernel__new(struct dso_table *table, struct recorded_boot *boot);
void kernel__delete(struct kernel *kernel);

/* Takes note of the kernel's own mapping, which tells where it was loaded. */
void kernel__see_mapping(struct kernel *kernel, const struct mmap_record *mmap);
void kernel__prefetch(struct kernel *kernel);

/* Fills in the symbols of the kernel or of a module, or else the reason. */
void kernel__load(struct kernel *kernel, struct dso_entry *entry);
/* Finds the vmlinux with the kernel's build-id and sets the entry's relocation; or gives NULL. */
struct elf_file *kernel__open_vmlinux(struct kernel *kernel, struct dso_entry *entry);
/* Copies the running kernel's symbols to the cache, if they had to be read from /proc. */
MUST_CHECK struct error *kernel__cache_symbols(struct kernel *kernel);
