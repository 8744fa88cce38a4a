#include "ui/stdio/units.h"

#include <sys/mman.h>

static bool has_bit(const struct cursor *bitmap, uint64_t bit)
{
	return bit / 8 < cursor__left(bitmap) && (bitmap->at[bit / 8] >> bit % 8 & 1);
}

void print_bit_ranges(struct cursor bitmap, struct output *out)
{
	const char *separator = "";

	for (uint64_t bit = 0; bit / 8 < cursor__left(&bitmap); bit++) {
		if (!has_bit(&bitmap, bit))
			continue;
		output__text(out, separator);
		output__unsigned(out, bit, 0);
		separator = ",";
		if (!has_bit(&bitmap, bit + 1))
			continue;
		while (has_bit(&bitmap, bit + 1))
			bit++;
		output__char(out, '-');
		output__unsigned(out, bit, 0);
	}
}

void print_id_list(const struct u32_vector *ids, struct output *out)
{
	vector__for_each (id, ids) {
		output__text(out, id == ids->items ? "" : ",");
		output__unsigned(out, *id, 0);
	}
}

void print_permissions(uint32_t protection, uint32_t flags, struct output *out)
{
	output__char(out, protection & PROT_READ ? 'r' : '-');
	output__char(out, protection & PROT_WRITE ? 'w' : '-');
	output__char(out, protection & PROT_EXEC ? 'x' : '-');
	output__char(out, flags & MAP_SHARED ? 's' : 'p');
}

void print_duration_briefly(uint64_t nanoseconds, int width, struct output *out)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)nanoseconds;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	output__printf(out, "%*.*f %s", MAX(width - 1 - (int)strlen(units[unit]), 0),
		       value < 9.95 && unit, value, units[unit]);
}

void print_count(uint64_t count, struct output *out)
{
	if (count >= 1000) {
		print_count(count / 1000, out);
		output__char(out, ',');
	}
	output__zero_padded(out, count % 1000, count >= 1000 ? 3 : 1);
}
