#include "tests/support/unit.h"

#include "util/data/write/encode.h"
#include "util/symbol/demangle.h"
#include "util/symbol/dso_files.h"
#include "util/symbol/embedded.h"
#include "util/symbol/jit/jit_map.h"
#include "util/symbol/jit/jitdump.h"
#include "util/symbol/kernel/kallsyms.h"
#include "util/symbol/kernel/kallsyms_copy.h"
#include "util/symbol/placement.h"
#include "util/symbol/safe_open.h"
#include "util/symbol/symbol_table.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

static const char *name_of(const struct symbol *symbol)
{
	return symbol ? symbol->mangled : "";
}

static void assert_demangles(const char *mangled, const char *expected)
{
	AUTO_FREE char *name = demangle(mangled, true);

	assert_string_equal(name ?: "(not mangled)", expected);
}

TEST(names_are_demangled_with_the_suffixes_that_matter)
{
	assert_demangles("_ZN3app4leafEi", "app::leaf(int)");
	assert_demangles("_ZN3app4leafEi.cold", "app::leaf(int) [clone .cold]");
	assert_demangles("_ZN3app4leafEi.llvm.4711", "app::leaf(int)");
	assert_demangles("_ZdlPv@plt", "operator delete(void*)@plt");
	assert_demangles("_ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE.llvm.9",
			 "core::ptr::drop<T>");
	assert_demangles("_RNvCsfLfy6EI15iL_5crate4work", "crate::work");
	assert_demangles("main", "(not mangled)");
	assert_demangles("_Zbroken", "(not mangled)");
}

/* Each "S" refers to the list before it twice, so the text doubles with every few bytes. */
TEST(a_name_that_would_expand_without_bound_is_left_mangled)
{
	SCRATCH(name);

	output__text(&name, "_Z1f1AIiiE");
	for (int level = 0; level < 35; level++) {
		const char digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[level];

		output__printf(&name, "S_IS%c_S%c_E", digit, digit);
	}
	assert_demangles(output__string(&name), "(not mangled)");
}

TEST(aliases_nesting_and_missing_sizes)
{
	CLEANUP(symbol_table__deinit) struct symbol_table table = {};

	symbol_table__add(&table, 0x300, 0, "label", SYMBOL_LOCAL);
	symbol_table__add(&table, 0x100, 0x80, "weak_and_long", SYMBOL_WEAK);
	symbol_table__add(&table, 0x100, 0x80, "__internal_name", SYMBOL_GLOBAL);
	symbol_table__add(&table, 0x100, 0x80, "outer", SYMBOL_GLOBAL);
	symbol_table__add(&table, 0x100, 0x80, "out", SYMBOL_GLOBAL);
	symbol_table__add(&table, 0x110, 0x10, "inner", SYMBOL_LOCAL);
	symbol_table__add(&table, 0x400, 0x10, "last", SYMBOL_LOCAL);
	symbol_table__seal(&table);
	assert_null(symbol_table__find(&table, 0xff));
	assert_string_equal(name_of(symbol_table__find(&table, 0x170)), "outer");
	assert_string_equal(name_of(symbol_table__find(&table, 0x11f)), "inner");
	assert_ptr_equal(symbol_table__find(&table, 0x100), symbol_table__find(&table, 0x120));
	assert_null(symbol_table__find(&table, 0x180));
	assert_string_equal(name_of(symbol_table__find(&table, 0x3ff)), "label");
	assert_null(symbol_table__find(&table, 0x410));
}

TEST(sorting_is_stable_over_all_64_bits)
{
	CLEANUP(symbol_table__deinit) struct symbol_table table = {};
	uint64_t seed = 1;

	for (uint64_t i = 1; i <= 5000; i++)
		symbol_table__add(&table, random_below(&seed, 40) << random_below(&seed, 58), i, "",
				  SYMBOL_LOCAL);
	symbol_table__seal(&table);
	assert_int_equal(table.symbols.count, 5000);
	for (size_t i = 1; i < table.symbols.count; i++) {
		const struct symbol *left = &table.symbols.items[i - 1], *right = left + 1;

		assert_true(left->start < right->start ||
			    (left->start == right->start && left->end < right->end));
	}
}

