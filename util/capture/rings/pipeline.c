#include "util/capture/rings/pipeline.h"

#include "util/capture/waits/blocked_threads.h"
#include "util/capture/waits/causes.h"
#include "util/capture/waits/onlooker.h"
#include "util/capture/waits/wait_writer.h"
#include "util/system/quotas.h"

enum { HEADER_SIZE = sizeof(struct perf_event_header), ID_SIZE = sizeof(uint64_t) };
enum { UNHURRIED_BATCHES_PER_MS = 8, LONGEST_DELAY_MS = 8 };

static void prepare_for_waits(struct pipeline *pipeline)
{
	const struct capture_plan *plan = pipeline->attachment->plan;

	if (capture_plan__sampling(plan)->off_cpu)
		pipeline->blocked = blocked_threads__new(&pipeline->filter);
	if (capture_plan__looks_at_waits(plan))
		pipeline->onlooker = onlooker__new(&pipeline->filter);
	if (capture_plan__sampling(plan)->throttling && !plan->wait_probe && quotas__exist())
		sink__add_caveat(
			pipeline->sink,
			"some cgroups have a CPU quota, and their throttling cannot be told "
			"from other delays",
			"that needs Linux 5.15 with BTF, root, and no other clock than -k mono");
}

struct error *pipeline__init(struct pipeline *pipeline, struct attachment *attachment,
			     struct sink *sink)
{
	const struct capture_plan *plan = attachment->plan;

	*pipeline = (struct pipeline){
		.attachment = attachment,
		.sink = sink,
		.own_pid = getpid(),
		.awaits_outsider = plan->per_cpu && plan->permissions.in_pid_namespace,
		.reads_command_lines = capture_plan__sampling(plan)->command_lines,
		.ring_batch = RING_BATCH_EMPTY,
		.flight.records = OUTPUT_MEMORY,
		.python_frames = OUTPUT_MEMORY,
		.probed = OUTPUT_MEMORY,
	};
	if (plan->job.settings->output.overwrite)
		pipeline->flight.capacity = drain__ring_size(attachment->drain, RING_SAMPLES) *
					    cpu_map__count(&plan->job.target->cpus);
	synthesis__init(&pipeline->made_up, sink->recording);
	newcomers__init(&pipeline->newcomers, attachment);
	task_filter__init(&pipeline->filter, sink, &pipeline->cgroups);
	uid_tracker__init(&pipeline->uids, sink, &pipeline->filter.tasks);
	prepare_for_waits(pipeline);
	if (!capture_plan__sampling(plan)->all_cgroups)
		return NULL;

	struct error *error = cgroup_watch__init(&pipeline->cgroups, sink,
						 !attachment__sees_new_cgroups(attachment));

	if (!error || !(capture_plan__sampling(plan)->unasked & TOPIC_CGROUPS))
		return error;
	sink__add_caveat_about(
		sink, TOPIC_CGROUPS, error->message,
		"those that were made later are 'unknown'; raise fs.inotify.max_user_instances");
	error__delete(error);
	return NULL;
}

void pipeline__deinit(struct pipeline *pipeline)
{
	ordering__release_batch(&pipeline->ordering, pipeline->batch);
	ordering__deinit(&pipeline->ordering);
	output__deinit(&pipeline->flight.records);
	output__deinit(&pipeline->python_frames);
	output__deinit(&pipeline->probed);
	synthesis__deinit(&pipeline->made_up);
	ring_batch__deinit(&pipeline->ring_batch);
	vector__deinit(&pipeline->losses_told);
	cgroup_watch__deinit(&pipeline->cgroups);
	command_lines__deinit(&pipeline->command_lines);
	uid_tracker__deinit(&pipeline->uids);
	onlooker__delete(pipeline->onlooker);
	blocked_threads__delete(pipeline->blocked);
	task_filter__deinit(&pipeline->filter);
	newcomers__deinit(&pipeline->newcomers);
}

