#include "util/inject/jit_code.h"

#include "util/base/file.h"
#include "util/inject/code_file.h"
#include "util/symbol/jit/jitdump.h"
#include "util/unwind/unwind_arch.h"

#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

struct conversion {
	struct jit_code *code;
	const struct mmap_record *marker;
	int fd;
	struct stat status;
	struct jitdump dump;
	struct range_map symbols;
};

static void conversion__deinit(struct conversion *conversion)
{
	close_descriptor(&conversion->fd);
	jitdump__deinit(&conversion->dump);
	range_map__deinit(&conversion->symbols);
}

void jit_code__deinit(struct jit_code *code)
{
	vector__deinit(&code->waiting);
	id_map__deinit(&code->dumping_pids);
	text_list__deinit(&code->paths);
}

static struct error *add_function(struct conversion *conversion, const struct symbol *function,
				  struct code_file *file)
{
	const struct mmap_record *marker = conversion->marker;
	const uint64_t size =
		MIN(function->end - function->start, (uint64_t)conversion->status.st_size);
	const uint64_t offset = code_file__add_function(file, function->mangled, size);

	if (pread(conversion->fd, file->image.data + offset, size,
		  (off_t)jitdump__parts(&conversion->dump, function).code) < 0)
		return error__errno(errno, "cannot read it");
	vector__push(&conversion->code->waiting,
		     (struct mmap_record){ marker->pid, marker->pid, function->start, size, offset,
					   .protection = PROT_READ | PROT_EXEC, MAP_PRIVATE,
					   PERF_RECORD_MISC_USER,
					   jitdump__time(&conversion->dump, function) });
	return NULL;
}

/* It holds the mappings that are waiting from 'first' on, but for those that have a file. */
static struct error *write_file(struct conversion *conversion, struct code_file *file, size_t first)
{
	struct jit_code *code = conversion->code;
	const char *dump = conversion->marker->path;
	const struct unwind_arch *arch = unwind_arch__find(code->recording->arch);
	const struct build_id id = code_file__finish(file, arch ? arch->elf_machine : EM_NONE);
	char *path = xasprintf("%.*s/jitted.%d.%zu.so", (int)(strrchr(dump, '/') - dump), dump,
			       conversion->marker->pid, code->paths.count);
	CLEANUP(replacement__deinit) struct replacement written = {};

	vector__push(&code->paths, path);
	for (struct mmap_record *mmap = code->waiting.items + first;
	     mmap < code->waiting.items + code->waiting.count; mmap++) {
		mmap->build_id = mmap->path ? mmap->build_id : id;
		mmap->path = mmap->path ?: path;
	}
	/* Its directory may be another user's, who must not choose where we write. */
	unlink(path);
	TRY(replacement__init(&written, path, (int)conversion->status.st_mode & 0644));
	output__take(&written.out, &file->image);
	return replacement__commit(&written);
}

static struct error *write_alone(struct conversion *conversion, const struct symbol *function,
				 struct cursor frames, bool has_room)
{
	CLEANUP(code_file__deinit) struct code_file file;

	code_file__init(&file);
	TRY(add_function(conversion, function, &file));
	code_file__add_frames(&file, frames);

	struct mmap_record *mmap = vector__last(&conversion->code->waiting);

	mmap->length = has_room ? file.image.length - mmap->file_offset : mmap->length;
	return write_file(conversion, &file, conversion->code->waiting.count - 1);
}

static struct error *write_functions(struct conversion *conversion)
{
	const bool unwinds =
		recording__sample_type(conversion->code->recording) & PERF_SAMPLE_STACK_USER;
	const size_t first = conversion->code->waiting.count;
	CLEANUP(code_file__deinit) struct code_file shared;
	SCRATCH(frames);

	code_file__init(&shared);
	vector__for_each (function, &conversion->symbols.all) {
		frames.length = 0;

		const bool has_room =
			unwinds && jitdump__read_unwinding(&conversion->dump, conversion->fd,
							   *function, &frames);

		TRY(frames.length > sizeof(uint32_t)
			    ? write_alone(conversion, *function,
					  cursor__over(frames.data, frames.length), has_room)
			    : add_function(conversion, *function, &shared));
	}
	conversion->code->functions += conversion->symbols.all.count;
	return shared.names.length > 1 ? write_file(conversion, &shared, first) : NULL;
}

static int compare_times(const void *first, const void *second)
{
	const struct mmap_record *left = first, *right = second;

	return COMPARE(right->time, left->time) ?: COMPARE(right->file_offset, left->file_offset);
}

static struct error *convert(struct jit_code *code, const struct mmap_record *marker)
{
	CLEANUP(conversion__deinit) struct conversion conversion = { code, marker, -1 };
	const struct perf_event_attr *attr = &code->recording->events.items[0]->attr;

	if (!attr->use_clockid || attr->clockid != CLOCK_MONOTONIC)
		return error__hint(
			error__new("its times cannot be compared with those of the samples"),
			"record with -k mono");
	TRY(file__open_regular(marker->path, &conversion.fd));
	fstat(conversion.fd, &conversion.status);
	if (conversion.status.st_uid && conversion.status.st_uid != geteuid() && !code->trusts_all)
		return error__hint(error__new("it belongs to uid %u", conversion.status.st_uid),
				   "if you trust it, add -f");
	log__warn_error(code->log, error__wrap(jitdump__read(&conversion.dump, conversion.fd,
							     &conversion.symbols, NULL),
					       "'%s'", marker->path));
	if (conversion.dump.counts_cycles)
		return error__new("it counts time in cycles, which is not supported");
	TRY(write_functions(&conversion));
	vector__sort(&code->waiting, compare_times);
	return NULL;
}

static void give_due(struct jit_code *code, uint64_t time, struct output *before)
{
	struct synthesis news = { code->recording, .records = *before };

	for (; code->waiting.count && vector__last(&code->waiting)->time <= time;
	     code->waiting.count--) {
		news.time = vector__last(&code->waiting)->time;
		synthesis__mmap(&news, vector__last(&code->waiting));
	}
	*before = news.records;
}

struct error *jit_code__follow(struct jit_code *code, const struct record *record,
			       struct output *before, bool *is_kept)
{
	struct mmap_record mmap;
	struct comm_record comm;

	give_due(code, record->time, before);
	if (record->type == PERF_RECORD_COMM && record__as_comm(record, &comm) && comm.exec)
		id_map__remove(&code->dumping_pids, (uint32_t)comm.pid);
	if ((record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2) ||
	    !record__as_mmap(record, &mmap))
		return NULL;
	if (id_map__get(&code->dumping_pids, (uint32_t)mmap.pid) != ID_NONE) {
		*is_kept = !text__after(mmap.path, "//anon") && !text__after(mmap.path, "[anon:") &&
			   !text__after(mmap.path, "/memfd:");
		return NULL;
	}
	if (*mmap.path != '/' || fnmatch("jit-[0-9]*.dump", basename(mmap.path), 0))
		return NULL;
	id_map__set(&code->dumping_pids, (uint32_t)mmap.pid, true);
	return error__wrap(convert(code, &mmap), "the jitdump '%s'", mmap.path);
}
