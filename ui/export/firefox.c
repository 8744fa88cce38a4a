#include "ui/export/firefox.h"

#include "ui/page/flame_palette.h"
#include "util/base/json.h"

enum { FORMAT_VERSION = 27, INTERVAL_PHASE = 1, WAIT_CATEGORY = FLAME_GROUP };

static const char *const category_colors[] = {
	[FLAME_USER] = "orange", [FLAME_INLINED] = "yellow",  [FLAME_JIT] = "green",
	[FLAME_KERNEL] = "blue", [FLAME_UNRESOLVED] = "grey", [WAIT_CATEGORY] = "red",
};

static const char sample_schema[] =
	"{\"stack\":0,\"time\":1,\"eventDelay\":2,\"threadCPUDelta\":3}";
static const char marker_schema[] =
	"{\"name\":0,\"startTime\":1,\"endTime\":2,\"phase\":3,\"category\":4,\"data\":5}";
static const char frame_schema[] =
	"{\"location\":0,\"relevantForJS\":1,\"innerWindowID\":2,\"implementation\":3,\"line\":4,"
	"\"column\":5,\"category\":6,\"subcategory\":7}";
static const char wait_schema[] =
	"[{\"name\":\"Wait\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],"
	"\"chartLabel\":\"{marker.data.awaited}\",\"tableLabel\":\"{marker.data.awaited}\","
	"\"data\":["
	"{\"key\":\"awaited\",\"label\":\"For\",\"format\":\"string\",\"searchable\":true},"
	"{\"key\":\"waker\",\"label\":\"Woken by\",\"format\":\"string\",\"searchable\":true},"
	"{\"key\":\"waits\",\"label\":\"Waits\",\"format\":\"integer\"}]}]";

struct exporter {
	const struct flame *flame;
	uint32_t event;
	uint64_t origin;
	struct json json;
};

/* Each thread has tables of its own. Its strings are the states, and then one for each frame. */
struct tables {
	struct id_map frame_by_label, node_by_edge, node_by_stack;
	struct u32_vector labels;
	struct u64_vector edges; /* a parent plus one, and a frame */
};

static void tables__deinit(struct tables *tables)
{
	id_map__deinit(&tables->frame_by_label);
	id_map__deinit(&tables->node_by_edge);
	id_map__deinit(&tables->node_by_stack);
	vector__deinit(&tables->labels);
	vector__deinit(&tables->edges);
}

static uint32_t node_of(struct tables *tables, const struct flame *flame, uint32_t stack)
{
	const struct label_path path = label_path__get(&flame->stacks, stack);
	uint32_t node = id_map__get(&tables->node_by_stack, stack);

	if (node != ID_NONE)
		return node;
	for (const uint32_t *label = path.labels; label < path.labels + path.depth; label++) {
		if (id_map__get(&tables->frame_by_label, *label) == ID_NONE) {
			id_map__set(&tables->frame_by_label, *label, tables->labels.count);
			vector__push(&tables->labels, *label);
		}

		const uint64_t edge =
			(uint64_t)(node + 1) << 32 | id_map__get(&tables->frame_by_label, *label);

		if (id_map__get(&tables->node_by_edge, edge) == ID_NONE) {
			id_map__set(&tables->node_by_edge, edge, tables->edges.count);
			vector__push(&tables->edges, edge);
		}
		node = id_map__get(&tables->node_by_edge, edge);
	}
	id_map__set(&tables->node_by_stack, stack, node);
	return node;
}

static const struct flame_context *context_of(const struct flame *flame,
					      const struct moment *moment)
{
	return flame__context(flame, flame->rows.items[moment->entry].context);
}

static bool is_wait(const struct flame *flame, const struct moment *moment)
{
	return flame->events.items[context_of(flame, moment)->event].is_off_cpu;
}

static uint64_t start_of(const struct flame *flame, const struct moment *moment)
{
	return moment->time - (is_wait(flame, moment) ? MIN(moment->period, moment->time) : 0);
}

static void put_milliseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
	json__unsigned(json, key, nanoseconds / NSEC_PER_MSEC);
	output__char(json->out, '.');
	output__zero_padded(json->out, nanoseconds % NSEC_PER_MSEC, 6);
}

static void put_raw(struct json *json, const char *key, const char *text)
{
	output__text(json__value(json, key), text);
}

