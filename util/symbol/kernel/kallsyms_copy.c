#include "util/symbol/kernel/kallsyms_copy.h"

#include "util/symbol/kernel/kallsyms.h"
#include "util/symbol/kernel/listing.h"
#include "util/symbol/range_map.h"
#include "util/symbol/safe_open.h"

#include <sys/mman.h>

struct kallsyms_copy {
	struct cursor text;
	uint64_t distance; /* from the listed addresses to the recorded ones */
	struct range_map found;
};

/* Steps over a line. False at the end of the kernel's own. */
static bool next_line(struct cursor *text, struct kallsyms_line *line)
{
	return kallsyms_line__parse(line, cursor__line(text)) && !line->module.at;
}

static bool find_anchor(struct kallsyms_copy *copy, const char *anchor, uint64_t address)
{
	const size_t length = strlen(anchor);
	struct kallsyms_line line;

	for (struct cursor text = copy->text; next_line(&text, &line);) {
		copy->distance = address - line.address;
		if (line.is_wanted && cursor__left(&line.name) == length &&
		    memcmp(line.name.at, anchor, length) == 0)
			return true;
	}
	return false;
}

struct kallsyms_copy *kallsyms_copy__open(const char *path, const char *anchor, uint64_t address)
{
	AUTO_CLOSE const int fd = open_in_root(OWN_ROOT, path, true);
	const off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	const void *text = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;

	if (text == MAP_FAILED)
		return NULL;

	OWNED(kallsyms_copy) copy = xcalloc(1, sizeof(*copy));

	copy->text = cursor__over(text, size);
	return find_anchor(copy, anchor, address) ? STEAL(copy) : NULL;
}

void kallsyms_copy__delete(struct kallsyms_copy *copy)
{
	if (!copy)
		return;
	munmap((void *)copy->text.at, cursor__left(&copy->text));
	range_map__deinit(&copy->found);
	free(copy);
}

/* The text from the start of the line that holds a byte. */
static struct cursor from_line_of(struct cursor text, const uint8_t *byte)
{
	const uint8_t *newline = memrchr(text.at, '\n', byte - text.at);

	return (struct cursor){ newline ? newline + 1 : text.at, text.end };
}

/* Where the first line that lies beyond an address starts. */
static const uint8_t *first_line_after(struct cursor text, uint64_t address)
{
	struct kallsyms_line line;

	while (cursor__left(&text)) {
		struct cursor rest = from_line_of(text, text.at + cursor__left(&text) / 2);
		const uint8_t *start = rest.at;

		if (next_line(&rest, &line) && line.address <= address)
			text.at = rest.at;
		else
			text.end = start;
	}
	return text.at;
}

/* The last wanted line before a position: of aliases, that is the one with an extent. */
static bool symbol_before(struct cursor text, const uint8_t *position, struct kallsyms_line *line)
{
	while (position > text.at) {
		struct cursor rest = from_line_of(text, position - 1);

		position = rest.at;
		if (next_line(&rest, line) && line->is_wanted)
			return true;
	}
	return false;
}

static uint64_t end_of_symbol(uint64_t start, struct cursor following)
{
	for (struct kallsyms_line line; next_line(&following, &line);) {
		if (line.is_wanted)
			return line.address;
	}
	return symbol__reach_of_last(start);
}

struct symbol *kallsyms_copy__find(struct kallsyms_copy *copy, uint64_t address)
{
	struct symbol *known = range_map__find(&copy->found, address);

	if (known)
		return known;

	const uint64_t listed = address - copy->distance;
	const struct cursor following = { first_line_after(copy->text, listed), copy->text.end };
	struct kallsyms_line line;

	if (!symbol_before(copy->text, following.at, &line))
		return NULL;

	const uint64_t end = end_of_symbol(line.address, following);
	const uint64_t start = line.address + copy->distance;

	if (listed < line.address || listed >= end || start > end + copy->distance)
		return NULL;
	return range_map__add(&copy->found, start, end - line.address, (const char *)line.name.at,
			      cursor__left(&line.name));
}

void kallsyms_copy__mark_names(const struct kallsyms_copy *copy)
{
	range_map__mark_names(&copy->found);
}
