#include "util/inject/injector.h"

#include "util/data/write/writer_features.h"
#include "util/symbol/dso_files.h"
#include "util/symbol/listed_build_ids.h"

static void list_mapping(struct injector *injector, const struct mapping *mapping,
			 struct output *before)
{
	if (!mapping || id_map__get(&injector->listed, mapping->dso->id) != ID_NONE)
		return;
	id_map__set(&injector->listed, mapping->dso->id, true);

	const struct elf_file *file =
		mapping->dso->build_id.size
			? NULL
			: dso_table__binary(injector->session->dsos, mapping->dso);
	struct dso known = *mapping->dso;

	known.build_id = file ? file->build_id : known.build_id;
	if (known.build_id.size)
		dso__append_build_id(injector->is_stream ? RECORD_BUILD_ID : 0, &known,
				     injector->is_stream ? before : &injector->section);
}

static void list_address(struct injector *injector, struct process *process, uint64_t address,
			 struct output *before)
{
	list_mapping(injector,
		     address_space__find(&process->space, address)
			     ?: address_space__find(&injector->session->machine.kernel, address),
		     before);
}

static void list_sample(struct injector *injector, const struct sample *sample,
			struct output *before)
{
	struct process *process =
		machine__thread(&injector->session->machine, sample->pid, sample->tid)->process;

	list_address(injector, process, sample->ip, before);
	for (uint64_t i = 0; i < sample->callchain_count; i++)
		list_address(injector, process, load_u64(sample->callchain + i * sizeof(uint64_t)),
			     before);
}

/* Callers that are yet to be unwound may lie in any file. */
static void list_build_ids(struct injector *injector, const struct record *record,
			   struct output *before)
{
	struct machine *machine = &injector->session->machine;
	const bool lists_all =
		injector->build_ids == BUILD_IDS_ALL ||
		recording__sample_type(injector->session->recording) & PERF_SAMPLE_STACK_USER;
	struct mmap_record mmap;

	if (record->type == PERF_RECORD_SAMPLE && record->event &&
	    record__as_sample(record, &injector->sample))
		list_sample(injector, &injector->sample, before);
	if (record->type == PERF_RECORD_SAMPLE || !machine__apply(machine, record) || !lists_all)
		return;
	if ((record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	    record__as_mmap(record, &mmap))
		list_mapping(injector,
			     address_space__find(
				     mmap.pid < 0 ? &machine->kernel
						  : &machine__thread(machine, mmap.pid, mmap.tid)
							     ->process->space,
				     mmap.start),
			     before);
}

static struct error *edit(struct record_editor *editor, const struct record *record,
			  struct output *before, bool *is_kept)
{
	struct injector *injector = CONTAINER_OF(editor, struct injector, editor);

	if (injector->build_ids)
		list_build_ids(injector, record, before);
	return injector->converts_jit ? jit_code__follow(&injector->jit, record, before, is_kept)
				      : NULL;
}

static void finish(struct record_editor *editor, struct recording *copy)
{
	struct injector *injector = CONTAINER_OF(editor, struct injector, editor);

	if (injector->section.length)
		recording__put_feature(copy, FEATURE_BUILD_ID, &injector->section);
	injector->section = injector->section.length ? OUTPUT_MEMORY : injector->section;
}

void injector__init(struct injector *injector, struct session *session)
{
	*injector = (struct injector){ { edit, finish },
				       session,
				       .jit = { session->recording, session->options.reader.force,
						session->log },
				       .section = OUTPUT_MEMORY };
}

void injector__deinit(struct injector *injector)
{
	jit_code__deinit(&injector->jit);
	id_map__deinit(&injector->listed);
	output__deinit(&injector->section);
}