static void begin_table(struct json *json, const char *key, const char *schema)
{
	json__open(json, key, '{');
	put_raw(json, "schema", schema);
	json__open(json, "data", '[');
}

static void end_table(struct json *json)
{
	json__close(json, ']');
	json__close(json, '}');
}

static void put_sample(struct exporter *exporter, struct tables *tables,
		       const struct moment *moment)
{
	const struct flame *flame = exporter->flame;
	const struct flame_event *event = &flame->events.items[exporter->event];
	struct json *json = &exporter->json;

	json__open(json, NULL, '[');
	json__unsigned(json, NULL, node_of(tables, flame, flame->rows.items[moment->entry].stack));
	put_milliseconds(json, NULL, start_of(flame, moment) - exporter->origin);
	json__unsigned(json, NULL, 0);
	json__unsigned(json, NULL,
		       is_wait(flame, moment) ? 0
		       : event->counts_time   ? moment->period
					      : event->interval);
	json__close(json, ']');
}

static void put_identity(struct json *json, const char *name, const struct flame_context *context)
{
	json__text(json, "name", name);
	json__text(json, "processType", "default");
	json__signed(json, "pid", context->pid);
	json__signed(json, "tid", context->tid);
	json__text(json, "unregisterTime", NULL);
}

static void put_marker(struct exporter *exporter, struct tables *tables,
		       const struct moment *moment)
{
	const struct flame *flame = exporter->flame;
	const struct flame_context *context = context_of(flame, moment);
	struct json *json = &exporter->json;

	json__open(json, NULL, '[');
	json__unsigned(json, NULL, context->state);
	put_milliseconds(json, NULL, start_of(flame, moment) - exporter->origin);
	put_milliseconds(json, NULL, moment->time - exporter->origin);
	json__unsigned(json, NULL, INTERVAL_PHASE);
	json__unsigned(json, NULL, WAIT_CATEGORY);
	json__open(json, NULL, '{');
	json__text(json, "type", "Wait");
	json__text(json, "awaited", names__get(&flame->names, context->awaited)->raw);
	json__text(json, "waker", names__get(&flame->names, context->waker)->raw);
	json__unsigned(json, "waits", moment->count);
	json__open(json, "stack", '{');
	put_identity(json, "SyncProfile", context);
	json__text(json, "registerTime", NULL);
	begin_table(json, "markers", marker_schema);
	end_table(json);
	begin_table(json, "samples", sample_schema);
	put_sample(exporter, tables, moment);
	end_table(json);
	json__close(json, '}');
	json__close(json, '}');
	json__close(json, ']');
}

static void put_tables(struct exporter *exporter, const struct tables *tables)
{
	const struct flame_label *labels = exporter->flame->labels.items;
	struct json *json = &exporter->json;

	begin_table(json, "stackTable", "{\"prefix\":0,\"frame\":1}");
	vector__for_each (edge, &tables->edges) {
		json__open(json, NULL, '[');
		if (*edge >> 32)
			json__unsigned(json, NULL, (*edge >> 32) - 1);
		else
			json__text(json, NULL, NULL);
		json__unsigned(json, NULL, (uint32_t)*edge);
		json__close(json, ']');
	}
	end_table(json);
	begin_table(json, "frameTable", frame_schema);
	for (size_t i = 0; i < tables->labels.count; i++)
		output__printf(json__value(json, NULL), "[%zu,false,null,null,null,null,%d,0]",
			       STATE_COUNT + i, labels[tables->labels.items[i]].kind);
	end_table(json);
	json__open(json, "stringTable", '[');
	for (enum wait_state state = 0; state < STATE_COUNT; state++)
		json__text(json, NULL, wait_state_names[state]);
	vector__for_each (label, &tables->labels) {
		const char *name = labels[*label].name->raw, *object = labels[*label].object->raw;
		/* What begins with 0x would be taken for an address that is yet to be named. */
		AUTO_FREE char *location =
			xasprintf("%s%s (in %s)", text__after(name, "0x") ? "function at " : "",
				  name, *object ? object : "unknown");

		json__text(json, NULL, location);
	}
	json__close(json, ']');
}

/* A label is a name, and then an id in parentheses. To be freed. */
static char *name_of_group(const struct flame *flame, const struct flame_context *context,
			   enum flame_grouping grouping)
{
	const char *label = flame->labels.items[context->groups[grouping]].name->raw;

	return xstrndup(label, strrchr(label, '(') - label - 1);
}

