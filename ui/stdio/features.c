#include "ui/stdio/features.h"

#include <strings.h>

/* No build lacks any of those that are on. */
static const struct build_feature {
	const char *name, *macro;
	bool is_on;
} features[] = {
	{ "aio", "HAVE_AIO_SUPPORT", true },
	{ "bpf", "HAVE_LIBBPF_SUPPORT", true },
	{ "bpf_skeletons", "HAVE_BPF_SKEL", true },
	{ "debuginfod", "HAVE_DEBUGINFOD_SUPPORT", true },
	{ "dwarf", "HAVE_DWARF_SUPPORT", true },
	{ "dwarf_getlocations", "HAVE_DWARF_GETLOCATIONS_SUPPORT", true },
	{ "dwarf-unwind", "HAVE_DWARF_UNWIND_SUPPORT", true },
	{ "auxtrace", "HAVE_AUXTRACE_SUPPORT", false },
	{ "libaudit", "HAVE_LIBAUDIT_SUPPORT", false },
	{ "libbfd", "HAVE_LIBBFD_SUPPORT", false },
	{ "libcapstone", "HAVE_LIBCAPSTONE_SUPPORT", true },
	{ "libcrypto", "HAVE_LIBCRYPTO_SUPPORT", false },
	{ "libdw-dwarf-unwind", "HAVE_DWARF_SUPPORT", true },
	{ "libelf", "HAVE_LIBELF_SUPPORT", true },
	{ "libnuma", "HAVE_LIBNUMA_SUPPORT", false },
	{ "libopencsd", "HAVE_CSTRACE_SUPPORT", false },
	{ "libperl", "HAVE_LIBPERL_SUPPORT", false },
	{ "libpfm4", "HAVE_LIBPFM", true },
	{ "libpython", "HAVE_LIBPYTHON_SUPPORT", false },
	{ "libslang", "HAVE_SLANG_SUPPORT", false },
	{ "libtraceevent", "HAVE_LIBTRACEEVENT", true },
	{ "libunwind", "HAVE_LIBUNWIND_SUPPORT", false },
	{ "lzma", "HAVE_LZMA_SUPPORT", true },
	{ "numa_num_possible_cpus", "HAVE_LIBNUMA_SUPPORT", false },
	{ "syscall_table", "HAVE_SYSCALL_TABLE_SUPPORT", true },
	{ "zlib", "HAVE_ZLIB_SUPPORT", true },
	{ "zstd", "HAVE_ZSTD_SUPPORT", true },
};

static void print_feature(const struct build_feature *feature, struct output *out)
{
	output__printf(out, "%22s: [ %-3s ]  # %s\n", feature->name, feature->is_on ? "on" : "OFF",
		       feature->macro);
}

void build_features__print(struct output *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		print_feature(&features[i], out);
}

enum feature_answer build_feature__print(const char *name, struct output *out)
{
	for (const struct build_feature *feature = features;
	     feature < features + ARRAY_SIZE(features); feature++) {
		if (strcasecmp(name, feature->name) != 0 && strcasecmp(name, feature->macro) != 0)
			continue;
		print_feature(feature, out);
		return feature->is_on ? FEATURE_IS_ON : FEATURE_IS_OFF;
	}
	return FEATURE_IS_UNKNOWN;
}
