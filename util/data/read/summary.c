#include "util/data/read/summary.h"

#include <unistd.h>

enum { LONGEST_CLOCK = 16 * 1024 * 1024 };

static bool read_at(int fd, uint64_t offset, void *into, size_t size)
{
	return offset <= INT64_MAX && pread(fd, into, size, (off_t)offset) == (ssize_t)size;
}

struct feature_table {
	int fd;
	const struct file_header *header;
	struct file_section sections[FEATURE_LIMIT];
};

static size_t count_features(const struct file_header *header, unsigned int below)
{
	size_t count = 0;

	for (unsigned int word = 0; word * 64 < below; word++)
		count += __builtin_popcountll(
			header->features[word] &
			(below - word * 64 < 64 ? (1ULL << below % 64) - 1 : UINT64_MAX));
	return count;
}

/* Empty if it is missing. */
static struct cursor read_feature(const struct feature_table *table, enum feature feature,
				  struct output *bytes)
{
	const size_t index = count_features(table->header, feature);
	const struct file_section section = table->sections[index];

	if (count_features(table->header, feature + 1) == index || section.size > LONGEST_CLOCK ||
	    !read_at(table->fd, section.offset, output__reserve(bytes, section.size), section.size))
		return cursor__over(NULL, 0);
	return cursor__over(bytes->data, section.size);
}

void file_summary__read(struct file_summary *summary, int fd)
{
	struct file_header header = {};
	const ssize_t got = pread(fd, &header, sizeof(header), 0);
	struct feature_table table = { fd, &header };
	char magic[sizeof(header.magic)];
	SCRATCH(bytes);

	*summary = (struct file_summary){
		.is_recording = memcmp(header.magic, FILE_MAGIC, sizeof(magic)) == 0 ||
				memcmp(header.magic, FILE_MAGIC_V1, sizeof(magic)) == 0,
	};
	if (!summary->is_recording || got != sizeof(header) || header.size != sizeof(header))
		return;
	summary->is_ours =
		read_at(fd, header.attrs.offset + header.attrs.size, magic, sizeof(magic)) &&
		memcmp(magic, PRIVATE_MAGIC, sizeof(magic)) == 0;
	summary->is_finished =
		header.data.size &&
		read_at(fd, header.data.offset + header.data.size, table.sections,
			count_features(&header, FEATURE_LIMIT) * sizeof(struct file_section));
	if (!summary->is_finished)
		return;

	struct cursor section = read_feature(&table, FEATURE_SAMPLE_TIME, &bytes);

	summary->first_time = cursor__u64(&section);
	summary->last_time = cursor__u64(&section);
	section = read_feature(&table, FEATURE_WALL_CLOCK, &bytes);
	wall_clock__decode(&summary->clock, &section);
	wall_clock__decode_upstreams(&summary->clock,
				     read_feature(&table, FEATURE_CLOCK_DATA, &bytes));
}

void file_summary__deinit(struct file_summary *summary)
{
	wall_clock__deinit(&summary->clock);
}