static void put_thread(struct exporter *exporter, const struct moment *first,
		       const struct moment *end)
{
	const struct flame *flame = exporter->flame;
	const struct flame_context *context = context_of(flame, end - 1);
	AUTO_FREE char *name = name_of_group(flame, context, GROUP_BY_THREAD);
	AUTO_FREE char *process = name_of_group(flame, context, GROUP_BY_PROCESS);
	CLEANUP(tables__deinit) struct tables tables = {};
	struct json *json = &exporter->json;

	json__space(json, "\n");
	json__open(json, NULL, '{');
	put_identity(json, name, context);
	json__text(json, "processName", process);
	json__unsigned(json, "registerTime", 0);
	begin_table(json, "samples", sample_schema);
	for (const struct moment *moment = first; moment < end; moment++) {
		if (context_of(flame, moment)->event == exporter->event && !is_wait(flame, moment))
			put_sample(exporter, &tables, moment);
	}
	end_table(json);
	begin_table(json, "markers", marker_schema);
	for (const struct moment *moment = first; moment < end; moment++) {
		if (is_wait(flame, moment))
			put_marker(exporter, &tables, moment);
	}
	end_table(json);
	put_tables(exporter, &tables);
	json__close(json, '}');
}

static void put_meta(struct exporter *exporter, const struct session *session)
{
	const struct recording *recording = session->recording;
	const struct flame_event *event = &exporter->flame->events.items[exporter->event];
	const struct amount total = flame__total(exporter->flame, exporter->event, FLAME_AFTER);
	const uint64_t interval = event->counts_time && !event->is_off_cpu && total.samples
					  ? total.period / total.samples
					  : event->interval;
	struct json *json = &exporter->json;

	json__open(json, "meta", '{');
	json__unsigned(json, "version", FORMAT_VERSION);
	put_milliseconds(json, "startTime",
			 session->series ? exporter->origin
					 : wall_clock__of(session->clock, exporter->origin));
	json__text(json, "shutdownTime", NULL);
	put_milliseconds(json, "interval", interval ?: NSEC_PER_MSEC);
	output__text(json->out, ",\"stackwalk\":1,\"debug\":0,\"gcpoison\":0,\"asyncstack\":0,"
				"\"processType\":0,\"presymbolicated\":true");
	if (interval)
		put_raw(json, "sampleUnits",
			"{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
	json__text(json, "product", event->name->raw);
	json__text(json, "oscpu", "Linux");
	json__unsigned(json, "logicalCPUs", recording->cpus_online);
	json__open(json, "categories", '[');
	for (size_t i = 0; i < ARRAY_SIZE(category_colors); i++)
		output__printf(json__value(json, NULL),
			       "{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
			       i == WAIT_CATEGORY ? "wait" : flame_kind__name(i),
			       category_colors[i]);
	json__close(json, ']');
	put_raw(json, "markerSchema", wait_schema);
	json__close(json, '}');
}

static int compare_threads(const struct moment *left, const struct moment *right,
			   const struct flame *flame)
{
	const struct flame_context *a = context_of(flame, left), *b = context_of(flame, right);

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);
}

static int compare_moments(const void *left_item, const void *right_item, void *flame)
{
	const struct moment *left = left_item, *right = right_item;

	return compare_threads(left, right, flame) ?: COMPARE(left->time, right->time);
}

void firefox__write(struct flame *flame, uint32_t event, const struct session *session,
		    struct output *out)
{
	struct exporter exporter = {
		flame, event, flame->moments.all.count ? UINT64_MAX : 0, { out }
	};
	struct moment *moments = flame->moments.all.items;
	const size_t count = flame->moments.all.count;

	if (count)
		qsort_r(moments, count, sizeof(*moments), compare_moments, flame);
	vector__for_each (moment, &flame->moments.all)
		exporter.origin = MIN(exporter.origin, start_of(flame, moment));
	json__open(&exporter.json, NULL, '{');
	put_meta(&exporter, session);
	output__text(out, ",\"libs\":[],\"pausedRanges\":[],\"processes\":[]");
	json__open(&exporter.json, "threads", '[');
	for (size_t first = 0, end = 1; first < count; end++) {
		if (end < count && compare_threads(&moments[first], &moments[end], flame) == 0)
			continue;
		put_thread(&exporter, moments + first, moments + end);
		first = end;
	}
	output__text(out, "\n]}\n");
}
