/* Takes its input for a program or a DWARF package, and reads all that we parse of it ourselves. */
#include "tests/fuzz/target.h"
#include "util/probe/markers.h"
#include "util/runtime/runtime_file.h"
#include "util/symbol/dwarf/dwarf_package.h"
#include "util/symbol/go/go_module.h"
#include "util/unwind/cfi_section.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("binary", MFD_CLOEXEC);

	if (write(fd, data, size) < 0)
		abort();

	struct dwarf_package *package = dwarf_package__open(dup(fd), "package");
	OWNED(elf_file) file = elf_file__if_valid(fd, "binary");
	CLEANUP(cfi_section__deinit) struct cfi_section frames = {};

	/* Its id is somewhere in a package. */
	for (size_t at = 0; package && at + sizeof(uint64_t) <= size; at += sizeof(uint32_t))
		close_descriptor(&(int){ dwarf_package__extract(package, load_u64(data + at)) });
	dwarf_package__delete(package);
	if (file) {
		free(runtime_file__recognise(file));
		go_table__delete(go_module__open_table(file));
		cfi_section__init_from_file(&frames, file);

		const struct program program = { "binary", file };
		AUTO_VECTOR struct markers markers = {};

		program__find_markers(&program, "*", "*", &markers);
	}
	return 0;
}
