#include "util/symbol/build_id_text.h"

#include "util/symbol/kernel/listing.h"

#include <stdio.h>

const char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = 0;
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

bool build_id__parse(const char *text, struct build_id *id)
{
	*id = (struct build_id){};
	for (; *text; text += 2) {
		const int high = hex_digit_value(text[0]), low = hex_digit_value(text[1]);

		if (high < 0 || low < 0 || id->size == BUILD_ID_MAX_SIZE)
			return false;
		id->bytes[id->size++] = high << 4 | low;
	}
	return id->size > 0;
}
