#include "util/capture/binaries/versions.h"

#include "util/base/file.h"

#include <inttypes.h>

enum { MOST_VERSIONS = 64 };

/* Unlike the time of modification, this one cannot be set. */
static uint64_t stat__changed(const struct stat *status)
{
	return status->st_ctim.tv_sec * NSEC_PER_SEC + status->st_ctim.tv_nsec;
}

static uint64_t now_on(const struct record_clock *clock)
{
	return record_clock__from_wall(clock, clock__read(CLOCK_REALTIME));
}

bool file_versions__confirm(struct file_versions *versions, const struct stat *status,
			    const struct record_clock *clock)
{
	struct file_version *last = vector__last(versions);

	last->is_outdated |= status && (status->st_ino != last->inode ||
					stat__changed(status) != last->changed ||
					(uint64_t)status->st_size != last->identity.size);
	if (!last->is_outdated)
		last->seen = now_on(clock);
	return !last->is_outdated;
}

static bool has_same_contents(const struct file_identity *left, const struct file_identity *right)
{
	return left->size == right->size && left->digest == right->digest &&
	       (!left->digest || left->size <= LONGEST_DIGESTED ||
		left->modified == right->modified) &&
	       memcmp(&left->build_id, &right->build_id, sizeof(left->build_id)) == 0;
}

static bool is_still_mapped(const struct mmap_record *mmap)
{
	AUTO_FREE char *link = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mmap->pid,
					 mmap->start, mmap->start + mmap->length);
	struct stat status;

	return lstat(link, &status) == 0;
}

void file_versions__add(struct file_versions *versions, const struct file_identity *identity,
			const struct stat *status, const struct mmap_record *mapping,
			const struct record_clock *clock)
{
	struct file_version version = { .identity = *identity,
					.since = record_clock__from_wall(clock,
									 stat__changed(status)),
					.seen = now_on(clock),
					.inode = status->st_ino,
					.changed = stat__changed(status),
					.serial = 1 };

	/* A change in the future was timed by a file server. */
	if (version.since > version.seen || !mapping->time || mapping->build_id.size)
		version.since = 0;
	if (version.since > mapping->time && is_still_mapped(mapping))
		version.since = mapping->time;
	if (versions->count) {
		const struct file_version *last = vector__last(versions);

		version.serial = last->serial + 1;
		if (has_same_contents(&last->identity, identity)) {
			version.since = last->since;
			versions->count--;
		} else if (!version.since) {
			version.since = last->seen;
		}
	}
	if (versions->count == MOST_VERSIONS)
		memmove(versions->items, versions->items + 1,
			--versions->count * sizeof(*versions->items));
	vector__push(versions, version);
}

const struct file_version *file_versions__at(const struct file_versions *versions, uint64_t time)
{
	for (size_t i = versions->count; i--;) {
		const struct file_version *version = &versions->items[i];
		const bool holds_on = i + 1 == versions->count && !version->is_outdated;

		if (!time || (time >= version->since && (time <= version->seen || holds_on)))
			return version;
	}
	return NULL;
}
