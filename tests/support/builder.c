#include "tests/support/builder.h"

#include <err.h>
#include <sys/mman.h>

static void put_u32(struct output *out, uint32_t value)
{
	output__bytes(out, &value, sizeof(value));
}

static void put_u64(struct output *out, uint64_t value)
{
	output__bytes(out, &value, sizeof(value));
}

static void put_string(struct output *out, const char *text)
{
	output__bytes(out, text, strlen(text) + 1);
}

static void pad(struct output *out)
{
	output__repeat(out, 0, roundup(out->length, 8) - out->length);
}

static void put_feature_string(struct output *out, const char *text)
{
	const size_t size = roundup(strlen(text) + 1, 64);

	put_u32(out, size);
	output__text(out, text);
	output__repeat(out, 0, size - strlen(text));
}

static void put_task(struct output *out, struct builder_origin at)
{
	put_u32(out, at.pid);
	put_u32(out, at.tid || at.pid < 0 ? at.tid : at.pid);
}

static void put_record(struct output *out, uint32_t type, uint16_t misc, const struct output *body)
{
	const struct perf_event_header header = { type, misc, sizeof(header) + body->length };

	output__bytes(out, &header, sizeof(header));
	output__bytes(out, body->data, body->length);
}

void builder__init(struct builder *builder)
{
	*builder = (struct builder){ .data = OUTPUT_MEMORY };
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		builder->features[i] = OUTPUT_MEMORY;
}

void builder__deinit(struct builder *builder)
{
	vector__deinit(&builder->events);
	output__deinit(&builder->data);
	for (size_t i = 0; i < FEATURE_LIMIT; i++)
		output__deinit(&builder->features[i]);
}

uint32_t builder__event(struct builder *builder, const char *name, struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	attr.sample_type |= BUILDER_SAMPLE_TYPE;
	attr.sample_id_all = 1;
	vector__push(&builder->events, (struct builder_event){ attr, name });
	return builder->events.count - 1;
}

uint32_t builder__cpu_clock(struct builder *builder, uint64_t sample_bits)
{
	return builder__event(builder, "cpu-clock",
			      (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
							.freq = 1,
							.sample_freq = 4000,
							.sample_type = sample_bits });
}

void builder__feature(struct builder *builder, unsigned int feature, const void *bytes, size_t size)
{
	output__bytes(&builder->features[feature], bytes, size);
}

void builder__text_feature(struct builder *builder, unsigned int feature, const char *text)
{
	put_feature_string(&builder->features[feature], text);
}

void builder__cpus(struct builder *builder, uint32_t count)
{
	builder__feature(builder, FEATURE_CPU_COUNTS, (uint32_t[]){ count, count }, 8);
}

void builder__record(struct builder *builder, uint32_t type, uint16_t misc, const void *body,
		     size_t size, const struct builder_origin *at)
{
	SCRATCH(whole);

	output__bytes(&whole, body, size);
	if (at) {
		pad(&whole);
		put_task(&whole, *at);
		put_u64(&whole, at->time);
		put_u64(&whole, at->cpu);
		put_u64(&whole, 1);
	}
	put_record(&builder->data, type, misc, &whole);
}

void builder__sample(struct builder *builder, struct builder_sample sample)
{
	const uint64_t type = builder->events.items[sample.event].attr.sample_type;
	const uint8_t usual_mode =
		sample.ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	SCRATCH(body);

	put_u64(&body, sample.event + 1);
	put_u64(&body, sample.ip);
	put_task(&body, sample.at);
	put_u64(&body, sample.at.time);
	if (type & PERF_SAMPLE_ADDR)
		put_u64(&body, sample.addr);
	put_u64(&body, sample.at.cpu);
	put_u64(&body, sample.period ? sample.period : 1);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		put_u64(&body, sample.callchain_count);
		output__bytes(&body, sample.callchain, sample.callchain_count * sizeof(uint64_t));
	}
	if (type & PERF_SAMPLE_RAW) {
		put_u32(&body, roundup(sample.raw_size + 4, 8) - 4);
		output__bytes(&body, sample.raw, sample.raw_size);
		pad(&body);
	}
	if (type & PERF_SAMPLE_CGROUP)
		put_u64(&body, sample.cgroup);
	put_record(&builder->data, PERF_RECORD_SAMPLE, sample.mode ? sample.mode : usual_mode,
		   &body);
}

