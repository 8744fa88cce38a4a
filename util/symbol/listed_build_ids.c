#include "util/symbol/listed_build_ids.h"
#include "util/data/write/encode.h"
#include "util/symbol/dso.h"
#include "util/symbol/identity.h"

#include "util/symbol/placement.h"

void listed_build_ids__deinit(struct listed_build_ids *listed)
{
	intern_table__deinit(&listed->names);
	vector__deinit(&listed->index_by_name);
	listed->taken = 0;
}

/* The kernel is listed under the path of its vmlinux, if the recorder had one. */
static char *search_name(const struct recorded_build_id *item)
{
	if (item->mode != PERF_RECORD_MISC_KERNEL || strcmp(item->path, VDSO_NAME) == 0)
		return xstrdup(item->path);
	if (strstr(basename(item->path), ".ko") ||
	    (item->path[0] == '[' && !text__after(item->path, "[kernel.")))
		return module_short_name(item->path);
	return xstrdup(text__after(item->path, "bpf_") ? item->path : KERNEL_DSO_NAME);
}

void listed_build_ids__update(struct listed_build_ids *listed, const struct recording *recording)
{
	static const struct build_id none;
	const struct recorded_build_id *items = recording->build_ids.items;

	for (; listed->taken < recording->build_ids.count; listed->taken++) {
		const struct recorded_build_id *item = &items[listed->taken];

		if (build_id__equal(&item->id, &none) ||
		    item->mode == PERF_RECORD_MISC_GUEST_KERNEL ||
		    item->mode == PERF_RECORD_MISC_GUEST_USER)
			continue;

		AUTO_FREE char *name = search_name(item);
		const uint32_t id = intern_table__add(&listed->names, name, strlen(name));

		if (id == listed->index_by_name.count)
			vector__push(&listed->index_by_name, listed->taken);

		uint32_t *index = &listed->index_by_name.items[id];

		if (*index != ID_NONE && !build_id__equal(&items[*index].id, &item->id))
			*index = ID_NONE;
	}
}

const struct recorded_build_id *listed_build_ids__find(struct listed_build_ids *listed,
						       const struct recording *recording,
						       const char *name)
{
	listed_build_ids__update(listed, recording);

	const uint32_t id = intern_table__find(&listed->names, name, strlen(name));

	if (id == ID_NONE || listed->index_by_name.items[id] == ID_NONE)
		return NULL;
	return &recording->build_ids.items[listed->index_by_name.items[id]];
}

void dso__append_build_id(uint32_t type, const struct dso *dso, struct output *section)
{
	const uint16_t mode = dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE
				      ? PERF_RECORD_MISC_KERNEL
				      : PERF_RECORD_MISC_USER;
	const struct stored_build_id id = build_id__store(&dso->build_id);
	const size_t start = encode_record_begin(section, type, mode | BUILD_ID_MISC_HAS_SIZE);
	const size_t length = dso->path->raw_length;

	encode_u32(section, UINT32_MAX); /* the host, rather than a guest */
	output__bytes(section, &id, sizeof(id));
	/* Upstream pads these paths to 64 bytes, and so the record to no multiple of 8. */
	output__bytes(section, dso->path->raw, length);
	output__repeat(section, 0, 64 - length % 64);
	encode_record_end(section, start);
}
