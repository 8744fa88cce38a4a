#include "util/data/read/parts.h"

#include "util/base/file.h"
#include "util/data/write/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { RECORDS_PER_ROUND = 8192 };

struct part {
	struct reader *reader;
	const struct record *next; /* NULL at its end */
};

DEFINE_VECTOR(part_list, struct part);

static void part_list__deinit(struct part_list *parts)
{
	vector__for_each (part, parts)
		reader__delete(part->reader);
	vector__deinit(parts);
}

static bool has_file(const char *directory, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);

	return access(path, F_OK) == 0;
}

bool path__has_parts(const char *path)
{
	return has_file(path, "data") && (has_file(path, "data.0") || has_file(path, "kcore_dir"));
}

static struct error *advance(struct part *part)
{
	enum reader_status status;

	TRY(reader__next(part->reader, &part->next, &status));
	if (status != READER_RECORD)
		part->next = NULL;
	return NULL;
}

static struct error *open_parts(const struct reader_options *options, const struct log *log,
				struct part_list *parts)
{
	AUTO_FREE char *head = xasprintf("%s/data", options->path);

	for (int number = -1;; number++) {
		AUTO_FREE char *path = number < 0 ? NULL : xasprintf("%s.%d", head, number);

		if (path && access(path, F_OK) < 0)
			return NULL;
		TRY(reader__open(&(struct reader_options){ head, options->force, .file_order = true,
							   .part = path },
				 log, &vector__append(parts)->reader));
		TRY(advance(vector__last(parts)));
	}
}

static struct part *earliest(const struct part_list *parts)
{
	struct part *found = NULL;

	vector__for_each (part, parts) {
		if (part->next && (!found || part->next->time < found->next->time))
			found = part;
	}
	return found;
}

static bool is_framing(const struct record *record)
{
	return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2 ||
	       record->type == RECORD_FINISHED_ROUND || record->type == RECORD_AUXTRACE;
}

struct error *parts__join(const struct reader_options *options, int *fd)
{
	const struct log silence = {};
	CLEANUP(part_list__deinit) struct part_list parts = {};
	AUTO_FCLOSE FILE *file = tmpfile();
	OWNED(writer) writer = NULL;
	uint64_t count = 0;

	if (!file)
		return error__errno(errno, "cannot make a temporary copy of '%s'", options->path);
	TRY(open_parts(options, &silence, &parts));

	const struct recording *recording = reader__recording(parts.items[0].reader);
	const struct timespec modified = { recording__modified(recording),
					   (long)(recording->modified_ns % NSEC_PER_SEC) };

	TRY(writer__new(
		&(struct writer_options){ fileno(file), "a temporary copy of the recording" },
		recording, &writer));
	for (struct part *part; (part = earliest(&parts));) {
		if (!is_framing(part->next))
			writer__add(writer, part->next->bytes, part->next->size);
		if (++count % RECORDS_PER_ROUND == 0) {
			writer__end_round(writer);
			TRY(writer__flush(writer));
		}
		TRY(advance(part));
	}
	TRY(writer__finish(writer, recording));
	futimens(fileno(file), (struct timespec[]){ modified, modified });
	*fd = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
	return NULL;
}