/* With aliases, hidden addresses, lines that name no code, and modules at lower addresses. */
static uint64_t write_random_kallsyms(int fd, uint64_t address, uint64_t *seed)
{
	dprintf(fd, "0000000000000000 D percpu\n%" PRIx64 " T _text\n", address);
	for (int line = 0, count = (int)random_below(seed, 60); line < count; line++) {
		address += 8 * random_below(seed, 4);
		dprintf(fd, "%" PRIx64 " %c name_%0*d\n", address, "TtWdrR"[random_below(seed, 6)],
			(int)random_below(seed, 40), line);
	}
	for (int line = 0, count = (int)random_below(seed, 60); line < count; line++)
		dprintf(fd, "%x t in_module\t[module]\n", 0x1000 - line);
	return address;
}

TEST(searching_a_copy_of_kallsyms_equals_parsing_it)
{
	const uint64_t listed = 0xffffffff81000000, recorded = 0xffffffff9a000000;
	const atomic_bool cancelled = false;
	uint64_t seed = 3;

	for (int round = 0; round < 100; round++) {
		AUTO_CLOSE const int fd = memfd_create("kallsyms", MFD_CLOEXEC);
		AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
		const uint64_t span =
			write_random_kallsyms(fd, listed, &seed) - listed + 3 * 4096ULL;
		CLEANUP(kallsyms__deinit) struct kallsyms parsed = {};
		OWNED(kallsyms_copy) copy = kallsyms_copy__open(path, "_text", recorded);

		assert_ok(kallsyms__read(&parsed, path, &cancelled));
		assert_null(kallsyms_copy__open(path, "_tex", recorded));
		symbol_table__shift(&parsed.kernel, recorded - listed);
		for (uint64_t address = recorded - 8; address < recorded + span; address += 4) {
			const struct symbol *expected = symbol_table__find(&parsed.kernel, address);
			const struct symbol *found = kallsyms_copy__find(copy, address);

			assert_string_equal(name_of(found), name_of(expected));
			assert_true(!found || (found->start == expected->start &&
					       found->end == expected->end));
		}
	}
}

TEST(a_range_map_agrees_with_painting_an_array)
{
	enum { SPAN = 300, LONGEST = 40 };
	CLEANUP(range_map__deinit) struct range_map map = {};
	const struct symbol *painted[SPAN + LONGEST] = {};
	uint64_t seed = 2;

	for (int round = 0; round < 500; round++) {
		const uint64_t start = random_below(&seed, SPAN),
			       size = random_below(&seed, LONGEST);
		const struct symbol *symbol = range_map__add(&map, start, size, "", 0);

		for (uint64_t at = start; at < start + size; at++)
			painted[at] = symbol;
		for (uint64_t at = 0; at < ARRAY_SIZE(painted); at++)
			assert_ptr_equal(range_map__find(&map, at), painted[at]);
	}
}

TEST(a_jit_map_waits_for_the_end_of_a_line_and_counts_bad_ones)
{
	static const char text[] = "10 10 whole\nnonsense\n10000000000000000 1 huge\n20 10 hal";
	CLEANUP(range_map__deinit) struct range_map map = {};
	uint64_t bad_lines = 0;

	assert_int_equal(jit_map__parse(&map, cursor__over(text, strlen(text)), false, &bad_lines),
			 strlen(text) - strlen("20 10 hal"));
	assert_int_equal(bad_lines, 2);
	assert_int_equal(map.all.count, 1);
}

static void dump_record(struct output *dump, uint32_t type, uint64_t time, uint64_t address,
			uint64_t index, const char *name)
{
	enum { CODE_SIZE = 16 };

	encode_u32(dump, type);
	encode_u32(dump, name ? 56 + strlen(name) + 1 + CODE_SIZE : 64);
	encode_u64(dump, time);
	output__repeat(dump, 0, name ? 16 : 24);
	encode_u64(dump, address);
	encode_u64(dump, CODE_SIZE);
	encode_u64(dump, index);
	if (name) {
		output__bytes(dump, name, strlen(name) + 1);
		output__repeat(dump, name[0], CODE_SIZE);
	}
}

