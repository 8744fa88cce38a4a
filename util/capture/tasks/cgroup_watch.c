#include "util/capture/tasks/cgroup_watch.h"

#include "util/base/file.h"
#include "util/event/kernel_features.h"
#include "util/system/container.h"
#include "util/system/container_names.h"

#include <errno.h>
#include <limits.h>
#include <sys/inotify.h>

bool cgroup_watch__is_possible(void)
{
	CLEANUP(cgroup_hierarchy__deinit) struct cgroup_hierarchy hierarchy = {};
	OWNED(error) unmounted = cgroup_hierarchy__init(&hierarchy, NULL);

	return !unmounted && kernel__has(KERNEL_CGROUP_SAMPLES);
}

struct error *cgroup_watch__init(struct cgroup_watch *watch, struct sink *sink, bool uses_inotify)
{
	*watch = (struct cgroup_watch){ .sink = sink };
	TRY(cgroup_hierarchy__init(&watch->hierarchy, NULL));
	if (uses_inotify && (watch->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) < 0)
		return error__errno(errno, "cannot watch for new cgroups");
	watch->uses_inotify = uses_inotify;
	return NULL;
}

static void watched_cgroups__deinit(struct watched_cgroups *cgroups)
{
	vector__for_each (cgroup, cgroups) {
		free(cgroup->path);
		free(cgroup->container);
		free(cgroup->label);
	}
	vector__deinit(cgroups);
}

static void seek_name(struct watched_cgroup *cgroup)
{
	CLEANUP(container_names__deinit) struct container_names names = {};

	cgroup->container = cgroup->container ?: container_names__find(&names, cgroup->path);
}

static void forget_all(struct cgroup_watch *watch)
{
	watched_cgroups__deinit(&watch->known);
	id_map__deinit(&watch->index_by_id);
	id_map__deinit(&watch->index_by_watch);
}

void cgroup_watch__deinit(struct cgroup_watch *watch)
{
	if (watch->uses_inotify)
		close(watch->inotify);
	forget_all(watch);
	id_map__deinit(&watch->gone);
	cgroup_hierarchy__deinit(&watch->hierarchy);
}

/* Returns the index of the cgroup. If it is new and 'news' is set, its record is appended there. */
static uint32_t remember(struct cgroup_watch *watch, uint64_t id, const char *path,
			 struct synthesis *news)
{
	const uint32_t index = id_map__get(&watch->index_by_id, id);

	if (index != ID_NONE)
		return index;
	if (news)
		synthesis__cgroup(news, id, path);
	id_map__set(&watch->index_by_id, id, watch->known.count);
	vector__push(&watch->known, (struct watched_cgroup){ id, xstrdup(path) });
	return watch->known.count - 1;
}

/* Whether the cgroup was not being watched before. */
static bool start_watching(struct cgroup_watch *watch, uint32_t index)
{
	AUTO_FREE char *directory =
		xasprintf("%s%s", watch->hierarchy.mount_point, watch->known.items[index].path);
	const int handle = inotify_add_watch(watch->inotify, directory, IN_CREATE | IN_ONLYDIR);

	if (handle < 0 || id_map__get(&watch->index_by_watch, handle) != ID_NONE)
		return false;
	id_map__set(&watch->index_by_watch, handle, index);
	return true;
}

/* A cgroup may get a child just before it is watched, so new watches call for another walk. */
static void add_subtree(struct cgroup_watch *watch, const char *root, struct synthesis *news)
{
	const char *prefix = root[1] ? root : "";
	CLEANUP(cgroup_hierarchy__deinit)
	struct cgroup_hierarchy subtree = { xasprintf("%s%s", watch->hierarchy.mount_point,
						      prefix) };

	for (bool again = true; again;) {
		CLEANUP(cgroup_list__deinit) struct cgroup_list found = {};

		again = false;
		error__delete(cgroup_hierarchy__walk(&subtree, &found));
		vector__for_each (entry, &found) {
			AUTO_FREE char *path = entry->path[1]
						       ? xasprintf("%s%s", prefix, entry->path)
						       : xstrdup(root);
			const uint32_t index = remember(watch, entry->id, path, news);

			again |= watch->uses_inotify && start_watching(watch, index);
		}
	}
}

