#include "util/runtime/python/interpreter.h"

#include "util/base/id_map.h"
#include "util/base/text.h"
#include "util/unwind/cfi_section.h"

enum { FIRST_WITH_OFFSETS = 13, LONGEST_EVALUATOR = 1 << 20, LEAST_JUMPS_TO_A_PART = 16 };

/*
 * From 3.13 on, _PyRuntime starts with a _Py_DebugOffsets, and these are the numbers of its words
 * that hold the offsets. tests/live/python.bats compares all with the headers.
 */
static const struct python_layout layouts[] = {
	{ 9, 32, 0, 8, 8, 176, 24, 0, 24, 32, 104, 0, 104, 112, 120, 40, 48, 48 },
	{ 10, 32, 0, 8, 8, 176, 24, 0, 24, 32, 96, 0, 104, 112, 120, 40, 48, 48 },
	{ 11, 40, 0, 16, 8, 152, 56, 8, 48, 32, 56, 68, 112, 128, 136, 72, 184, 48 },
	{ 12, 40, 0, 72, 8, 136, 56, 0, 8, 0, 56, 70, 112, 128, 136, 68, 192, 40 },
	{ 13, 5, 8, 9, 21, 24, 23, 0, 29, 30, 31, 33, 35, 37, 38, 39, 43, 70 },
	{ 14, 5, 8, 9, 24, 27, 26, 0, 32, 33, 34, 36, 40, 42, 43, 44, 48, 80 },
};

/* Py_Version is new in 3.11. Before that, each version exports what the last did not. */
static uint16_t minor_version(const struct elf_file *file, const struct elf_exports *exports)
{
	const Elf64_Sym *symbol = elf_exports__find(exports, "Py_Version");
	uint32_t version = 0;

	if (symbol && elf_file__read_at(file, symbol->st_value, &version, sizeof(version)))
		return version >> 16 & 0xff;
	if (elf_exports__find(exports, "Py_NewRef"))
		return 10;
	return elf_exports__find(exports, "PyCMethod_New") ? 9 : 0;
}

static bool read_debug_offsets(struct python_interpreter *interpreter, const struct elf_file *file)
{
	enum { COOKIE, IS_FREE_THREADED = 2, WORDS = 96 };
	struct python_layout *layout = &interpreter->process.layout;
	uint16_t fields[sizeof(*layout) / sizeof(uint16_t)];
	uint64_t words[WORDS];

	if (!elf_file__read_at(file, interpreter->process.runtime, words, sizeof(words)) ||
	    memcmp(&words[COOKIE], "xdebugpy", sizeof(words[0])) != 0)
		return false;
	interpreter->is_free_threaded = words[IS_FREE_THREADED];
	memcpy(fields, layout, sizeof(fields));
	for (size_t i = 1; i < ARRAY_SIZE(fields); i++)
		fields[i] = fields[i] ? words[fields[i]] : 0;
	memcpy(layout, fields, sizeof(fields));
	return !interpreter->is_free_threaded;
}

static bool is_alone(const struct elf_exports *exports)
{
	size_t functions = 0, own = 0;

	vector__for_each (symbol, &exports->symbols) {
		const char *name = elf_exports__name(exports, symbol);

		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
			continue;
		functions++;
		own += text__after(name, "Py") || text__after(name, "_Py");
	}
	return own * 4 >= functions * 3;
}

/*
 * On x86-64, a build with a profile moves the evaluator's rare paths far away, where they have no
 * exported name. They are where its conditional jumps lead.
 */
static void find_cold_parts(struct python_interpreter *interpreter, const struct elf_file *file)
{
	enum { JUMP_SIZE = 6 };
	const struct address_range hot = interpreter->evaluator[0];
	AUTO_FREE uint8_t *code = elf_file__copy(file, hot.start, hot.size);
	CLEANUP(cfi_section__deinit) struct cfi_section functions;
	CLEANUP(id_map__deinit) struct id_map jumps_by_start = {};
	struct cfi_entry entry;
	size_t parts = 1;

	cfi_section__init_from_file(&functions, file);
	for (size_t at = 0; code && at + JUMP_SIZE <= hot.size && parts < MOST_EVALUATOR_PARTS;
	     at++) {
		const uint64_t target =
			hot.start + at + JUMP_SIZE + (int32_t)load_u32(code + at + 2);

		if (code[at] != 0x0f || code[at + 1] >> 4 != 8 || target - hot.start < hot.size ||
		    !cfi_section__find(&functions, target, &entry))
			continue;

		const uint32_t before = id_map__get(&jumps_by_start, entry.start);
		const uint32_t jumps = before == ID_NONE ? 1 : before + 1;

		id_map__set(&jumps_by_start, entry.start, jumps);
		if (jumps == LEAST_JUMPS_TO_A_PART)
			interpreter->evaluator[parts++] =
				(struct address_range){ entry.start, entry.size };
	}
}

void python_interpreter__init(struct python_interpreter *interpreter, const struct elf_file *file,
			      const struct elf_exports *exports)
{
	const Elf64_Sym *evaluator = elf_exports__find(exports, PYTHON_EVALUATOR);
	const uint16_t minor = minor_version(file, exports);

	*interpreter = (struct python_interpreter){
		.process = { elf_exports__address(exports, PYTHON_RUNTIME), { minor } },
		.is_alone = is_alone(exports),
		.evaluator = { { evaluator->st_value,
				 MIN(evaluator->st_size, LONGEST_EVALUATOR) } },
	};
	if (minor < PYTHON_OLDEST || minor > PYTHON_NEWEST)
		return;
	interpreter->process.layout = layouts[minor - PYTHON_OLDEST];
	interpreter->is_known = minor < FIRST_WITH_OFFSETS || read_debug_offsets(interpreter, file);
	if (file->header.e_machine == EM_X86_64)
		find_cold_parts(interpreter, file);
	/* In any other file, relocation has written to every page of objects. */
	vector__for_each (segment, &file->segments) {
		if (segment->writable && file->header.e_type == ET_EXEC)
			interpreter->untouched_data =
				(struct address_range){ segment->address, segment->file_size };
	}
}

bool python_interpreter__evaluates_at(const struct python_interpreter *interpreter,
				      uint64_t address)
{
	for (size_t part = 0; part < MOST_EVALUATOR_PARTS; part++) {
		if (address - interpreter->evaluator[part].start <
		    interpreter->evaluator[part].size)
			return true;
	}
	return false;
}