static void enqueue(struct pipeline *pipeline, struct record *record)
{
	if (!pipeline->batch || pipeline->batch_size + record->size > BATCH_CAPACITY) {
		ordering__release_batch(&pipeline->ordering, pipeline->batch);
		pipeline->batch = ordering__new_batch(&pipeline->ordering);
		pipeline->batch_size = 0;
	}
	record->bytes =
		memcpy(pipeline->batch->bytes + pipeline->batch_size, record->bytes, record->size);
	pipeline->batch_size += record->size;
	ordering__push(&pipeline->ordering, pipeline->batch, record);
}

static void enqueue_all(struct pipeline *pipeline, struct output *records)
{
	struct record record = {};

	for (size_t at = 0; next_record(pipeline->sink->recording, records, &at, &record);)
		enqueue(pipeline, &record);
	records->length = 0;
}

/*
 * Where several software events take a sample of one occurrence, some kernels give them all the id
 * of the first, which may be another program's. Such a sample cannot be told from our other
 * events'.
 */
static bool is_misplaced(struct pipeline *pipeline, const struct record *record, uint32_t slot)
{
	if (slot != ID_NONE || record->type != PERF_RECORD_SAMPLE ||
	    pipeline->sink->recording->events.count == 1)
		return false;
	pipeline->ring_batch.dropped_samples++;
	return true;
}

/* Gives a record the id by which the file knows its event. False if it is to be dropped. */
static bool identify(struct pipeline *pipeline, uint8_t *bytes, struct record *record)
{
	const struct recording *recording = pipeline->sink->recording;
	struct perf_event_header *header = (void *)bytes;
	const bool has_id = recording->events.items[0]->attr.sample_type & PERF_SAMPLE_IDENTIFIER;
	uint8_t *field =
		bytes + (header->type == PERF_RECORD_SAMPLE ? HEADER_SIZE : header->size - ID_SIZE);
	const uint64_t id = has_id ? load_u64(field) : 0;
	const uint32_t slot = has_id ? attachment__slot(pipeline->attachment, id) : 0;
	const uint64_t recorded_id = attachment__recorded_id(pipeline->attachment, slot);

	if (has_id)
		memcpy(field, &recorded_id, ID_SIZE);
	if (header->type == PERF_RECORD_LOST)
		memcpy(bytes + HEADER_SIZE, &recorded_id, ID_SIZE);
	record__init(record, recording, bytes);
	if (UNLIKELY(record->type == PERF_RECORD_MMAP2) && record__has_stray_build_id_bit(record))
		record->misc = header->misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
	return !is_misplaced(pipeline, record, slot) &&
	       !newcomers__is_duplicate(&pipeline->newcomers, record, slot, id);
}

static void note_lost_side_band(struct pipeline *pipeline, uint64_t count)
{
	if (!pipeline->lost_side_band)
		sink__add_caveat(
			pipeline->sink,
			"records of processes or mappings were lost, so some samples may "
			"lack their command or symbol",
			drain__has_refused_side_band(pipeline->attachment->drain)
				? "the output fell behind: write to a faster place"
				: "let the recorder run at a real-time priority, with -r 1");
	pipeline->lost_side_band += count;
}

/* The kernel's filter for --exclude-perf knows only the first of our threads. */
static bool is_excluded_own_sample(const struct pipeline *pipeline, const struct record *sample)
{
	const struct evlist *evlist = pipeline->attachment->lists[LIST_EVENTS];

	return (pid_t)load_u32(sample->bytes + sample->event->plan.tid) == pipeline->own_pid &&
	       evlist->events.items[sample->event->index]->excludes_self;
}

/* 'parent' is 0 for an exec. */
static void note_new_life(struct pipeline *pipeline, int32_t pid, int32_t parent, uint64_t time)
{
	binaries__note_new_life(pipeline->sink->binaries, pid, time);
	if (pipeline->sink->runtimes)
		runtimes__begin_life(pipeline->sink->runtimes, pid, parent, time);
}

