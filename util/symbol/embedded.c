#include "util/symbol/embedded.h"

#include "util/data/write/encode.h"

enum { EMBEDDED_VERSION = 1, IS_COMPLETE = 1 };

_Static_assert(sizeof(struct dso_key) == 64, "part of the file format");

void dso_key__append(const struct dso_key *key, const char *path, struct output *out)
{
	output__bytes(out, key, sizeof(*key));
	output__text(out, path);
}

static bool read_dso(struct cursor entry, struct embedded_dso *dso)
{
	const uint8_t *key = cursor__bytes(&entry, sizeof(dso->key));
	const uint8_t *id = cursor__bytes(&entry, sizeof(struct stored_build_id));
	struct stored_build_id stored;

	dso->path = cursor__string(&entry);
	dso->reason = cursor__string(&entry);
	dso->symbols = cursor__slice(&entry, cursor__u64(&entry));
	dso->history = cursor__slice(&entry, cursor__u64(&entry));
	if (entry.overrun)
		return false;
	dso->is_complete = cursor__u32(&entry) & IS_COMPLETE;
	memcpy(&dso->key, key, sizeof(dso->key));
	dso->build_id = build_id__restore(memcpy(&stored, id, sizeof(stored)));
	return true;
}

struct error *embedded_index__read(struct embedded_index *index, struct cursor section)
{
	SCRATCH(key);
	const uint8_t *start = section.at;

	if (cursor__left(&section) && cursor__u64(&section) != EMBEDDED_VERSION)
		return error__new("the embedded symbols are of an unknown version");
	while (cursor__left(&section)) {
		const size_t offset = section.at - start;
		struct embedded_dso dso;

		if (!read_dso(cursor__slice(&section, cursor__u64(&section)), &dso))
			return error__new("the embedded symbols are damaged at their offset %zu",
					  offset);
		key.length = 0;
		dso_key__append(&dso.key, dso.path, &key);
		if (intern_table__add(&index->keys, key.data, key.length) == index->dsos.count)
			vector__push(&index->dsos, dso);
		index->has_kernel |= dso.key.kind == DSO_KERNEL && cursor__left(&dso.symbols);
	}
	return NULL;
}

void embedded_index__deinit(struct embedded_index *index)
{
	intern_table__deinit(&index->keys);
	vector__deinit(&index->dsos);
}

const struct embedded_dso *embedded_index__find(const struct embedded_index *index,
						struct intern_key key)
{
	const uint32_t id = intern_table__find(&index->keys, key.bytes, key.size);

	return id == ID_NONE ? NULL : &index->dsos.items[id];
}

void embedded_dso__load(const struct embedded_dso *dso, struct range_map *symbols,
			struct range_map *nameless)
{
	for (struct cursor bytes = dso->symbols; cursor__left(&bytes);) {
		const uint64_t start = cursor__u64(&bytes), size = cursor__u64(&bytes);
		const char *name = cursor__string(&bytes);

		if (!bytes.overrun)
			range_map__add(*name ? symbols : nameless, start, size, name, strlen(name));
	}
}

static void write_string(struct output *out, const char *text)
{
	output__bytes(out, text, strlen(text) + 1);
}

/* Leaves room for the size of what follows, and returns where that begins. */
static size_t open_block(struct output *out)
{
	encode_u64(out, 0);
	return out->length;
}

static void close_block(struct output *out, size_t start)
{
	const uint64_t size = out->length - start;

	memcpy(out->data + start - sizeof(size), &size, sizeof(size));
}

void embedded_dso__write(const struct embedded_dso *dso, const struct symbol *const *symbols,
			 size_t count, struct output *section)
{
	const struct stored_build_id id = build_id__store(&dso->build_id);

	if (!section->length)
		encode_u64(section, EMBEDDED_VERSION);

	const size_t entry = open_block(section);

	output__bytes(section, &dso->key, sizeof(dso->key));
	output__bytes(section, &id, sizeof(id));
	write_string(section, dso->path);
	write_string(section, dso->reason);

	const size_t list = open_block(section);

	for (size_t i = 0; i < count; i++) {
		encode_u64(section, symbols[i]->start);
		encode_u64(section, symbols[i]->end - symbols[i]->start);
		write_string(section, symbols[i]->mangled);
	}
	close_block(section, list);
	encode_u64(section, cursor__left(&dso->history));
	output__bytes(section, dso->history.at, cursor__left(&dso->history));
	encode_u32(section, dso->is_complete ? IS_COMPLETE : 0);
	close_block(section, entry);
}
