#include "util/capture/output/synthesis.h"

#include "util/data/write/encode.h"

#include <sys/mman.h>

void synthesis__init(struct synthesis *synthesis, const struct recording *recording)
{
	*synthesis = (struct synthesis){ .recording = recording, .records = OUTPUT_MEMORY };
}

void synthesis__deinit(struct synthesis *synthesis)
{
	output__deinit(&synthesis->records);
}

static const struct recorded_event *first_event(const struct synthesis *synthesis)
{
	return synthesis->recording->events.items[0];
}

/* The recorder asks for none of the other fields that a sample id can have. */
static void end_for_event(struct synthesis *synthesis, const struct recorded_event *event,
			  size_t start, int32_t pid, int32_t tid)
{
	const uint64_t fields = event->attr.sample_type;
	struct output *out = &synthesis->records;

	encode_u32(out, pid);
	encode_u32(out, tid);
	if (fields & PERF_SAMPLE_TIME)
		encode_u64(out, synthesis->time);
	if (fields & PERF_SAMPLE_CPU)
		encode_u64(out, 0);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		encode_u64(out, event->ids.items[0]);
	encode_record_end(out, start);
}

static void end(struct synthesis *synthesis, size_t start, int32_t pid, int32_t tid)
{
	end_for_event(synthesis, first_event(synthesis), start, pid, tid);
}

void synthesis__task(struct synthesis *synthesis, const struct task_record *task)
{
	struct output *out = &synthesis->records;
	const size_t start = encode_record_begin(out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);

	encode_u32(out, task->pid);
	encode_u32(out, task->parent_pid);
	encode_u32(out, task->tid);
	encode_u32(out, task->parent_tid);
	encode_u64(out, synthesis->time);
	end(synthesis, start, task->pid, task->tid);
}

void synthesis__comm(struct synthesis *synthesis, int32_t pid, int32_t tid, const char *comm)
{
	struct output *out = &synthesis->records;
	const size_t start = encode_record_begin(out, PERF_RECORD_COMM, 0);

	encode_u32(out, pid);
	encode_u32(out, tid);
	encode_string(out, comm);
	end(synthesis, start, pid, tid);
}

static void encode_file_identity(struct output *out, const struct mmap_record *mmap)
{
	if (mmap->build_id.size) {
		encode_u32(out, mmap->build_id.size);
		output__bytes(out, mmap->build_id.bytes, BUILD_ID_MAX_SIZE);
		return;
	}
	encode_u32(out, mmap->major);
	encode_u32(out, mmap->minor);
	encode_u64(out, mmap->inode);
	encode_u64(out, mmap->inode_generation);
}

void synthesis__mmap(struct synthesis *synthesis, const struct mmap_record *mmap)
{
	struct output *out = &synthesis->records;
	const bool in_kernel = mmap->pid == -1;
	const uint16_t misc = (in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
			      (mmap->protection & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
			      (mmap->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	const size_t start =
		encode_record_begin(out, in_kernel ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2, misc);

	encode_u32(out, mmap->pid);
	encode_u32(out, mmap->tid);
	encode_u64(out, mmap->start);
	encode_u64(out, mmap->length);
	encode_u64(out, mmap->file_offset);
	if (!in_kernel) {
		encode_file_identity(out, mmap);
		encode_u32(out, mmap->protection);
		encode_u32(out, mmap->flags);
	}
	encode_string(out, mmap->path);
	end(synthesis, start, mmap->tid ? mmap->pid : 0, mmap->tid);
}

void synthesis__ksymbol(struct synthesis *synthesis, const struct ksymbol_record *ksymbol)
{
	struct output *out = &synthesis->records;
	const size_t start = encode_record_begin(out, PERF_RECORD_KSYMBOL, 0);

	encode_u64(out, ksymbol->start);
	encode_u32(out, ksymbol->length);
	output__bytes(out, &ksymbol->type, sizeof(ksymbol->type));
	output__bytes(out, &ksymbol->flags, sizeof(ksymbol->flags));
	encode_string(out, ksymbol->name);
	end(synthesis, start, 0, 0);
}

void synthesis__cgroup(struct synthesis *synthesis, uint64_t id, const char *path)
{
	struct output *out = &synthesis->records;
	const size_t start = encode_record_begin(out, PERF_RECORD_CGROUP, 0);

	encode_u64(out, id);
	encode_string(out, path);
	end(synthesis, start, 0, 0);
}

void synthesis__lost(struct synthesis *synthesis, uint64_t count)
{
	struct output *out = &synthesis->records;
	const size_t start = encode_record_begin(out, PERF_RECORD_LOST, 0);

	encode_u64(out, first_event(synthesis)->ids.items[0]);
	encode_u64(out, count);
	end(synthesis, start, 0, 0);
}

void synthesis__lost_samples(struct synthesis *synthesis, const struct recorded_event *event,
			     uint64_t count)
{
	const size_t start = encode_record_begin(&synthesis->records, PERF_RECORD_LOST_SAMPLES, 0);

	encode_u64(&synthesis->records, count);
	end_for_event(synthesis, event, start, 0, 0);
}

void synthesis__traits(struct synthesis *synthesis, uint32_t traits)
{
	const struct private_format format = { PRIVATE_FORMAT_VERSION, traits };

	private_record__append(&synthesis->records, PRIVATE_FORMAT, 0, &format, sizeof(format));
}

void synthesis__uid(struct synthesis *synthesis, int32_t pid, int32_t tid, uint32_t uid)
{
	const struct private_thread_uid change = { pid, tid, uid };

	private_record__append(&synthesis->records, PRIVATE_THREAD_UID, synthesis->time, &change,
			       sizeof(change));
}

/* A number, and then a text. */
static void add_named(struct synthesis *synthesis, enum private_kind kind, uint64_t time,
		      const void *number, size_t size, const char *text)
{
	SCRATCH(payload);

	output__bytes(&payload, number, size);
	output__bytes(&payload, text, strlen(text) + 1);
	private_record__append(&synthesis->records, kind, time, payload.data, payload.length);
}

void synthesis__user_name(struct synthesis *synthesis, uint32_t uid, const char *name)
{
	add_named(synthesis, PRIVATE_USER_NAME, 0, &uid, sizeof(uid), name);
}

void synthesis__container_name(struct synthesis *synthesis, uint64_t cgroup, const char *name)
{
	add_named(synthesis, PRIVATE_CONTAINER_NAME, synthesis->time, &cgroup, sizeof(cgroup),
		  name);
}

void synthesis__command_line(struct synthesis *synthesis, int32_t pid, const char *text)
{
	add_named(synthesis, PRIVATE_COMMAND_LINE, synthesis->time, &pid, sizeof(pid), text);
}

void synthesis__caveat(struct synthesis *synthesis, const char *warning, const char *hint,
		       uint32_t topics)
{
	SCRATCH(payload);

	output__bytes(&payload, warning, strlen(warning) + 1);
	output__bytes(&payload, hint, strlen(hint) + 1);
	encode_u32(&payload, topics);
	private_record__append(&synthesis->records, PRIVATE_CAVEAT, 0, payload.data,
			       payload.length);
}