/* Its container may be empty before its mappings are known, and its JIT's map be another's. */
static void note_process(struct pipeline *pipeline, const struct record *record)
{
	struct binaries *binaries = pipeline->sink->binaries;
	struct task_record task;
	struct comm_record comm;

	if (record->type == PERF_RECORD_EXIT && record__as_task(record, &task))
		binaries__note_exit(binaries, task.pid, task.tid, record->time);
	if (record->type == PERF_RECORD_FORK && record__as_task(record, &task) &&
	    task.pid != task.parent_pid) {
		note_new_life(pipeline, task.pid, task.parent_pid, record->time);
		if (task_filter__may_select(&pipeline->filter, task.parent_tid))
			binaries__note_process(binaries, task.pid, task.parent_pid);
	}
	if (record->type == PERF_RECORD_COMM && record__as_comm(record, &comm) &&
	    comm.pid == comm.tid) {
		if (comm.exec)
			note_new_life(pipeline, comm.pid, 0, record->time);
		if (task_filter__may_select(&pipeline->filter, comm.tid))
			binaries__note_process(binaries, comm.pid, 0);
	}
}

static void note_outsider(struct pipeline *pipeline, const struct record *sample)
{
	const struct capture_plan *plan = pipeline->attachment->plan;

	if (load_u32(sample->bytes + sample->event->plan.tid) || plan->selection == SELECT_TASKS)
		return;
	pipeline->awaits_outsider = false;
	sink__add_caveat(
		pipeline->sink,
		plan->selection == SELECT_ALL
			? "tasks outside the recorder's pid namespace have no ids or names, "
			  "and are shown together as [outside]"
			: "tasks outside the recorder's pid namespace are left out, "
			  "whoever's they are",
		"record from the host's pid namespace, as with 'docker run --pid=host'");
}

/* Does what cannot wait. Returns whether the record travels on. */
static bool act_on_arrival(struct pipeline *pipeline, enum ring_kind kind,
			   const struct record *record)
{
	struct mmap_record mmap;
	struct lost_record lost;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		if (UNLIKELY(pipeline->attachment->lists[LIST_EVENTS]
				     ->events.items[record->event->index]
				     ->switches_output)) {
			pipeline->asks_for_switch |=
				(pid_t)record->ids.pid != pipeline->own_pid &&
				task_filter__may_select(&pipeline->filter, record->ids.tid);
			return false;
		}
		pipeline->samples_seen++;
		if (UNLIKELY(pipeline->awaits_outsider))
			note_outsider(pipeline, record);
		if (pipeline->reads_command_lines) {
			pipeline->made_up.time = MAX(pipeline->ordering.latest, record->time);
			command_lines__note_sample(&pipeline->command_lines, &pipeline->filter,
						   record, &pipeline->made_up);
		}
		return !is_excluded_own_sample(pipeline, record);
	case PERF_RECORD_MMAP2:
		if (record__as_mmap(record, &mmap) && mmap.pid > 0 &&
		    task_filter__may_select(&pipeline->filter, mmap.tid))
			binaries__open(pipeline->sink->binaries, &mmap);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		note_process(pipeline, record);
		if (pipeline->attachment->plan->finds_newcomers)
			newcomers__note(&pipeline->newcomers, record);
		if (pipeline->onlooker && record->type == PERF_RECORD_EXIT)
			onlooker__note(pipeline->onlooker, record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (pipeline->onlooker)
			onlooker__note(pipeline->onlooker, record);
		break;
	case PERF_RECORD_COMM:
		note_process(pipeline, record);
		uid_tracker__note_comm(&pipeline->uids, record, &pipeline->made_up);
		if (pipeline->reads_command_lines)
			command_lines__note_comm(&pipeline->command_lines, &pipeline->filter,
						 record);
		break;
	case PERF_RECORD_CGROUP:
		cgroup_watch__note(&pipeline->cgroups, record);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		if (!record__as_lost(record, &lost))
			break;
		if (kind == RING_SIDE_BAND) {
			note_lost_side_band(pipeline, lost.count);
			return false;
		}
		*(record->type == PERF_RECORD_LOST ? &pipeline->lost_in_rings
						   : &pipeline->dropped) += lost.count;
		break;
	}
	return true;
}

static void note_for_runtimes(struct pipeline *pipeline, const struct record *record, bool travels)
{
	const struct sink *sink = pipeline->sink;

	runtimes__note_record(sink->runtimes, record,
			      travels ? stack_rewriter__opened_attr(sink->rewriter, record) : NULL,
			      &pipeline->python_frames);
	enqueue_all(pipeline, &pipeline->python_frames);
}