void builder__mmap(struct builder *builder, struct builder_mmap mmap)
{
	uint16_t misc = mmap.at.pid < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	SCRATCH(body);

	put_task(&body, mmap.at);
	put_u64(&body, mmap.start);
	put_u64(&body, mmap.length);
	put_u64(&body, mmap.file_offset);
	if (mmap.build_id) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		put_u32(&body, 20);
		output__bytes(&body, mmap.build_id, 20);
	} else {
		put_u64(&body, 0);
		put_u64(&body, mmap.inode);
		put_u64(&body, 0);
	}
	put_u32(&body, PROT_READ | PROT_EXEC);
	put_u32(&body, MAP_PRIVATE);
	put_string(&body, mmap.path);
	builder__record(builder, PERF_RECORD_MMAP2, misc, body.data, body.length, &mmap.at);
}

void builder__comm(struct builder *builder, struct builder_origin at, const char *comm, bool exec)
{
	SCRATCH(body);

	put_task(&body, at);
	put_string(&body, comm);
	builder__record(builder, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, body.data,
			body.length, &at);
}

static void add_task_record(struct builder *builder, uint32_t type, struct builder_origin at,
			    int32_t parent_pid, int32_t parent_tid)
{
	SCRATCH(body);

	put_u32(&body, at.pid);
	put_u32(&body, parent_pid);
	put_u32(&body, at.tid ? at.tid : at.pid);
	put_u32(&body, parent_tid);
	put_u64(&body, at.time);
	builder__record(builder, type, 0, body.data, body.length, &at);
}

void builder__fork(struct builder *builder, struct builder_origin child, int32_t parent_pid,
		   int32_t parent_tid)
{
	add_task_record(builder, PERF_RECORD_FORK, child, parent_pid, parent_tid);
}

void builder__exit(struct builder *builder, struct builder_origin at)
{
	add_task_record(builder, PERF_RECORD_EXIT, at, 1, 1);
}

