#include "util/base/names.h"

#include "util/base/output.h"

void names__deinit(struct names *names)
{
	intern_table__deinit(&names->table);
	vector__deinit(&names->by_id);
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

const struct name *names__add_bytes(struct names *names, const char *raw, size_t length)
{
	const uint32_t id = intern_table__add(&names->table, raw, length);

	if (id == names->by_id.count) {
		struct name *name = arena__alloc(&names->table.arena, sizeof(*name));

		name->raw = intern_table__key(&names->table, id).bytes;
		name->raw_length = (uint32_t)length;
		name->id = id;
		set_text(name, &names->table.arena);
		vector__push(&names->by_id, name);
	}
	return names__get(names, id);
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
