#include "util/data/bpf_programs.h"

#include <linux/bpf.h>
#include <linux/btf.h>

/* The type information of some programs, reduced to the name of each type. */
struct btf_names {
	struct u32_vector name_offsets; /* by type id, less one */
	struct cursor strings;
};

struct btf_table {
	VECTOR(struct btf_names) all;
	struct id_map by_id;
};

static void btf_table__deinit(struct btf_table *table)
{
	vector__for_each (names, &table->all)
		vector__deinit(&names->name_offsets);
	vector__deinit(&table->all);
	id_map__deinit(&table->by_id);
}

/* How many bytes follow a struct btf_type. */
static uint64_t btf_trailer_size(uint32_t info)
{
	static const struct {
		uint8_t fixed, per_member;
	} sizes[32] = {
		[BTF_KIND_INT] = { sizeof(uint32_t) },
		[BTF_KIND_ARRAY] = { sizeof(struct btf_array) },
		[BTF_KIND_VAR] = { sizeof(struct btf_var) },
		[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag) },
		[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
		[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
		[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
		[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64) },
		[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
		[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	};
	const uint32_t kind = BTF_INFO_KIND(info);

	return sizes[kind].fixed + sizes[kind].per_member * BTF_INFO_VLEN(info);
}

static struct cursor part_of(struct cursor whole, uint64_t offset, uint64_t size)
{
	cursor__bytes(&whole, offset);
	return cursor__slice(&whole, size);
}

/* Copies as much as both sides have: these structs have grown from kernel to kernel. */
static void copy_struct(void *to, size_t size, struct cursor from)
{
	memset(to, 0, size);
	memcpy(to, from.at, MIN(size, cursor__left(&from)));
}

static void btf_names__init(struct btf_names *names, struct cursor btf)
{
	struct btf_header header;

	copy_struct(&header, sizeof(header), btf);
	cursor__bytes(&btf, header.hdr_len);
	names->strings = part_of(btf, header.str_off, header.str_len);
	for (struct cursor types = part_of(btf, header.type_off, header.type_len);
	     cursor__left(&types);) {
		struct btf_type type;

		copy_struct(&type, sizeof(type), cursor__slice(&types, sizeof(type)));
		cursor__bytes(&types, btf_trailer_size(type.info));
		vector__push(&names->name_offsets, type.name_off);
	}
}

static bool btf_table__read(struct btf_table *table, struct u32_vector *ids, struct cursor section)
{
	for (uint32_t left = cursor__u32(&section); left; left--) {
		const uint32_t id = cursor__u32(&section);
		const struct cursor btf = cursor__slice(&section, cursor__u32(&section));

		if (section.overrun)
			break;
		vector__push(ids, id);
		id_map__set(&table->by_id, id, table->all.count);
		btf_names__init(vector__append(&table->all), btf);
	}
	return !section.overrun;
}

static const char *btf_table__name(const struct btf_table *table, uint32_t btf_id, uint32_t type)
{
	const uint32_t index = id_map__get(&table->by_id, btf_id);

	if (index == ID_NONE || !type || type > table->all.items[index].name_offsets.count)
		return NULL;

	struct cursor strings = table->all.items[index].strings;

	cursor__bytes(&strings, table->all.items[index].name_offsets.items[type - 1]);
	return cursor__string(&strings);
}

/* In a recording, the pointers of a struct bpf_prog_info are offsets into the data after it. */
static struct cursor array_item(struct cursor data, uint64_t array, uint32_t index, uint32_t size)
{
	cursor__bytes(&data, array);
	return part_of(data, (uint64_t)index * size, size);
}

static char *function_name(const struct bpf_prog_info *info, struct cursor data, uint32_t index,
			   const struct btf_table *btf)
{
	enum { LONGEST_NAME = 512 }; /* the kernel's own limit for a symbol */
	struct cursor tag = array_item(data, info->prog_tags, index, BPF_TAG_SIZE);
	struct bpf_func_info function;

	copy_struct(&function, sizeof(function),
		    array_item(data, info->func_info, index, info->func_info_rec_size));

	const char *name = btf_table__name(btf, info->btf_id, function.type_id);
	const int longest = name ? LONGEST_NAME : (int)sizeof(info->name);

	if (!name)
		name = info->nr_jited_ksyms == 1 ? info->name : "F";
	return xasprintf("bpf_prog_%016llx%s%.*s",
			 (unsigned long long)__builtin_bswap64(cursor__u64(&tag)), *name ? "_" : "",
			 longest, name);
}

static bool add_program(struct bpf_functions *functions, const struct bpf_prog_info *info,
			struct cursor data, const struct btf_table *btf)
{
	for (uint32_t i = 0; i < info->nr_jited_ksyms; i++) {
		struct cursor address = array_item(data, info->jited_ksyms, i, sizeof(uint64_t));
		struct cursor size = array_item(data, info->jited_func_lens, i, sizeof(uint32_t));

		if (address.overrun || size.overrun)
			return false;
		vector__push(functions, (struct bpf_function){
						.program_id = info->id,
						.index = i,
						.siblings = info->nr_jited_ksyms,
						.address = cursor__u64(&address),
						.size = cursor__u32(&size),
						.name = function_name(info, data, i, btf),
					});
	}
	return true;
}

void bpf_functions__deinit(struct bpf_functions *functions)
{
	vector__for_each (function, functions)
		free(function->name);
	vector__deinit(functions);
}

bool recording__bpf_functions(const struct recording *recording, struct bpf_functions *functions)
{
	struct cursor section = recording__feature(recording, FEATURE_BPF_PROGRAMS);
	CLEANUP(btf_table__deinit) struct btf_table btf = {};
	AUTO_VECTOR struct u32_vector btf_ids = {};

	btf_table__read(&btf, &btf_ids, recording__feature(recording, FEATURE_BPF_BTF));
	for (uint32_t left = cursor__u32(&section); left && !section.overrun; left--) {
		const uint32_t info_size = cursor__u32(&section);
		const uint32_t data_size = cursor__u32(&section);
		struct bpf_prog_info info;

		cursor__u64(&section); /* which arrays the data holds */
		copy_struct(&info, sizeof(info), cursor__slice(&section, info_size));
		if (!add_program(functions, &info, cursor__slice(&section, data_size), &btf))
			return false;
	}
	return !section.overrun;
}

bool recording__btf_ids(const struct recording *recording, struct u32_vector *ids)
{
	CLEANUP(btf_table__deinit) struct btf_table btf = {};

	return btf_table__read(&btf, ids, recording__feature(recording, FEATURE_BPF_BTF));
}