static struct watched_cgroup *find(const struct cgroup_watch *watch, uint64_t id)
{
	const uint32_t index = id_map__get(&watch->index_by_id, id);

	return index == ID_NONE ? NULL : &watch->known.items[index];
}

/* Returns those that were known before, to be released. */
static struct watched_cgroups walk_anew(struct cgroup_watch *watch, struct synthesis *news)
{
	const struct watched_cgroups earlier = watch->known;

	watch->known = (struct watched_cgroups){};
	forget_all(watch);
	add_subtree(watch, "/", news);
	watch->count_after_walk = watch->known.count;
	vector__for_each (cgroup, &earlier) {
		if (find(watch, cgroup->id))
			find(watch, cgroup->id)->container = STEAL(cgroup->container);
	}
	return earlier;
}

/* One that is gone now may still have samples on their way, so it is written this last time. */
void cgroup_watch__describe_all(struct cgroup_watch *watch)
{
	CLEANUP(synthesis__deinit) struct synthesis table = {};

	if (!watch->sink)
		return;
	synthesis__init(&table, watch->sink->recording);

	CLEANUP(watched_cgroups__deinit) struct watched_cgroups earlier = walk_anew(watch, &table);

	vector__for_each (entry, &earlier) {
		if (!find(watch, entry->id))
			synthesis__cgroup(&table, entry->id, entry->path);
	}
	sink__add_synthesized(watch->sink, &table);
}

/* Those that are gone get one more turn, since a file that begins now may have their samples. */
bool cgroup_watch__tidy(struct cgroup_watch *watch, struct synthesis *news)
{
	enum { FEWEST = 1024 };
	CLEANUP(id_map__deinit) struct id_map gone_before = {};

	if (watch->known.count < watch->count_after_walk + MAX(watch->count_after_walk / 2, FEWEST))
		return false;
	gone_before = watch->gone;
	watch->gone = (struct id_map){};

	CLEANUP(synthesis__deinit) struct synthesis table;

	synthesis__init(&table, watch->sink->recording);

	/* Without the kernel's records, the walk may be the first to see one. */
	CLEANUP(watched_cgroups__deinit)
	struct watched_cgroups earlier = walk_anew(watch, watch->uses_inotify ? &table : NULL);

	sink__add_synthesized(watch->sink, &table);
	vector__for_each (entry, &earlier) {
		if (find(watch, entry->id))
			continue;
		if (id_map__get(&gone_before, entry->id) != ID_NONE) {
			private_record__append(&news->records, PRIVATE_CGROUP_GONE, news->time,
					       &entry->id, sizeof(entry->id));
			continue;
		}
		id_map__set(&watch->gone, entry->id, true);
		remember(watch, entry->id, entry->path, NULL);
		find(watch, entry->id)->container = STEAL(entry->container);
	}
	watch->count_after_walk = watch->known.count;
	return true;
}

void cgroup_watch__note(struct cgroup_watch *watch, const struct record *record)
{
	struct cgroup_record cgroup;

	if (!record__as_cgroup(record, &cgroup))
		return;
	remember(watch, cgroup.id, cgroup.path, NULL);
	/* A short container's files may be gone by the time that its samples are written. */
	seek_name(find(watch, cgroup.id));
}