/* Returns its size. */
static uint16_t receive_probed(struct pipeline *pipeline, const uint8_t *record)
{
	if (probe_tag__is_pythons(record__probe_tag(record)))
		return runtimes__receive(pipeline->sink->runtimes, record);
	probed_record__append(&pipeline->probed, record + PROBE_RECORD_AT,
			      load_u32(record + HEADER_SIZE));
	enqueue_all(pipeline, &pipeline->probed);
	return load_u16(record + offsetof(struct perf_event_header, size));
}

/* Appends what must precede the sample of a thread that has not moved since. */
static void read_sleepers_frames(const struct sink *sink, const struct record *sample,
				 struct output *records)
{
	const struct perf_event_attr *attr =
		sink->runtimes ? stack_rewriter__opened_attr(sink->rewriter, sample) : NULL;

	if (attr)
		runtimes__note_sleeper(sink->runtimes, sample, attr, records);
}

static void look_at_waits(struct pipeline *pipeline)
{
	const uint64_t now = timekeeper__now(&pipeline->sink->time);
	CLEANUP(thread_map__deinit) struct thread_map seen = {};
	struct record sample;

	onlooker__look(pipeline->onlooker, now, &pipeline->probed, &seen);
	enqueue_all(pipeline, &pipeline->probed);
	if (!capture_plan__cannot_sample_waits(pipeline->attachment->plan))
		return;
	vector__for_each (thread, &seen.threads) {
		if (!blocked_threads__sample(pipeline->blocked, *thread, now, &sample) ||
		    !load_u64(sample.bytes + sample.event->plan.ip))
			continue;
		read_sleepers_frames(pipeline->sink, &sample, &pipeline->probed);
		enqueue_all(pipeline, &pipeline->probed);
		enqueue(pipeline, &sample);
	}
}

static void receive(struct pipeline *pipeline, enum ring_kind kind)
{
	const struct output *records = &pipeline->ring_batch.records[kind];
	struct runtimes *runtimes = kind == RING_SAMPLES ? pipeline->sink->runtimes : NULL;
	const bool has_probes = pipeline->attachment->lists[LIST_PROBES]->events.count;
	struct record record = {};

	if (runtimes)
		runtimes__begin_reading(runtimes);
	for (size_t at = 0; at < records->length; at += record.size) {
		uint8_t *bytes = (uint8_t *)records->data + at;

		if (has_probes && record__probe_tag(bytes)) {
			record.size = receive_probed(pipeline, bytes);
			continue;
		}

		const bool travels = identify(pipeline, bytes, &record) &&
				     act_on_arrival(pipeline, kind, &record);

		if (runtimes)
			note_for_runtimes(pipeline, &record, travels);
		if (travels)
			enqueue(pipeline, &record);
	}
}

/* Waking for every process is most of what we cost, and is in vain while none brings news. */
static void adapt_wakeup_delay(struct pipeline *pipeline)
{
	const struct runtimes *runtimes = pipeline->sink->runtimes;
	const uint64_t races = binaries__races(pipeline->sink->binaries) +
			       (runtimes ? runtimes__starts(runtimes) : 0);
	const uint32_t read_at_exec =
		(uid_tracker__looks_at_execs(&pipeline->uids) ? TOPIC_USERS : 0) |
		(pipeline->reads_command_lines ? TOPIC_COMMAND_LINES : 0);

	if (races != pipeline->races ||
	    read_at_exec & ~capture_plan__sampling(pipeline->attachment->plan)->unasked)
		pipeline->unhurried_batches = 0;
	else if (pipeline->unhurried_batches < UNHURRIED_BATCHES_PER_MS * LONGEST_DELAY_MS)
		pipeline->unhurried_batches +=
			pipeline->ring_batch.records[RING_SIDE_BAND].length > 0;
	pipeline->races = races;
	drain__allow_delay(pipeline->attachment->drain,
			   pipeline->unhurried_batches / UNHURRIED_BATCHES_PER_MS);
}

/*
 * Changes of uid are collected before the batch is taken. So none is later than the next sweep of
 * the rings, and all that precede the end of a round are here before it is released.
 */
