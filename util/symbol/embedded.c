#include "util/symbol/embedded.h"

#include "util/data/write/encode.h"

#include <sys/mman.h>

enum { EMBEDDED_VERSION = 1, IS_COMPLETE = 1 };

_Static_assert(sizeof(struct dso_key) == 64, "part of the file format");

_Static_assert(sizeof(struct embedded_mapping) == 80, "part of the file format");

/* A JIT's key counts lives from the start of its file, and only a build-id outlasts a boot. */
static uint32_t scope_of(const struct dso_key *key, struct dso_scopes scopes)
{
	if (key->kind == DSO_JIT)
		return scopes.file;
	return key->file.build_id.size || key->kind == DSO_KERNEL_CODE || key->kind == DSO_SOURCE
		       ? 0
		       : scopes.boot;
}

void dso_key__append(const struct dso_key *key, const char *path, struct dso_scopes scopes,
		     struct output *out)
{
	output__bytes(out, key, sizeof(*key));
	encode_u32(out, scope_of(key, scopes));
	output__text(out, path);
}

const char *dso_key__path(struct intern_key key)
{
	return (const char *)key.bytes + sizeof(struct dso_key) + sizeof(uint32_t);
}

struct embedded_mapping embedded_mapping__of(const struct mmap_record *mmap)
{
	return (struct embedded_mapping){ file_key__of(mmap), mmap->time, mmap->start, mmap->length,
					  mmap->file_offset };
}

struct mmap_record embedded_mapping__restore(const struct embedded_mapping *mapping,
					     const char *path)
{
	return (struct mmap_record){ .start = mapping->start,
				     .length = mapping->length,
				     .file_offset = mapping->file_offset,
				     .major = mapping->file.major,
				     .minor = mapping->file.minor,
				     .inode = mapping->file.inode,
				     .inode_generation = mapping->file.generation,
				     .build_id = build_id__restore(&mapping->file.build_id),
				     .protection = PROT_EXEC,
				     .mode = PERF_RECORD_MISC_USER,
				     .time = mapping->time,
				     .path = path };
}

struct error *embedded_section__begin(struct cursor *section)
{
	if (cursor__left(section) && cursor__u64(section) != EMBEDDED_VERSION)
		return error__new("the embedded symbols are of an unknown version");
	return NULL;
}

bool embedded_section__next(struct cursor *section, struct embedded_dso *dso)
{
	struct cursor entry = cursor__slice(section, cursor__u64(section));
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

static void embedded_names__delete(struct embedded_names *names)
{
	range_map__deinit(&names->symbols);
	range_map__deinit(&names->nameless);
	free((char *)names->latest.reason);
	free(names);
}

void embedded_index__deinit(struct embedded_index *index)
{
	vector__for_each (names, &index->dsos)
		embedded_names__delete(*names);
	intern_table__deinit(&index->keys);
	vector__deinit(&index->dsos);
	vector__deinit(&index->unloaded);
}

void embedded_index__add(struct embedded_index *index, struct intern_key key,
			 const struct embedded_dso *dso)
{
	const uint32_t id = intern_table__add(&index->keys, key.bytes, key.size);

	if (id == index->dsos.count)
		vector__push(&index->dsos, xcalloc(1, sizeof(struct embedded_names)));

	struct embedded_names *names = index->dsos.items[id];
	AUTO_FREE char *earlier = (char *)names->latest.reason;

	embedded_names__load(names);
	names->latest = *dso;
	names->latest.path = NULL;
	names->latest.reason = xstrdup(*dso->reason || !earlier ? dso->reason : earlier);
	names->is_unloaded = true;
	vector__push(&index->unloaded, names);
	index->has_kernel |= dso->key.kind == DSO_KERNEL && cursor__left(&dso->symbols);
}

void embedded_index__load_all(struct embedded_index *index)
{
	vector__for_each (names, &index->unloaded)
		embedded_names__load(*names);
	index->unloaded.count = 0;
}

struct embedded_names *embedded_index__find(const struct embedded_index *index,
					    struct intern_key key)
{
	const uint32_t id = intern_table__find(&index->keys, key.bytes, key.size);

	return id == ID_NONE ? NULL : index->dsos.items[id];
}

void embedded_index__keep(struct embedded_index *index, const struct intern_table *keys)
{
	struct intern_table kept = {};

	embedded_index__load_all(index);
	for (uint32_t id = 0; id < index->dsos.count; id++) {
		const struct intern_key key = intern_table__key(&index->keys, id);
		struct embedded_names *names = index->dsos.items[id];

		if (intern_table__find(keys, key.bytes, key.size) == ID_NONE)
			embedded_names__delete(names);
		else
			index->dsos.items[intern_table__add(&kept, key.bytes, key.size)] = names;
	}
	index->dsos.count = intern_table__count(&kept);
	intern_table__deinit(&index->keys);
	index->keys = kept;
}

void embedded_names__load(struct embedded_names *names)
{
	const bool is_first = !names->symbols.all.count && !names->nameless.all.count;

	for (struct cursor bytes = names->latest.symbols;
	     names->is_unloaded && cursor__left(&bytes);) {
		const uint64_t start = cursor__u64(&bytes), size = cursor__u64(&bytes);
		const char *name = cursor__string(&bytes);
		struct range_map *map = *name ? &names->symbols : &names->nameless;

		if (bytes.overrun)
			break;
		if (is_first)
			range_map__add(map, start, size, name, strlen(name));
		else
			range_map__merge(map, start, size, name);
	}
	names->is_unloaded = false;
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
