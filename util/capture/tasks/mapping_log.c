#include "util/capture/tasks/mapping_log.h"

#include "util/capture/output/synthesis.h"

enum { FIRST_COMPACTION = 32 * 1024 };

struct mapping_log *mapping_log__share(struct mapping_log *log)
{
	if (log)
		log->references++;
	return log;
}

void mapping_log__release(struct mapping_log *log)
{
	if (!log || --log->references)
		return;
	output__deinit(&log->records);
	free(log);
}

bool mapping_log__next(const struct mapping_log *log, const struct recording *recording,
		       size_t *position, struct mmap_record *mmap)
{
	struct record record;

	return log && next_record(recording, &log->records, position, &record) &&
	       record__as_mmap(&record, mmap);
}

static struct mapping_log *make_private(struct mapping_log *shared)
{
	if (shared && shared->references == 1)
		return shared;

	struct mapping_log *log = xmalloc(sizeof(*log));

	*log = (struct mapping_log){ 1, FIRST_COMPACTION, OUTPUT_MEMORY };
	if (shared) {
		log->compact_at = shared->compact_at;
		output__bytes(&log->records, shared->records.data, shared->records.length);
	}
	mapping_log__release(shared);
	return log;
}

/*
 * The kernel reports no unmapping, but a program that maps and unmaps for ever reuses its
 * addresses. So a record goes if the last one with the same start covers it.
 */
static void compact(struct mapping_log *log, const struct recording *recording)
{
	CLEANUP(id_map__deinit) struct id_map last_by_start = {};
	AUTO_VECTOR struct u64_vector lengths = {};
	struct output kept = OUTPUT_MEMORY;
	struct mmap_record mmap;

	for (size_t end = 0; mapping_log__next(log, recording, &end, &mmap);) {
		id_map__set(&last_by_start, mmap.start, lengths.count);
		vector__push(&lengths, mmap.length);
	}
	for (size_t start = 0, end = 0, index = 0; mapping_log__next(log, recording, &end, &mmap);
	     start = end, index++) {
		const uint32_t last = id_map__get(&last_by_start, mmap.start);

		if (last == index || mmap.length > lengths.items[last])
			output__bytes(&kept, log->records.data + start, end - start);
	}
	output__deinit(&log->records);
	log->records = kept;
	log->compact_at = MAX(2 * kept.length, (size_t)FIRST_COMPACTION);
}

bool mapping_log__add(struct mapping_log **log, const struct recording *recording,
		      const struct record *record)
{
	*log = make_private(*log);

	const bool crowded = (*log)->records.length >= (*log)->compact_at;

	if (crowded)
		compact(*log, recording);
	output__bytes(&(*log)->records, record->bytes, record->size);
	return !crowded;
}