static void take_ring_batch(struct pipeline *pipeline)
{
	uid_tracker__collect(&pipeline->uids, &pipeline->made_up);
	drain__take(pipeline->attachment->drain, &pipeline->ring_batch);
	pipeline->samples_given_up += pipeline->ring_batch.dropped_samples;
	pipeline->stacks_given_up += pipeline->ring_batch.cut_stacks;
	cgroup_watch__collect(&pipeline->cgroups);
	receive(pipeline, RING_SIDE_BAND);
	binaries__end_reading(pipeline->sink->binaries);
	command_lines__collect(&pipeline->command_lines, pipeline->ring_batch.ends_round,
			       &pipeline->made_up);
	adapt_wakeup_delay(pipeline);
	receive(pipeline, RING_SAMPLES);
	if (pipeline->onlooker && pipeline->ring_batch.ends_round)
		look_at_waits(pipeline);
	if (pipeline->ring_batch.dropped_samples) {
		pipeline->dropped += pipeline->ring_batch.dropped_samples;
		pipeline->made_up.time = pipeline->ordering.latest;
		synthesis__lost(&pipeline->made_up, pipeline->ring_batch.dropped_samples);
	}
	enqueue_all(pipeline, &pipeline->made_up.records);
}

/* What falls out of the buffer while no file has begun only updates the table of tasks. */
static void shrink_flight_buffer(struct pipeline *pipeline, size_t size)
{
	struct flight_buffer *flight = &pipeline->flight;
	struct output *records = &flight->records;
	struct record record = {};

	while (records->length - flight->start > size &&
	       next_record(pipeline->sink->recording, records, &flight->start, &record)) {
		flight->start_time = MAX(flight->start_time, record.time);
		task_filter__add(&pipeline->filter, &record);
	}
	if (flight->start > size / 2) {
		records->length -= flight->start;
		memmove(records->data, records->data + flight->start, records->length);
		flight->start = 0;
	}
}

static bool holds_back(const struct pipeline *pipeline)
{
	return pipeline->flight.capacity && !pipeline->filter.catching_up;
}

static void pass_record(struct pipeline *pipeline, const struct record *record)
{
	struct flight_buffer *flight = &pipeline->flight;

	/* The sink shows the binaries each sample that it writes, which may be too late here. */
	if (record->type != PERF_RECORD_SAMPLE ||
	    (holds_back(pipeline) && task_filter__selects(&pipeline->filter, record->ids.tid)))
		binaries__follow(pipeline->sink->binaries, record);
	if (!holds_back(pipeline)) {
		task_filter__add(&pipeline->filter, record);
		return;
	}
	output__bytes(&flight->records, record->bytes, record->size);
	shrink_flight_buffer(pipeline, flight->capacity);
}

static void pass_on(struct pipeline *pipeline)
{
	struct record record;

	while (ordering__pop(&pipeline->ordering, &record, 1)) {
		pipeline->passed = MAX(pipeline->passed, record.time);
		pass_record(pipeline, &record);
	}
}

static void let_go_of_binaries(struct pipeline *pipeline)
{
	struct binaries *binaries = pipeline->sink->binaries;
	SCRATCH(names);
	struct record record;

	binaries__end_round(
		binaries, holds_back(pipeline) ? MAX(pipeline->flight.start_time, 1U) : 0, &names);
	for (size_t at = 0; next_record(pipeline->sink->recording, &names, &at, &record);)
		pass_record(pipeline, &record);
}

static void set_pace(const struct pipeline *pipeline)
{
	const struct runtimes *runtimes = pipeline->sink->runtimes;
	struct drain *drain = pipeline->attachment->drain;

	drain__hurry(drain, pipeline->onlooker ||
				    binaries__are_in_a_hurry(pipeline->sink->binaries) ||
				    (runtimes && runtimes__are_in_a_hurry(runtimes)));
	drain__watch_samples(drain, runtimes && runtimes__watch_samples(runtimes));
}

