/* Writes a .tar.bz2 of binaries, which is what scripts expect of "perf archive". */
#pragma once

#include "util/base/output.h"
#include "util/symbol/elf/elf_file.h"

struct tarball;

struct tarball *tarball__new(struct output *out);
void tarball__delete(struct tarball *tarball);
DEFINE_OWNED(tarball)

/* Names and targets are shorter than 100 bytes. */
void tarball__add_link(struct tarball *tarball, const char *name, const char *target);
MUST_CHECK struct error *tarball__add(struct tarball *tarball, const char *name,
				      const struct elf_file *file);
void tarball__finish(struct tarball *tarball);
