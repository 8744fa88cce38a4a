#include "util/capture/output/host_tracepoints.h"

#include "util/base/arena.h"
#include "util/base/file.h"
#include "util/base/id_map.h"
#include "util/data/tracing_data.h"
#include "util/system/tracefs.h"

#include <glob.h>
#include <inttypes.h>

enum { MAX_TRACEFS_FILE_SIZE = 16 * 1024 * 1024 };

struct collector {
	const char *tracefs;
	struct tracing_data data;
	struct arena texts;
	struct id_map wanted;
	glob_t id_files;
};

static void collector__deinit(struct collector *collector)
{
	tracing_data__deinit(&collector->data);
	arena__deinit(&collector->texts);
	id_map__deinit(&collector->wanted);
	globfree(&collector->id_files);
}

static struct error *collector__read(struct collector *collector, const char *directory,
				     const char *name, struct cursor *text)
{
	SCRATCH(content);
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);

	*text = cursor__over(NULL, 0);
	TRY(file__read(path, MAX_TRACEFS_FILE_SIZE, &content));
	*text = cursor__over(
		arena__string(&collector->texts, output__string(&content), content.length),
		content.length);
	return NULL;
}

/* 'id_file' is TRACEFS/events/SUBSYSTEM/NAME/id, and is cut up. */
static struct error *collector__consider(struct collector *collector, char *id_file)
{
	AUTO_FREE char *text = file__read_value("%s", id_file);
	const uint64_t id = text ? strtoull(text, NULL, 10) : UINT64_MAX;
	struct format_text format = {};

	if (id_map__get(&collector->wanted, id) == ID_NONE)
		return NULL;
	id_map__remove(&collector->wanted, id);
	*strrchr(id_file, '/') = '\0';
	TRY(collector__read(collector, id_file, "format", &format.text));
	*strrchr(id_file, '/') = '\0';
	format.subsystem = strrchr(id_file, '/') + 1;
	vector__push(&collector->data.formats, format);
	return NULL;
}

static struct error *collector__find_formats(struct collector *collector,
					     const struct u64_vector *ids)
{
	AUTO_FREE char *pattern = xasprintf("%s/events/*/*/id", collector->tracefs);

	vector__for_each (id, ids)
		id_map__set(&collector->wanted, *id, 0);
	glob(pattern, 0, NULL, &collector->id_files);
	for (size_t i = 0; i < collector->id_files.gl_pathc && collector->wanted.count; i++)
		TRY(collector__consider(collector, collector->id_files.gl_pathv[i]));
	vector__for_each (id, ids) {
		if (id_map__get(&collector->wanted, *id) != ID_NONE)
			return error__new("no tracepoint in '%s' has the id %" PRIu64,
					  collector->tracefs, *id);
	}
	return NULL;
}

struct error *host_tracepoints__encode(const struct u64_vector *ids, struct output *section)
{
	AUTO_FREE char *tracefs = NULL;

	TRY(tracefs__find(&tracefs));

	CLEANUP(collector__deinit)
	struct collector collector = { .tracefs = tracefs, .data.long_size = sizeof(long) };
	struct cursor page, event;

	TRY(collector__read(&collector, tracefs, "events/header_page", &page));
	TRY(collector__read(&collector, tracefs, "events/header_event", &event));
	TRY(collector__find_formats(&collector, ids));
	/* These reveal kernel addresses, so they may be locked away while the events are not. */
	error__delete(collector__read(&collector, tracefs, "printk_formats",
				      &collector.data.kernel_strings));
	tracing_data__encode(&collector.data, page, event, section);
	return NULL;
}