void cgroup_watch__introduce(struct cgroup_watch *watch, const struct record *sample)
{
	const uint64_t later_fields = sample->event->attr.sample_type &
				      (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE);
	const size_t from_end = (1 + __builtin_popcountll(later_fields)) * sizeof(uint64_t);
	struct watched_cgroup *cgroup =
		find(watch, load_u64(sample->bytes + sample->size - from_end));

	if (LIKELY(!cgroup || cgroup->was_sampled))
		return;
	cgroup->was_sampled = true;
	seek_name(cgroup);
	if (!cgroup->container)
		return;

	CLEANUP(synthesis__deinit) struct synthesis news;

	synthesis__init(&news, watch->sink->recording);
	news.time = sample->time;
	synthesis__container_name(&news, cgroup->id, cgroup->container);
	sink__add_synthesized(watch->sink, &news);
}

const char *cgroup_watch__container(struct cgroup_watch *watch, uint64_t id)
{
	struct watched_cgroup *cgroup = find(watch, id);
	CLEANUP(container__deinit) struct container by_path = {};

	if (!cgroup || cgroup->label)
		return cgroup ? cgroup->label : NULL;
	seek_name(cgroup);
	container__init(&by_path, cgroup->path);
	return cgroup->label = xstrdup(cgroup->container ?: by_path.name);
}

static void handle_change(struct cgroup_watch *watch, const struct inotify_event *change,
			  struct synthesis *news)
{
	const uint32_t index = id_map__get(&watch->index_by_watch, change->wd);

	if (change->mask & IN_Q_OVERFLOW)
		add_subtree(watch, "/", news);
	if (!(change->mask & IN_ISDIR) || index == ID_NONE)
		return;

	const char *parent = watch->known.items[index].path;
	AUTO_FREE char *path = xasprintf("%s/%s", parent[1] ? parent : "", change->name);
	const size_t known = watch->known.count;

	add_subtree(watch, path, news);
	for (size_t i = known; i < watch->known.count; i++)
		seek_name(&watch->known.items[i]);
}

void cgroup_watch__collect(struct cgroup_watch *watch)
{
	_Alignas(struct inotify_event) char
		buffer[16 * (sizeof(struct inotify_event) + NAME_MAX + 1)];
	CLEANUP(synthesis__deinit) struct synthesis news = {};

	if (!watch->uses_inotify)
		return;
	synthesis__init(&news, watch->sink->recording);
	for (ssize_t size = 0; (size = read(watch->inotify, buffer, sizeof(buffer))) > 0;) {
		for (const char *at = buffer; at < buffer + size;) {
			const struct inotify_event *change = (const void *)at;

			handle_change(watch, change, &news);
			at += sizeof(*change) + change->len;
		}
	}
	sink__add_synthesized(watch->sink, &news);
}

/* -1 if the line is missing. */
static long statistic(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtol(line + strlen(key), NULL, 10) : -1;
}

/*
 * The perf_event controller is meant to be on throughout a v2 hierarchy, but some kernels turn it
 * on only when some other controller is. From Linux 6.12, cgroup.stat counts the cgroups that have
 * it.
 */
static bool only_root_has_controller(const char *mount_point)
{
	AUTO_FREE char *stat = file__read_value("%s/cgroup.stat", mount_point);
	AUTO_FREE char *enabled = file__read_value("%s/cgroup.subtree_control", mount_point);
	const long with_controller = statistic(stat, "nr_subsys_perf_event ");

	if (statistic(stat, "nr_descendants ") <= 0)
		return false;
	return with_controller >= 0 ? with_controller == 1 : enabled && !*enabled;
}

void cgroup_watch__check_controller(struct cgroup_watch *watch)
{
	if (!watch->hierarchy.is_v2 || watch->warned ||
	    !only_root_has_controller(watch->hierarchy.mount_point))
		return;

	AUTO_FREE char *warning =
		xasprintf("no controller was ever enabled on '%s', so the kernel puts every sample "
			  "in the cgroup '/'",
			  watch->hierarchy.mount_point);

	watch->warned = true;
	sink__add_caveat_about(watch->sink, TOPIC_CGROUPS, warning,
			       "enable any controller in its cgroup.subtree_control, or mount a v1 "
			       "hierarchy with 'mount -t cgroup -o perf_event none DIRECTORY'");
}
