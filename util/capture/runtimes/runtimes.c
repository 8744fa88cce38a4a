#include "util/capture/runtimes/runtimes.h"

#include "util/base/clock.h"
#include "util/capture/runtimes/runtime_processes.h"
#include "util/capture/runtimes/shortfall.h"
#include "util/runtime/python/merge.h"

#define HURRY (500 * NSEC_PER_MSEC)
#define WATCH (5 * NSEC_PER_SEC)

enum { MOST_STATES = 2048 };

/* The payload of PRIVATE_PYTHON_FRAMES. Frames follow, and after a reading, their places. */
struct frames_header {
	uint64_t time;
	uint64_t reading; /* 0 if they were read at the sample */
	int32_t tid;
	uint16_t depth, is_cut;
};

struct runtimes {
	struct runtime_processes processes;
	struct function_table functions;
	struct python_code_table codes;
	struct python_reader *reader;
	uint64_t starts, hurry_until, watch_until;

	/* On arrival. */
	uint64_t reading;
	struct id_map threads_read; /* in this reading */
	struct cursor probed; /* the python_stack that awaits its sample */
	struct output payload;

	/* When unwinding. */
	uint64_t round, reading_of_round;
	struct frames_header header;
	struct python_stack stack;
	struct python_place places[PYTHON_MOST_FRAMES];
	struct runtime_process *process; /* of the sample in hand */
	VECTOR(struct unwind_state) states;
	struct u64_vector merged;
	struct shortfall python, java;
};

struct runtimes *runtimes__new(const struct python_probe *probe, uint64_t seed)
{
	struct runtimes *runtimes = xcalloc(1, sizeof(*runtimes));

	runtimes->processes.probe = probe;
	runtimes->reader = python_reader__new(&runtimes->codes, seed);
	runtimes->payload = OUTPUT_MEMORY;
	return runtimes;
}

void runtimes__delete(struct runtimes *runtimes)
{
	if (!runtimes)
		return;
	runtime_processes__deinit(&runtimes->processes);
	function_table__deinit(&runtimes->functions);
	python_code_table__deinit(&runtimes->codes);
	python_reader__delete(runtimes->reader);
	id_map__deinit(&runtimes->threads_read);
	output__deinit(&runtimes->payload);
	vector__deinit(&runtimes->states);
	vector__deinit(&runtimes->merged);
	free(runtimes);
}

void runtimes__map(struct runtimes *runtimes, const struct runtime_file *file,
		   const struct mmap_record *mmap)
{
	if (!runtime_processes__map(&runtimes->processes, file, mmap))
		return;
	runtimes->starts++;
	runtime_processes__announce_pending(&runtimes->processes);
	if (file->kind == RUNTIME_HOTSPOT)
		runtimes->hurry_until = clock__now() + HURRY;
	else if (!runtimes->processes.probe)
		runtimes->watch_until = clock__now() + WATCH;
}

void runtimes__begin_life(struct runtimes *runtimes, int32_t pid, int32_t parent, uint64_t time)
{
	runtime_processes__begin_life(&runtimes->processes, pid, parent, time);
}

void runtimes__begin_reading(struct runtimes *runtimes)
{
	runtimes->reading++;
	runtimes->probed = cursor__over(NULL, 0);
	id_map__deinit(&runtimes->threads_read);
	runtime_processes__announce_pending(&runtimes->processes);
}

uint16_t runtimes__receive(struct runtimes *runtimes, const uint8_t *record)
{
	const uint16_t size = load_u16(record + offsetof(struct perf_event_header, size));
	const struct cursor body = cursor__over(record + PROBE_RECORD_AT, size - PROBE_RECORD_AT);

	runtimes->probed = cursor__over(NULL, 0);
	if (record__probe_tag(record) == PYTHON_CODE)
		python_code_table__add(&runtimes->codes, body);
	else
		runtimes->probed = body;
	return size;
}

static struct process_memory *memory_of(const struct runtimes *runtimes,
					struct runtime_process *process)
{
	if (process->pass != runtimes->reading)
		process_memory__begin_pass(&process->memory);
	process->pass = runtimes->reading;
	process->idle_checks = 0;
	return &process->memory;
}

static void send_frames(struct runtimes *runtimes, struct frames_header header, const void *frames,
			const struct python_place *places, struct output *records)
{
	struct output *payload = &runtimes->payload;

	payload->length = 0;
	output__bytes(payload, &header, sizeof(header));
	if (header.depth)
		output__bytes(payload, frames, header.depth * sizeof(struct python_frame));
	if (places)
		output__bytes(payload, places, header.depth * sizeof(*places));
	private_record__append(records, PRIVATE_PYTHON_FRAMES, header.time, payload->data,
			       payload->length);
}

/* False if they are of no use. */
static bool send_probed(struct runtimes *runtimes, struct cursor probed,
			const struct record *sample, struct output *records)
{
	const uint8_t *head = cursor__bytes(&probed, offsetof(struct python_stack, frames));

	if (!head || head[offsetof(struct python_stack, is_broken)])
		return false;

	const uint16_t depth = load_u16(head + offsetof(struct python_stack, depth));
	const uint8_t *frames = cursor__array(&probed, depth, sizeof(struct python_frame));

	if (frames)
		send_frames(runtimes,
			    (struct frames_header){ sample->time, 0, sample->ids.tid, depth,
						    head[offsetof(struct python_stack, is_cut)] },
			    frames, NULL, records);
	return frames;
}

