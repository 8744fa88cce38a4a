#include "util/capture/binaries/keeper.h"

#include "util/capture/output/embed.h"
#include "util/symbol/cache.h"
#include "util/symbol/dwarf/dwarf_parts.h"
#include "util/symbol/elf/debug_search.h"

/* What one record has room for, beside a path and a reason. */
enum { NAME_BYTES_PER_RECORD = 48 * 1024 };

static void warn_once(struct keeper *keeper, struct error *error)
{
	if (!error || keeper->has_failed) {
		error__delete(error);
		return;
	}
	keeper->has_failed = true;
	log__warn_error(keeper->log,
			error__wrap(error, "binaries were not cached (-N skips this step)"));
}

void keeper__init(struct keeper *keeper, const struct log *log, bool fills_cache)
{
	*keeper = (struct keeper){ log, fills_cache, WORK_QUEUE_EMPTY };

	/* The end of the recording says what is wrong with it. */
	OWNED(error) malformed = cache__limit(&keeper->limit);

	keeper->fills_cache &= !malformed && keeper->limit;
	keeper->allowance = cache__allowance(keeper->limit);
}

void keeper__deinit(struct keeper *keeper)
{
	work_queue__deinit(&keeper->queue);
}

static struct error *copy_file(const struct held_binary *binary, const struct held_file *held,
			       enum cache_item item, uint64_t *allowance)
{
	OWNED(elf_file) file = elf_file__if_valid(held_file__duplicate(held), binary->path);

	if (!file || !file->build_id.size)
		return NULL;
	if (!cache__touch(&file->build_id, item) && cache__spend(allowance, file->size))
		TRY(cache__add_file(file, item, binary->path));
	if (!binary->root.pid || !elf_file__has_dwarf(file))
		return NULL;
	return dwarf_parts__cache(&file->build_id, item, binary->root.fd, binary->dwarf_path,
				  allowance);
}

/* 'dso' is NULL for a file that was not sampled. */
static struct error *fill_cache(struct keeper *keeper, const struct held_binary *binary,
				struct dso_table *dsos, struct dso *dso)
{
	uint64_t own_allowance = cache__allowance(keeper->limit);
	uint64_t *allowance = dso ? &own_allowance : &keeper->allowance;

	if (!binary->is_reachable) {
		TRY(copy_file(binary, &binary->identity.binary, CACHE_BINARY, allowance));
		TRY(copy_file(binary, &binary->identity.debug, CACHE_DEBUG, allowance));
	}
	TRY(dso ? dso_table__cache(dsos, dso, allowance) : NULL);
	return cache__trim(keeper->limit);
}

static void write_names(struct dso_table *dsos, const struct held_code *code, struct dso_hits *hits,
			struct output *records)
{
	struct symbol_vector rest = hits->symbols;

	do {
		struct symbol_vector some = { rest.items };
		SCRATCH(section);
		SCRATCH(payload);

		for (size_t size = 0; some.count < rest.count; some.count++) {
			size += 3 * sizeof(uint64_t) + strlen(rest.items[some.count]->mangled);
			if (size > NAME_BYTES_PER_RECORD)
				break;
		}
		dso_table__embed(dsos, hits->dso, &some, hits->has_misses, &section);
		output__bytes(&payload, &code->mapping, sizeof(code->mapping));
		output__bytes(&payload, section.data, section.length);
		private_record__append(records, PRIVATE_SYMBOLS, 0, payload.data, payload.length);
		/* A name that fits in no record is left out. */
		some.count = MIN(MAX(some.count, 1U), rest.count);
		rest.items += some.count;
		rest.count -= some.count;
	} while (rest.count);
}

/* As a reader would find the file, so that both come to the same names. */
static void keep_code(struct keeping *keeping, const struct held_code *code)
{
	const struct held_binary *binary = keeping->binary;
	const struct mmap_record mmap = embedded_mapping__restore(&code->mapping, binary->path);
	struct keeper *keeper = keeping->keeper;
	struct file_identity identity = binary->identity;
	const struct log silence = {};
	OWNED(session) session = NULL;
	OWNED(error) error = session__over(&keeper->host, &silence, &session);
	CLEANUP(dso_hits_vector__deinit) struct dso_hits_vector all = {};

	if (error)
		return;
	identity.since = 0;
	dso_table__add_identity(session->dsos, cursor__over(&identity, sizeof(identity)));

	struct dso *dso = dso_table__place(session->dsos, &mmap).dso;

	id_map__for_each (hit, &code->hits)
		frames__add_offset(&session->resolver.frames, dso, PERF_RECORD_MISC_USER, hit->key);
	dso_hits_vector__gather(&all, &session->resolver.frames);
	if (all.count)
		write_names(session->dsos, code, &all.items[dso->id], &keeping->records);
	if (keeper->fills_cache)
		warn_once(keeper, fill_cache(keeper, binary, session->dsos, dso));
}

static void keep(struct work *work)
{
	struct keeping *keeping = CONTAINER_OF(work, struct keeping, work);
	const struct held_binary *binary = keeping->binary;

	vector__for_each (code, &binary->codes) {
		if ((*code)->was_sampled)
			keep_code(keeping, *code);
	}
	if (keeping->keeper->fills_cache && !held_binary__was_sampled(binary))
		warn_once(keeping->keeper, fill_cache(keeping->keeper, binary, NULL, NULL));
}

struct keeping *keeper__add(struct keeper *keeper, struct held_binary *binary)
{
	struct keeping *keeping = xmalloc(sizeof(*keeping));

	*keeping = (struct keeping){ { keep }, keeper, binary, OUTPUT_MEMORY };
	work_queue__add(&keeper->queue, &keeping->work);
	return keeping;
}

const struct output *keeping__records(struct keeping *keeping)
{
	work_queue__await(&keeping->keeper->queue, &keeping->work);
	return &keeping->records;
}

void keeping__delete(struct keeping *keeping)
{
	keeping__records(keeping);
	held_binary__delete(keeping->binary);
	output__deinit(&keeping->records);
	free(keeping);
}