struct error *pipeline__advance(struct pipeline *pipeline)
{
	take_ring_batch(pipeline);
	set_pace(pipeline);
	if (!pipeline->ring_batch.ends_round)
		return NULL;
	ordering__end_round(&pipeline->ordering);
	pass_on(pipeline);
	let_go_of_binaries(pipeline);
	set_pace(pipeline);
	return sink__end_round(pipeline->sink);
}

void pipeline__tidy(struct pipeline *pipeline)
{
	sink__check_clock(pipeline->sink);
	command_lines__tidy(&pipeline->command_lines);
	if (pipeline->sink->runtimes)
		runtimes__tidy(pipeline->sink->runtimes,
			       holds_back(pipeline) ? pipeline->flight.start_time
						    : pipeline->passed,
			       pipeline->ordering.latest);
	task_table__find_absent(&pipeline->filter.tasks, timekeeper__now(&pipeline->sink->time));
	pipeline->made_up.time = pipeline->ordering.latest;
	/* What the flight buffer holds may still need them. */
	if ((!pipeline->flight.capacity ||
	     pipeline->flight.start_time >= pipeline->cgroups_tidied_at) &&
	    cgroup_watch__tidy(&pipeline->cgroups, &pipeline->made_up))
		pipeline->cgroups_tidied_at = pipeline->ordering.latest;
	enqueue_all(pipeline, &pipeline->made_up.records);
	ordering__shrink(&pipeline->ordering);
}

void pipeline__catch_up(struct pipeline *pipeline)
{
	pipeline->sink->complete_until = timekeeper__now(&pipeline->sink->time);
	drain__sweep(pipeline->attachment->drain);
	take_ring_batch(pipeline);
	ordering__release_until(&pipeline->ordering, UINT64_MAX);
	pass_on(pipeline);
}

/* The records of what happened while /proc was read only correct the table: no file has begun. */
struct error *pipeline__start(struct pipeline *pipeline)
{
	TRY(task_filter__add_running(&pipeline->filter));
	pipeline__catch_up(pipeline);
	pipeline->filter.catching_up = false;
	if (pipeline->flight.capacity) {
		/* Nothing is written, but binaries and cgroups are looked at while they exist. */
		cgroup_watch__describe_all(&pipeline->cgroups);
		task_filter__describe_all(&pipeline->filter);
	}
	return NULL;
}

struct error *pipeline__add_newcomers(struct pipeline *pipeline)
{
	CLEANUP(thread_map__deinit) struct thread_map listed = {};
	CLEANUP(thread_map__deinit) struct thread_map attached = {};

	newcomers__list(&pipeline->newcomers, &listed);
	drain__sweep(pipeline->attachment->drain);
	TRY(pipeline__advance(pipeline));
	newcomers__attach(&pipeline->newcomers, &listed, &attached);
	task_filter__add_newcomers(&pipeline->filter, &attached);
	return NULL;
}

/* 'is_asleep' says that its thread has not moved since. */
static void pass_sleep(struct pipeline *pipeline, const struct record *sample, bool is_asleep)
{
	const struct sink *sink = pipeline->sink;
	SCRATCH(frames);
	struct record record;

	if (is_asleep)
		read_sleepers_frames(sink, sample, &frames);
	if (next_record(sink->recording, &frames, &(size_t){ 0 }, &record))
		task_filter__add(&pipeline->filter, &record);
	task_filter__add(&pipeline->filter, sample);
}

void pipeline__add_blocked_threads(struct pipeline *pipeline, uint64_t time)
{
	CLEANUP(thread_map__deinit) struct thread_map found = {};
	struct record sample;

	blocked_threads__find(pipeline->blocked, time, &found);
	vector__for_each (thread, &found.threads) {
		if (blocked_threads__sample(pipeline->blocked, *thread, time, &sample))
			pass_sleep(pipeline, &sample, true);
	}
	if (pipeline->onlooker)
		onlooker__begin(pipeline->onlooker, &found, time);
}

