/* What a mapping record stands for, judged by the record alone, and what upstream calls it. */
#pragma once

#include "util/symbol/dso.h"

#define KERNEL_DSO_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"

enum dso_kind mmap_record__kind(const struct mmap_record *mmap);
bool mmap_record__is_anonymous(const struct mmap_record *mmap);
/* Whether this is the mapping by which a JIT announces its jitdump file. */
bool mmap_record__is_jitdump(const struct mmap_record *mmap);
/* The range and bias of a mapping of that kind; the dso is left NULL. */
struct dso_placement mmap_record__place(const struct mmap_record *mmap, enum dso_kind kind);

/* "[snd_hda]" for "/lib/modules/6.1/snd-hda.ko.xz"; to be freed. */
char *module_short_name(const char *path);