/* Its stack is NULL unless all its frames could be read. */
static struct python_reading read_thread(struct runtimes *runtimes, struct runtime_process *process,
					 const struct record *record,
					 const struct perf_event_attr *attr)
{
	const struct unwind_arch *arch = unwind_arch__find(NULL);
	struct python_reading reading = {};
	struct sample sample = {};
	uint64_t sp = 0;

	if (sample__decode(&sample, attr, &record->event->plan, record->bytes, record->size) &&
	    sample_registers__get(&sample.user_registers, arch->sample_number[arch->sp], &sp))
		reading = python_reader__read(runtimes->reader, memory_of(runtimes, process),
					      &process->python->python, sp);
	return reading.stack && !reading.stack->is_broken ? reading : (struct python_reading){};
}

static void read_from_outside(struct runtimes *runtimes, struct runtime_process *process,
			      const struct record *record, const struct perf_event_attr *attr,
			      struct output *records)
{
	const struct python_reading reading =
		id_map__get(&runtimes->threads_read, record->ids.tid) == ID_NONE
			? read_thread(runtimes, process, record, attr)
			: (struct python_reading){};

	id_map__set(&runtimes->threads_read, record->ids.tid, true);
	send_frames(runtimes,
		    (struct frames_header){ record->time, runtimes->reading, record->ids.tid,
					    reading.stack ? reading.stack->depth : 0 },
		    reading.stack ? reading.stack->frames : NULL, reading.places, records);
}

/* NULL unless it is a sample of a Python that we can read. */
static struct runtime_process *python_of(const struct runtimes *runtimes,
					 const struct record *record)
{
	struct runtime_process *process =
		runtime_processes__find(&runtimes->processes, record->ids.pid, record->time);

	return process && process->python && process->python->file.python.is_known ? process : NULL;
}

void runtimes__note_sleeper(struct runtimes *runtimes, const struct record *record,
			    const struct perf_event_attr *attr, struct output *records)
{
	struct runtime_process *process = python_of(runtimes, record);
	const struct python_stack *stack =
		process ? read_thread(runtimes, process, record, attr).stack : NULL;

	if (stack)
		send_frames(runtimes,
			    (struct frames_header){ record->time, 0, record->ids.tid, stack->depth,
						    stack->is_cut },
			    stack->frames, NULL, records);
}

void runtimes__note_record(struct runtimes *runtimes, const struct record *record,
			   const struct perf_event_attr *attr, struct output *records)
{
	const struct cursor probed = runtimes->probed;
	struct runtime_process *process = attr ? python_of(runtimes, record) : NULL;

	runtimes->probed = cursor__over(NULL, 0);
	if (!process || send_probed(runtimes, probed, record, records))
		return;

	const bool has_probe = runtimes->processes.probe && attr->type != PERF_TYPE_TRACEPOINT;

	if (has_probe && !cursor__left(&probed))
		runtime_processes__announce_again(&runtimes->processes, process);
	read_from_outside(runtimes, process, record, attr, records);
	if (!process->memory.is_forbidden)
		runtimes->watch_until =
			MAX(runtimes->watch_until, clock__now() + (has_probe ? HURRY / 10 : WATCH));
}

uint64_t runtimes__starts(const struct runtimes *runtimes)
{
	return runtimes->starts;
}

bool runtimes__are_in_a_hurry(const struct runtimes *runtimes)
{
	return clock__now() < runtimes->hurry_until;
}

bool runtimes__watch_samples(const struct runtimes *runtimes)
{
	return clock__now() < runtimes->watch_until;
}

void runtimes__take_frames(struct runtimes *runtimes, struct cursor payload)
{
	struct frames_header *header = &runtimes->header;

	memcpy(header, cursor__bytes(&payload, sizeof(*header)), sizeof(*header));
	header->depth = MIN(header->depth, PYTHON_MOST_FRAMES);

	const size_t size = header->depth * sizeof(struct python_frame);

	runtimes->stack.depth = header->depth;
	runtimes->stack.is_cut = header->is_cut;
	memcpy(runtimes->stack.frames, cursor__bytes(&payload, size), size);
	memcpy(runtimes->places, payload.at, MIN(cursor__left(&payload), sizeof(runtimes->places)));
}

static bool has_frames_of(const struct runtimes *runtimes, const struct sample *sample)
{
	return runtimes->header.tid == sample->tid && runtimes->header.time == sample->time;
}

void runtimes__prepare(struct runtimes *runtimes, const struct sample *sample,
		       struct unwound_stack *stack)
{
	struct runtime_process *process = runtimes->process =
		runtime_processes__find(&runtimes->processes, sample->pid, sample->time);