/* Who holds a mutex now is not always who held it when the wait began. */
void pipeline__take_stock_of_waits(struct pipeline *pipeline)
{
	const struct capture_plan *plan = pipeline->attachment->plan;
	struct probed_thread thread;
	SCRATCH(threads);

	if (pipeline->onlooker) {
		onlooker__forget_looks(pipeline->onlooker);
		look_at_waits(pipeline);
	} else if (pipeline->blocked) {
		wait_probe__flush(plan->wait_probe, &threads);
	}
	for (size_t at = 0; at + sizeof(thread) <= threads.length; at += sizeof(thread)) {
		memcpy(&thread, threads.data + at, sizeof(thread));
		if (thread.left)
			wait_cause__read_futex(&thread.wait.cause, thread.sums.header.tid);
		probed_record__append(&pipeline->probed, &thread, sizeof(thread));
		enqueue_all(pipeline, &pipeline->probed);
	}
}

/* A sleep goes on in the new file, from where the last one, or the flight buffer, has left off. */
static void carry_sleeps(struct pipeline *pipeline)
{
	const struct task_table *tasks = &pipeline->filter.tasks;
	const uint64_t time = MAX(pipeline->sink->last_file_end, pipeline->flight.start_time);
	struct record sample;

	wait_writer__begin_at(pipeline->filter.waits, time);
	if (pipeline->onlooker)
		onlooker__forget_looks(pipeline->onlooker);
	for (size_t i = 0; i < tasks->tasks.count; i++) {
		AUTO_FREE uint8_t *bytes = STEAL(tasks->tasks.items[i].sleep);

		if (!bytes)
			continue;
		record__init(&sample, pipeline->sink->recording, bytes);
		sample.time = MAX(sample.time, time);
		memcpy(bytes + sample.event->plan.tid + sizeof(sample.ids), &sample.time,
		       sizeof(time));
		pass_sleep(pipeline, &sample, !pipeline->flight.capacity);
	}
}

struct error *pipeline__begin_file(struct pipeline *pipeline)
{
	TRY(sink__begin_file(pipeline->sink));
	cgroup_watch__describe_all(&pipeline->cgroups);
	task_filter__begin_file(&pipeline->filter);
	/* In the later files of a series, a task that does nothing takes no room. */
	if (pipeline->sink->files_begun == 1 || pipeline->flight.capacity)
		task_filter__describe_all(&pipeline->filter);
	TRY(sink__end_opening(pipeline->sink));
	carry_sleeps(pipeline);
	shrink_flight_buffer(pipeline, 0);
	set_pace(pipeline);
	return NULL;
}

/* Gives each event what the kernel has counted for it since the last file, and the first the rest.
 */
static void share_out_losses(struct pipeline *pipeline, uint64_t lost)
{
	const struct recording *recording = pipeline->sink->recording;

	vector__extend(&pipeline->losses_told, recording->events.count);
	for (uint32_t event = recording->events.count; lost && event--;) {
		uint64_t *told = &pipeline->losses_told.items[event];
		const uint64_t counted = attachment__lost_samples(pipeline->attachment, event);
		const uint64_t share = event ? MIN(lost, MAX(counted, *told) - *told) : lost;

		if (share)
			synthesis__lost_samples(&pipeline->made_up, recording->events.items[event],
						share);
		*told += share;
		lost -= share;
	}
}

/* A ring reports a loss with its next record, so the very last shows only in the counts. */
static uint64_t unreported_losses(const struct pipeline *pipeline)
{
	uint64_t counted = 0;

	vector__for_each (event, &pipeline->sink->recording->events)
		counted += attachment__lost_samples(pipeline->attachment, (*event)->index);
	return MAX(counted, pipeline->lost_in_rings) - pipeline->lost_in_rings;
}

/* Some readers add up one kind of record and some the other, so each kind gets the whole. */
uint64_t pipeline__account_for_losses(struct pipeline *pipeline, bool is_last)
{
	const struct sink *sink = pipeline->sink;
	const uint64_t unreported = is_last ? unreported_losses(pipeline) : 0;

	pipeline->made_up.time = pipeline->ordering.latest;
	share_out_losses(pipeline, sink->file_lost_records + unreported);
	if (sink->file_lost_samples + unreported)
		synthesis__lost(&pipeline->made_up, sink->file_lost_samples + unreported);
	sink__add_synthesized(pipeline->sink, &pipeline->made_up);
	return pipeline->lost_in_rings + unreported + pipeline->dropped;
}
