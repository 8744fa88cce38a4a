/* The escaping half of output.h. */
#include "util/base/cursor.h"
#include "util/base/output.h"

/* The length of the well-formed multi-byte UTF-8 sequence at 'bytes', or 0. */
static size_t decode_utf8(const uint8_t *bytes, size_t available, uint32_t *code_point)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const size_t length = __builtin_clz(~((uint32_t)bytes[0] << 24));

	if (length < 2 || length > 4 || length > available)
		return 0;

	uint32_t value = bytes[0] & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*code_point = value;
	return length;
}

/* C1 controls, line and paragraph separators, and the marks that reorder text. */
static bool is_control(uint32_t code_point)
{
	return code_point < 0xa0 || (code_point >= 0x2028 && code_point <= 0x202e) ||
	       (code_point >= 0x2066 && code_point <= 0x2069);
}

/* Whether eight bytes all lie between the space and the tilde. */
static bool is_plain_ascii(uint64_t word)
{
	const uint64_t ones = 0x0101010101010101ULL;

	return !((word | (word - ones * ' ') | (word + ones)) & ones * 0x80);
}

size_t printable_span(const char *text, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)text;
	size_t span = 0;

	while (span + sizeof(uint64_t) <= length && is_plain_ascii(load_u64(bytes + span)))
		span += sizeof(uint64_t);
	/* The last eight bytes overlap those, but end the search without a loop. */
	if (span && span + sizeof(uint64_t) > length &&
	    is_plain_ascii(load_u64(bytes + length - sizeof(uint64_t))))
		return length;
	while (span < length) {
		if (bytes[span] >= ' ' && bytes[span] <= '~') {
			span++;
			continue;
		}

		uint32_t code_point = 0;
		const size_t size = decode_utf8(bytes + span, length - span, &code_point);

		if (!size || is_control(code_point))
			break;
		span += size;
	}
	return span;
}

void output__escaped_bytes(struct output *out, const char *text, size_t length)
{
	for (;;) {
		const size_t span = printable_span(text, length);

		output__bytes(out, text, span);
		if (span == length)
			return;
		if (text[span] == '\n')
			output__text(out, "\\n");
		else if (text[span] == '\t')
			output__text(out, "\\t");
		else if (text[span] == '\r')
			output__text(out, "\\r");
		else
			output__printf(out, "\\x%02x", (uint8_t)text[span]);
		text += span + 1;
		length -= span + 1;
	}
}

void output__escaped(struct output *out, const char *text)
{
	output__escaped_bytes(out, text, strlen(text));
}

static bool is_plain_in_json(uint8_t byte)
{
	return (uint8_t)(byte - ' ') <= '~' - ' ' && byte != '"' && byte != '\\' && byte != '<';
}

/* Writes any other character of a JSON string, and returns how many bytes it took. */
static size_t write_json_character(struct output *out, const uint8_t *bytes, size_t available)
{
	uint32_t code_point = bytes[0];

	if (code_point == '"' || code_point == '\\') {
		output__char(out, '\\');
		output__char(out, (char)code_point);
		return 1;
	}

	const size_t size = code_point < 0x80 ? 1 : decode_utf8(bytes, available, &code_point);

	if (!size)
		output__text(out, "\\ufffd");
	else if (is_control(code_point))
		output__printf(out, "\\u%04x", code_point);
	else
		output__bytes(out, bytes, size);
	return size ? size : 1;
}

void output__json_string(struct output *out, const char *text, size_t length)
{
	output__char(out, '"');
	for (size_t i = 0; i < length;) {
		size_t plain = i;

		while (plain < length && is_plain_in_json(text[plain]))
			plain++;
		output__bytes(out, text + i, plain - i);
		i = plain;
		if (i < length)
			i += write_json_character(out, (const uint8_t *)text + i, length - i);
	}
	output__char(out, '"');
}