	if (!process)
		return;
	runtimes->round += runtimes->reading_of_round != runtimes->reading;
	runtimes->reading_of_round = runtimes->reading;
	function_table__trim(&runtimes->functions);
	if (process->hotspot) {
		memory_of(runtimes, process);
		if (!process->vm)
			process->vm = hotspot__new(&process->hotspot->file.hotspot,
						   process->hotspot->bias, &process->memory,
						   &runtimes->functions);
		hotspot__begin_sample(process->vm, runtimes->round);
		stack->vm = process->vm;
	}
	if (process->python && has_frames_of(runtimes, sample) && runtimes->header.reading) {
		vector__extend(&runtimes->states, MOST_STATES);
		stack->states = runtimes->states.items;
		stack->state_capacity = MOST_STATES;
	}
}

static bool identify_frames(struct runtimes *runtimes, struct native_stack *native)
{
	struct runtime_process *process = runtimes->process;
	const struct sighting_query query = { runtimes->header.reading,
					      runtimes->reading,
					      &runtimes->codes,
					      runtimes->reader,
					      memory_of(runtimes, process),
					      &process->python->python };

	python_sightings__add(&process->sightings, runtimes->stack.frames, runtimes->places,
			      runtimes->stack.depth, query.reading);
	return native->depth <= MOST_STATES &&
	       native_stack__identify(native, &process->sightings, &query, &runtimes->stack);
}

static void count_python_miss(struct runtimes *runtimes, const struct sample *sample)
{
	const struct runtime_process *process = runtimes->process;
	const struct python_interpreter *interpreter = &process->python->file.python;
	enum shortfall_cause cause = SHORTFALL_TOO_LATE;

	if (!interpreter->is_known) {
		cause = SHORTFALL_VERSION;
		runtimes->python.version = interpreter->process.layout.minor;
		runtimes->python.is_free_threaded = interpreter->is_free_threaded;
	} else if (process->memory.is_forbidden) {
		cause = SHORTFALL_FORBIDDEN;
	} else if (has_frames_of(runtimes, sample) && runtimes->header.reading) {
		cause = SHORTFALL_UNMATCHED;
	}
	runtimes->python.samples[cause]++;
}

static void add_python(struct runtimes *runtimes, const struct sample *sample,
		       struct unwound_stack *stack)
{
	const struct runtime_image *image = runtimes->process->python;
	struct native_stack native = {
		stack->addresses,	   stack->states,	stack->depth,
		stack->end == STACK_WHOLE, &image->file.python, image->bias
	};
	struct u64_vector *merged = &runtimes->merged;

	merged->count = 0;
	if (!has_frames_of(runtimes, sample) ||
	    (runtimes->header.reading && !identify_frames(runtimes, &native)) ||
	    !native_stack__merge(&native, &runtimes->stack, &runtimes->codes, &runtimes->functions,
				 merged)) {
		/* With -X perf, a version that we cannot read names its functions itself. */
		if (native_stack__has_evaluator(&native) &&
		    (image->file.python.is_known || !stack->generated_frames))
			count_python_miss(runtimes, sample);
		return;
	}
	runtimes->python.samples[SHORTFALL_NONE]++;
	stack->depth = MIN(merged->count, stack->capacity);
	memcpy(stack->addresses, merged->items, stack->depth * sizeof(*merged->items));
	if (runtimes->stack.is_cut || merged->count > stack->capacity)
		stack->end = STACK_CUT;
}

static void review_java(struct runtimes *runtimes, const struct unwound_stack *stack)
{
	const struct runtime_process *process = runtimes->process;

	if (hotspot__has_news(process->vm))
		runtimes->hurry_until = clock__now() + HURRY;
	if (stack->generated_frames)
		runtimes->java.samples[!stack->nameless_frames		  ? SHORTFALL_NONE
				       : hotspot__is_unknown(process->vm) ? SHORTFALL_VERSION
				       : process->memory.is_forbidden	  ? SHORTFALL_FORBIDDEN
									  : SHORTFALL_TOO_LATE]++;
}

void runtimes__complete(struct runtimes *runtimes, const struct sample *sample,
			struct unwound_stack *stack, struct output *records)
{
	if (!runtimes->process)
		return;
	if (stack->vm)
		review_java(runtimes, stack);
	if (runtimes->process->python)
		add_python(runtimes, sample, stack);
	runtimes->header.tid = 0;
	function_table__tell(&runtimes->functions, stack->addresses, stack->depth, sample->time,
			     records);
}

void runtimes__begin_file(struct runtimes *runtimes)
{
	function_table__begin_file(&runtimes->functions);
	runtimes->python = runtimes->java = (struct shortfall){};
}

struct error *runtimes__next_warning(struct runtimes *runtimes, bool however_few)
{
	return shortfall__conclude(&runtimes->python, RUNTIME_PYTHON, however_few)
		       ?: shortfall__conclude(&runtimes->java, RUNTIME_HOTSPOT, however_few);
}

void runtimes__tidy(struct runtimes *runtimes, uint64_t passed, uint64_t latest)
{
	runtime_processes__tidy(&runtimes->processes, passed, latest);
	python_code_table__forget(&runtimes->codes, passed, latest);
}
