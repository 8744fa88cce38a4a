#include "util/symbol/jit/jit_map.h"

#include "util/symbol/kernel/listing.h"

size_t jit_map__parse(struct range_map *symbols, struct cursor text, bool final,
		      uint64_t *bad_lines)
{
	if (!final) {
		const uint8_t *newline = memrchr(text.at, '\n', cursor__left(&text));

		text.end = newline ? newline + 1 : text.at;
	}

	const size_t taken = cursor__left(&text);

	while (cursor__left(&text)) {
		struct cursor line = cursor__line(&text);
		uint64_t start, size;

		if (!cursor__left(&line))
			continue;
		if (cursor__hex_field(&line, &start) && cursor__hex_field(&line, &size))
			range_map__add(symbols, start, size, (const char *)line.at,
				       cursor__left(&line));
		else
			++*bad_lines;
	}
	return taken;
}
