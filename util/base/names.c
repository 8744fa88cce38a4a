#include "util/base/names.h"

#include "util/base/output.h"

static struct name *name_at(const struct names *names, uint32_t id)
{
	return (struct name *)names__get(names, id);
}

static void free_bytes(const struct name *name)
{
	if (name->text != name->raw)
		free((char *)name->text);
	free((char *)name->raw);
}

void names__deinit(struct names *names)
{
	for (size_t key = 0; names->are_swept && key < names->id_by_key.count; key++) {
		if (name_at(names, names->id_by_key.items[key])->life != NAME_LASTS)
			free_bytes(name_at(names, names->id_by_key.items[key]));
	}
	intern_table__deinit(&names->table);
	arena__deinit(&names->lasting);
	vector__deinit(&names->id_by_key);
	vector__deinit(&names->spare_ids);
	for (size_t i = 0; i < ARRAY_SIZE(names->segments); i++)
		free(STEAL(names->segments[i]));
}

static const char *copy_bytes(struct names *names, const char *bytes, size_t length)
{
	if (!names->are_swept)
		return arena__string(&names->table.arena, bytes, length);
	return memcpy(xcalloc(length + 1, 1), bytes, length);
}

static void set_text(struct names *names, struct name *name)
{
	name->text = name->raw;
	name->length = name->raw_length;
	if (printable_span(name->raw, name->raw_length) == name->raw_length)
		return;

	SCRATCH(escaped);

	output__escaped_bytes(&escaped, name->raw, name->raw_length);
	name->text = copy_bytes(names, escaped.data, escaped.length);
	name->length = (uint32_t)escaped.length;
}

static uint32_t take_id(struct names *names)
{
	if (names->spare_ids.count)
		return names->spare_ids.items[--names->spare_ids.count];

	const uint32_t id = names->id_by_key.count;

	if (!(id & (id + 1)))
		names->segments[__builtin_ctz(id + 1)] =
			xreallocarray(NULL, (size_t)id + 1, sizeof(struct name));
	return id;
}

__attribute__((noinline)) const struct name *names__add_bytes(struct names *names, const char *raw,
							      size_t length)
{
	LOCKED(&names->lock);
	const uint32_t key = intern_table__add(&names->table, raw, length);

	if (key < names->id_by_key.count)
		return names__get(names, names->are_swept ? names->id_by_key.items[key] : key);

	const uint32_t id = take_id(names);
	const char *interned = intern_table__key(&names->table, key).bytes;
	struct name *name = name_at(names, id);

	vector__push(&names->id_by_key, id);
	*name = (struct name){ .raw = names->are_swept ? copy_bytes(names, interned, length)
						       : interned,
			       .raw_length = (uint32_t)length,
			       .id = id,
			       .life = names->are_swept ? NAME_UNMARKED : NAME_LASTS };
	set_text(names, name);
	return name;
}

void names__sweep(struct names *names)
{
	LOCKED(&names->lock);
	struct intern_table kept = {};

	vector__for_each (id, &names->id_by_key) {
		struct name *name = name_at(names, *id);

		if (name->life == NAME_UNMARKED) {
			free_bytes(name);
			vector__push(&names->spare_ids, *id);
			continue;
		}
		names->id_by_key.items[intern_table__add(&kept, name->raw, name->raw_length)] = *id;
		if (name->life == NAME_MARKED)
			name->life = NAME_UNMARKED;
	}
	names->id_by_key.count = intern_table__count(&kept);
	intern_table__deinit(&names->table);
	names->table = kept;
}

void names__allow_sweeping(struct names *names)
{
	names->lasting = names->table.arena;
	names->table.arena = (struct arena){};
	names->are_swept = true;
}

const struct name *names__add(struct names *names, const char *raw)
{
	return names__add_bytes(names, raw, strlen(raw));
}

const struct name *names__format(struct names *names, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *raw = xvasprintf(format, args);
	va_end(args);
	return names__add(names, raw);
}

void names__mark_values(const struct names *names, const struct id_map *map)
{
	id_map__for_each (slot, map)
		name__mark(names__get(names, slot->value));
}
