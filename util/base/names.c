#include "util/base/names.h"

#include "util/base/output.h"

void names__deinit(struct names *names)
{
	intern_table__deinit(&names->table);
	for (size_t i = 0; i < ARRAY_SIZE(names->segments); i++)
		free(STEAL(names->segments[i]));
}

static void set_text(struct name *name, struct arena *arena)
{
	name->text = name->raw;
	name->length = name->raw_length;
	if (printable_span(name->raw, name->raw_length) == name->raw_length)
		return;

	SCRATCH(escaped);

	output__escaped_bytes(&escaped, name->raw, name->raw_length);
	name->text = arena__string(arena, escaped.data, escaped.length);
	name->length = (uint32_t)escaped.length;
}

__attribute__((noinline)) const struct name *names__add_bytes(struct names *names, const char *raw,
							      size_t length)
{
	LOCKED(&names->lock);
	const size_t count = intern_table__count(&names->table);
	const uint32_t id = intern_table__add(&names->table, raw, length);

	if (id < count)
		return names__get(names, id);
	if (!(id & (id + 1)))
		names->segments[__builtin_ctz(id + 1)] =
			xreallocarray(NULL, (size_t)id + 1, sizeof(struct name));

	struct name *name = (struct name *)names__get(names, id);

	name->raw = intern_table__key(&names->table, id).bytes;
	name->raw_length = (uint32_t)length;
	name->id = id;
	set_text(name, &names->table.arena);
	return name;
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