TEST(a_jitdump_follows_moves_and_remembers_replaced_code)
{
	SCRATCH(bytes);
	CLEANUP(range_map__deinit) struct range_map map = {};
	CLEANUP(jit_history__deinit) struct jit_history history = {};
	CLEANUP(jitdump__deinit) struct jitdump dump = {};
	AUTO_CLOSE const int fd = memfd_create("dump", MFD_CLOEXEC);

	output__bytes(&bytes, (uint32_t[10]){ 0x4a695444, 1, 40 }, 40);
	dump_record(&bytes, 0, 100, 0x1000, 1, "old");
	dump_record(&bytes, 1, 200, 0x2000, 1, NULL);
	dump_record(&bytes, 0, 300, 0x1008, 2, "new");
	output__bytes(&bytes, (uint32_t[4]){ 0, 3 }, 16);
	assert_int_equal(write(fd, bytes.data, bytes.length), bytes.length);
	assert_fails(jitdump__read(&dump, fd, &map, &history), "damaged at offset 256");

	const struct symbol *moved = range_map__find(&map, 0x200f);
	const uint64_t early = jit_history__offset(&history, 0x100a, 150);

	assert_string_equal(name_of(moved), "old");
	assert_int_equal(bytes.data[jitdump__parts(&dump, moved).code + 15], 'o');
	assert_string_equal(name_of(shadow__original(&map, early)), "old");
	assert_int_equal(jit_history__offset(&history, 0x100a, 300), 0x100a);
	assert_string_equal(name_of(range_map__find(&map, 0x100a)), "new");
}

TEST(embedded_symbols_survive_up_to_any_cut)
{
	const struct symbol outer = { 0x10, 0x90, "outer" };
	const struct embedded_dso dso = { .key.file.inode = 5, .path = "/app", .reason = "why" };
	SCRATCH(section);

	embedded_dso__write(&dso, (const struct symbol *[]){ &outer }, 1, &section);

	const size_t first_end = section.length;

	embedded_dso__write(&(struct embedded_dso){ .path = "", .reason = "" }, NULL, 0, &section);
	for (size_t size = first_end + 1; size < section.length; size++) {
		struct cursor cut = cursor__over(section.data, size);
		struct embedded_dso read;

		assert_ok(embedded_section__begin(&cut));
		assert_true(embedded_section__next(&cut, &read));
		assert_string_equal(read.path, "/app");
		assert_false(embedded_section__next(&cut, &read));
	}
}

TEST(the_embedded_symbols_of_several_recordings_add_up_in_any_order)
{
	const struct symbol symbols[] = { { 0x10, 0x90, "outer" }, { 0x20, 0x30, "inner" } };
	const struct intern_key key = { "key", 3 };

	for (size_t first = 0; first < 2; first++) {
		CLEANUP(embedded_index__deinit) struct embedded_index index = {};

		for (size_t turn = first; turn < first + 4; turn++) {
			struct embedded_dso dso = { .path = "/app", .reason = "" };
			SCRATCH(section);

			embedded_dso__write(&dso, (const struct symbol *[]){ &symbols[turn % 2] },
					    1, &section);

			struct cursor bytes = cursor__over(section.data, section.length);

			assert_ok(embedded_section__begin(&bytes));
			assert_true(embedded_section__next(&bytes, &dso));
			embedded_index__add(&index, key, &dso);
			embedded_index__load_all(&index);
		}

		const struct range_map *map = &embedded_index__find(&index, key)->symbols;

		assert_int_equal(map->all.count, 2);
		assert_string_equal(name_of(range_map__find(map, 0x2f)), "inner");
		assert_string_equal(name_of(range_map__find(map, 0x30)), "outer");
	}
}

