/*
 * The files behind a dso, for unwinding, source lines and disassembly. Only a file that is known to
 * be the recorded one is handed out. Each is searched for once, on the first call, belongs to the
 * table and lives as long, or until dso__close_files(). While workers run, hold dso_table__lock().
 */
#pragma once

#include "util/symbol/dso.h"
#include "util/symbol/go/go_table.h"

/* The executable, library, vdso image, module or vmlinux that held the code; or NULL. */
struct elf_file *dso_table__binary(struct dso_table *table, struct dso *dso);
/* The file with its DWARF: the binary itself or a separate debug file; or NULL. */
struct elf_file *dso_table__debug_file(struct dso_table *table, struct dso *dso);

/* NULL unless its binary is a program in Go. */
const struct go_table *dso_table__go_table(struct dso_table *table, struct dso *dso);
/* NULL unless it is a DSO_JIT. */
struct jit *dso__jit(const struct dso *dso);

/* From an offset into the dso to the address that its files' CFI and DWARF use. */
bool dso_table__file_address(struct dso_table *table, struct dso *dso, uint64_t offset,
			     uint64_t *address);
/* Copies the code at an offset, from the binary or a jitdump. Returns how many bytes there were. */
size_t dso_table__read_code(struct dso_table *table, struct dso *dso, uint64_t offset, void *buffer,
			    size_t size);

/*
 * A debug file that another one refers to, such as dwz's common file: by build-id, then at 'path'
 * (may be NULL), both under --symfs. The caller owns it. NULL if none has that build-id.
 */
struct elf_file *dso_table__open_by_build_id(struct dso_table *table, const struct build_id *id,
					     const char *path);

/* A linkage name as symbols are spelled: demangled, unless --no-demangle was given. */
const struct name *dso_table__spell(struct dso_table *table, const char *mangled);
