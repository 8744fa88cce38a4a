#include "util/capture/output/embed.h"

#include "util/base/progress.h"
#include "util/data/write/encode.h"
#include "util/data/write/writer_features.h"
#include "util/symbol/cache.h"
#include "util/symbol/identity.h"
#include "util/symbol/kernel/this_machine.h"
#include "util/symbol/listed_build_ids.h"

enum { SAMPLES_PER_LOOK = 1024, HOST_PID = -1 };

void dso_hits_vector__deinit(struct dso_hits_vector *all)
{
	vector__for_each (hits, all)
		vector__deinit(&hits->symbols);
	vector__deinit(all);
}

/* Every address that a reader may ask about becomes a frame. */
static void touch_frames(struct session *session, const struct resolved_sample *sample)
{
	const struct sample *fields = sample->fields;

	resolver__stack(&session->resolver, sample);
	if (!fields->has_rare_fields)
		return;
	for (uint64_t i = 0; i < fields->branch_count; i++) {
		const uint8_t *branch = fields->branches + i * sizeof(struct perf_branch_entry);

		resolver__frame_at(&session->resolver, sample,
				   load_u64(branch + offsetof(struct perf_branch_entry, from)));
		resolver__frame_at(&session->resolver, sample,
				   load_u64(branch + offsetof(struct perf_branch_entry, to)));
	}
}

static struct error *read_samples(struct session *session, const struct log *log)
{
	CLEANUP(progress__deinit) struct progress progress;
	struct session_item item;

	progress__init(&progress, "Embedding symbols (-B skips this)", log);
	for (uint64_t samples = 0;;) {
		TRY(session__next(session, &item));
		if (item.kind == SESSION_END)
			return NULL;
		if (item.kind != SESSION_SAMPLE)
			continue;
		touch_frames(session, item.sample);
		if (++samples % SAMPLES_PER_LOOK == 0) {
			const struct reader_totals totals = reader__totals(session->reader);

			progress__update(&progress, totals.bytes_read, totals.bytes_in_all);
		}
	}
}

void dso_hits_vector__gather(struct dso_hits_vector *all, struct frames *frames)
{
	CLEANUP(id_map__deinit) struct id_map seen = {};

	for (frame_id id = 0; id < frames->all.count; id++) {
		struct dso *dso = frames__get(frames, id)->dso;

		if (!dso)
			continue;
		vector__extend(all, (size_t)dso->id + 1);

		struct dso_hits *hits = &all->items[dso->id];
		const struct symbol *symbol = frames__bounds(frames, id);

		hits->dso = dso;
		hits->has_misses |= !frames__symbol(frames, id);
		if (symbol && id_map__get(&seen, (uintptr_t)symbol) == ID_NONE) {
			id_map__set(&seen, (uintptr_t)symbol, id);
			vector__push(&hits->symbols, symbol);
		}
	}
}

static void add_all_files(struct dso_hits_vector *all, const struct dso_table *dsos)
{
	for (struct dso *dso = dso_table__get(dsos, 0); dso;
	     dso = dso_table__get(dsos, dso->id + 1)) {
		vector__extend(all, (size_t)dso->id + 1);
		if (dso->kind == DSO_FILE)
			all->items[dso->id].dso = dso;
	}
}

static bool is_in_kernel(const struct dso *dso)
{
	return dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE;
}

static void describe(struct session *session, struct dso_hits_vector *all, struct recording *into)
{
	const bool is_our_kernel = recording__kernel_origin(session->recording) == ORIGIN_HERE;
	struct output build_ids = OUTPUT_MEMORY, symbols = OUTPUT_MEMORY;

	vector__for_each (hits, all) {
		struct dso *dso = hits->dso;

		if (!dso || dso->kind == DSO_SOURCE)
			continue;
		if (is_in_kernel(dso) && is_our_kernel)
			dso->build_id = dso->kind == DSO_KERNEL
						? running_kernel__build_id()
						: running_module__build_id(dso->short_name->raw);
		/* Given its build-id, upstream would look for the vdso in ~/.debug alone. */
		if (dso->build_id.size && dso->kind != DSO_VDSO)
			dso__append_build_id(0, dso, &build_ids);
		dso_table__embed(session->dsos, dso, &hits->symbols, hits->has_misses, &symbols);
	}
	if (build_ids.length)
		recording__put_feature(into, FEATURE_BUILD_ID, &build_ids);
	if (symbols.length)
		recording__put_feature(into, FEATURE_EMBEDDED_SYMBOLS, &symbols);
}

static struct error *fill_cache(struct dso_table *dsos, const struct dso_hits_vector *all,
				const struct log *log)
{
	CLEANUP(progress__deinit) struct progress progress;
	struct error *error = NULL;
	uint64_t limit;

	progress__init(&progress, "Caching binaries (-N skips this)", log);
	TRY(cache__limit(&limit));

	uint64_t allowance = cache__allowance(limit);

	vector__for_each (hits, all) {
		progress__update(&progress, hits - all->items, all->count);
		if (hits->dso && limit)
			error = error__first(error, dso_table__cache(dsos, hits->dso, &allowance));
	}
	return error__first(error, cache__trim(limit));
}

struct error *embed__run(const char *path, const struct output_settings *settings,
			 const struct log *log, struct recording *into)
{
	/* What is wrong with the recording is for the recorder and for its readers to say. */
	const struct log silence = {};
	const struct session_options options = { .reader = { .path = path, .force = true } };
	CLEANUP(dso_hits_vector__deinit) struct dso_hits_vector hits = {};
	OWNED(session) session = NULL;

	TRY(session__open(&options, &silence, &session));

	struct error *error = read_samples(session, log);

	dso_hits_vector__gather(&hits, &session->resolver.frames);
	if (settings->lists_all_build_ids)
		add_all_files(&hits, session->dsos);
	describe(session, &hits, into);
	if (!settings->no_cache)
		log__warn_error(log, error__wrap(fill_cache(session->dsos, &hits, log),
						 "binaries were not cached (-N skips this step)"));
	return error;
}