TEST(modules_have_upstreams_short_names)
{
	static const char *const cases[][2] = { { "/lib/modules/6.1/snd-hda.ko.xz", "[snd_hda]" },
						{ "/lib/modules/4.1.ko/ext4.ko", "[ext4]" },
						{ "[scsi_mod]", "[scsi_mod]" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *name = module_short_name(cases[i][0]);

		assert_string_equal(name, cases[i][1]);
	}
}

TEST(links_and_dots_stay_inside_a_root)
{
	char root_path[] = "/tmp/perf-ng-root.XXXXXX", outside[] = "/tmp/perf-ng-outside.XXXXXX";
	AUTO_CLOSE const int outside_fd = mkstemp(outside);
	AUTO_CLOSE const int root = open(mkdtemp(root_path), O_PATH | O_CLOEXEC);
	AUTO_FREE char *upwards = xasprintf("../..%s", outside);
	AUTO_CLOSE const int file = openat(root, "file", O_CREAT | O_WRONLY | O_CLOEXEC, 0600);

	assert_true(outside_fd >= 0 && file >= 0);
	assert_int_equal(symlinkat(outside, root, "out") | symlinkat("/file", root, "in"), 0);

	AUTO_CLOSE const int inside = open_in_root(root, "/in", true);

	assert_true(inside >= 0);
	assert_int_equal(open_in_root(root, "/in", false), -1);
	assert_int_equal(open_in_root(root, "/out", true), -1);
	assert_int_equal(open_in_root(root, upwards, true), -1);
	assert_int_equal(unlinkat(root, "file", 0) | unlinkat(root, "in", 0) |
				 unlinkat(root, "out", 0) | rmdir(root_path) | unlink(outside),
			 0);
}

TEST(a_binary_that_shrinks_while_open_reads_as_empty)
{
	AUTO_CLOSE const int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	const int copy = memfd_create("binary", MFD_CLOEXEC);
	OWNED(elf_file) file = NULL;

	assert_true(sendfile(copy, self, NULL, INT32_MAX) > 0);
	assert_ok(elf_file__from_fd(copy, "copy", &file));
	assert_non_null(elf_file__section(file, ".text", NULL));
	assert_int_equal(ftruncate(copy, 100), 0);

	const struct cursor text = elf_file__section_bytes(file, ".text", NULL);

	assert_int_equal(cursor__left(&text), 0);
}

static const char *live_name(struct dso_table *table, struct dso *dso, uint64_t address)
{
	return name_of(dso_table__symbol(table, dso, dso_table__version(table, dso, address, 0)));
}

TEST(a_live_map_is_reread_and_earlier_samples_keep_their_names)
{
	const struct symbol_options options = { .live = true };
	const struct recording recording = {};
	const struct log log = {};
	CLEANUP(names__deinit) struct names names = {};
	OWNED(dso_table) table = NULL;
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", getpid());
	AUTO_CLOSE const int map = open(path, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0600);
	const struct mmap_record mmap = { .pid = getpid(),
					  .path = "//anon",
					  .protection = PROT_EXEC };

	assert_ok(dso_table__new(&options, &recording, &names, &log, &table));
	dprintf(map, "1000 10 old\n");

	struct dso *dso = dso_table__place(table, &mmap).dso;
	const uint64_t early = dso_table__version(table, dso, 0x1004, 0);

	assert_string_equal(live_name(table, dso, 0x2000), "");
	dprintf(map, "1000 10 new\n2000 10 added\n");
	usleep(60 * 1000);
	assert_string_equal(live_name(table, dso, 0x2000), "added");
	unlink(path);
	assert_string_equal(live_name(table, dso, 0x1004), "new");
	assert_string_equal(name_of(dso_table__symbol(table, dso, early)), "old");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_demangled_with_the_suffixes_that_matter),
		cmocka_unit_test(a_name_that_would_expand_without_bound_is_left_mangled),
		cmocka_unit_test(aliases_nesting_and_missing_sizes),
		cmocka_unit_test(sorting_is_stable_over_all_64_bits),
		cmocka_unit_test(searching_a_copy_of_kallsyms_equals_parsing_it),
		cmocka_unit_test(a_range_map_agrees_with_painting_an_array),
		cmocka_unit_test(a_jit_map_waits_for_the_end_of_a_line_and_counts_bad_ones),
		cmocka_unit_test(a_jitdump_follows_moves_and_remembers_replaced_code),
		cmocka_unit_test(embedded_symbols_survive_up_to_any_cut),
		cmocka_unit_test(the_embedded_symbols_of_several_recordings_add_up_in_any_order),
		cmocka_unit_test(modules_have_upstreams_short_names),
		cmocka_unit_test(links_and_dots_stay_inside_a_root),
		cmocka_unit_test(a_binary_that_shrinks_while_open_reads_as_empty),
		cmocka_unit_test(a_live_map_is_reread_and_earlier_samples_keep_their_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