void builder__switch(struct builder *builder, struct builder_origin at, bool out, bool preempted)
{
	const uint16_t misc = (out ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
			      (preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);

	builder__record(builder, PERF_RECORD_SWITCH, misc, NULL, 0, &at);
}

void builder__lost(struct builder *builder, struct builder_origin at, uint64_t count)
{
	builder__record(builder, PERF_RECORD_LOST, 0, (uint64_t[]){ 1, count }, 16, &at);
}

void builder__cgroup(struct builder *builder, uint64_t id, const char *path)
{
	SCRATCH(body);

	put_u64(&body, id);
	put_string(&body, path);
	builder__record(builder, PERF_RECORD_CGROUP, 0, body.data, body.length,
			&(struct builder_origin){});
}

void builder__round(struct builder *builder)
{
	builder__record(builder, RECORD_FINISHED_ROUND, 0, NULL, 0, NULL);
}

static void add_private(struct builder *builder, enum private_kind kind, uint64_t time,
			const void *payload, size_t size)
{
	SCRATCH(body);

	output__text(&body, PRIVATE_MAGIC);
	put_u64(&body, time);
	put_u32(&body, kind);
	put_u32(&body, size);
	output__bytes(&body, payload, size);
	output__repeat(&body, 0, PRIVATE_RECORD_MIN_SIZE - 8 - (int64_t)body.length);
	pad(&body);
	put_record(&builder->data, RECORD_EVENT_TYPE, 0, &body);
}

void builder__traits(struct builder *builder, uint32_t traits)
{
	builder->is_ours = true;
	add_private(builder, PRIVATE_FORMAT, 0, (uint32_t[]){ PRIVATE_FORMAT_VERSION, traits }, 8);
}

void builder__uid(struct builder *builder, struct builder_origin at, uint32_t uid)
{
	add_private(builder, PRIVATE_THREAD_UID, at.time,
		    (uint32_t[]){ at.pid, at.tid ? at.tid : at.pid, uid }, 12);
}

void builder__user(struct builder *builder, uint32_t uid, const char *name)
{
	SCRATCH(payload);

	put_u32(&payload, uid);
	put_string(&payload, name);
	add_private(builder, PRIVATE_USER_NAME, 0, payload.data, payload.length);
}

static void describe_events(struct builder *builder)
{
	struct output *section = &builder->features[FEATURE_EVENT_DESC];

	section->length = 0;
	put_u32(section, builder->events.count);
	put_u32(section, sizeof(struct perf_event_attr));
	vector__for_each (event, &builder->events) {
		output__bytes(section, &event->attr, sizeof(event->attr));
		put_u32(section, 1);
		put_feature_string(section, event->name);
		put_u64(section, event - builder->events.items + 1);
	}
}

static void lay_out_pipe(const struct builder *builder, struct output *file)
{
	SCRATCH(body);

	output__text(file, FILE_MAGIC);
	put_u64(file, PIPE_HEADER_SIZE);
	vector__for_each (event, &builder->events) {
		body.length = 0;
		output__bytes(&body, &event->attr, sizeof(event->attr));
		put_u64(&body, event - builder->events.items + 1);
		put_record(file, RECORD_ATTR, 0, &body);
	}
	for (size_t i = 0; i < FEATURE_LIMIT; i++) {
		if (!builder->features[i].length)
			continue;
		body.length = 0;
		put_u64(&body, i);
		output__bytes(&body, builder->features[i].data, builder->features[i].length);
		put_record(file, RECORD_FEATURE, 0, &body);
	}
	output__bytes(file, builder->data.data, builder->data.length);
}

static void lay_out_file(const struct builder *builder, struct output *file)
{
	const size_t count = builder->events.count;
	struct file_header header = {
		.magic = FILE_MAGIC,
		.size = sizeof(header),
		.attr_size = sizeof(struct perf_event_attr) + sizeof(struct file_section),
	};
	size_t features = 0;

	header.attrs =
		(struct file_section){ sizeof(header) + count * 8, count * header.attr_size };
	header.data.offset = header.attrs.offset + header.attrs.size;
	header.data.size = builder->unfinished ? 0 : builder->data.length;
	for (size_t i = 0; i < FEATURE_LIMIT && !builder->unfinished; i++) {
		header.features[i / 64] |= (uint64_t)(builder->features[i].length > 0) << i % 64;
		features += builder->features[i].length > 0;
	}
	output__bytes(file, &header, sizeof(header));
	for (size_t i = 0; i < count; i++)
		put_u64(file, i + 1);
	for (size_t i = 0; i < count; i++) {
		output__bytes(file, &builder->events.items[i].attr, sizeof(struct perf_event_attr));
		put_u64(file, sizeof(header) + i * 8);
		put_u64(file, 8);
	}
	output__bytes(file, builder->data.data, builder->data.length);

	size_t offset = file->length + features * sizeof(struct file_section);

	for (size_t i = 0; i < FEATURE_LIMIT && features; i++) {
		if (!builder->features[i].length)
			continue;
		put_u64(file, offset);
		put_u64(file, builder->features[i].length);
		offset += builder->features[i].length;
	}
	for (size_t i = 0; i < FEATURE_LIMIT && features; i++)
		output__bytes(file, builder->features[i].data, builder->features[i].length);
}

void builder__write(struct builder *builder, const char *path)
{
	SCRATCH(file);
	FILE *stream = fopen(path, "we");

	describe_events(builder);
	if (builder->pipe && builder->is_ours && !builder->unfinished)
		add_private(builder, PRIVATE_END, 0, "", 0);
	if (builder->pipe)
		lay_out_pipe(builder, &file);
	else
		lay_out_file(builder, &file);
	if (!stream || fwrite(file.data, 1, file.length, stream) != file.length || fclose(stream))
		err(EXIT_FAILURE, "cannot write %s", path);
}
