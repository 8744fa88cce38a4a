#include "util/capture/rings/drain.h"

#include "util/base/clock.h"
#include "util/base/helper_thread.h"
#include "util/base/lock.h"
#include "util/capture/bpf/probe_output.h"
#include "util/capture/plan/call_graph.h"
#include "util/data/write/sample_edit.h"
#include "util/event/diagnosis.h"
#include "util/event/ring.h"
#include "util/system/limits.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#define ROUND_INTERVAL (100 * NSEC_PER_MSEC)
#define HURRIED_ROUND_INTERVAL (10 * NSEC_PER_MSEC)

enum {
	ROUND_SIZE = 8 * 1024 * 1024, /* a reader holds two rounds in memory */
	/* A pause after side-band records lets one wake-up serve a burst. */
	SHORTEST_PAUSE_MS = 1,
	SIDE_BAND_BYTES_PER_MS = 64 * 1024, /* what a CPU makes that does nothing but mmap() */
	STACK_SIZE_UNDER_PRESSURE = 2048,
};

/* An event whose samples hold a copy of the user stack. */
struct stack_event {
	struct perf_event_attr attr;
	struct sample_plan plan;
};

struct ring_set {
	VECTOR(struct ring) rings;
	struct id_map index_by_cpu;
};

struct drain {
	struct drain_options options;
	struct ring_set sets[RING_KINDS];
	/* Drains of one ring of samples each, whose batches this one takes. */
	VECTOR(struct drain *) helpers;
	struct ring_batch helped;
	int ready_fd, wake_fd;
	pthread_t thread;
	bool started;
	_Atomic int pause_ms;
	_Atomic bool must_quit, hurries, watches_samples, may_have_overflowed,
		has_refused_side_band;

	pthread_mutex_t lock; /* for the contents of the rings, and all below */
	struct ring_batch ring_batch;
	size_t bytes_in_round;
	VECTOR(struct stack_event) stack_events; /* by the index of the evsel */
	struct id_map stack_event_by_id;
};

void ring_batch__deinit(struct ring_batch *ring_batch)
{
	for (int kind = 0; kind < RING_KINDS; kind++)
		output__deinit(&ring_batch->records[kind]);
}

static void unmap_rings(struct drain *drain)
{
	for (struct ring_set *set = drain->sets; set < drain->sets + RING_KINDS; set++) {
		vector__for_each (ring, &set->rings)
			ring__deinit(ring);
		vector__deinit(&set->rings);
		id_map__deinit(&set->index_by_cpu);
		*set = (struct ring_set){};
	}
}

struct error *drain__add_cpu(struct drain *drain, enum ring_kind kind, int cpu)
{
	const struct drain_options *options = &drain->options;
	const struct ring_options ring_options = {
		.size = options->ring_sizes[kind],
		.wake_size = kind == RING_SIDE_BAND ? 1 : options->ring_sizes[kind] / 4,
		.use_clock = options->use_clock,
		.clock = options->clock,
	};
	struct ring_set *set = &drain->sets[kind];
	struct ring ring;

	if (id_map__get(&set->index_by_cpu, cpu) != ID_NONE)
		return NULL;
	TRY(ring__init(&ring, cpu, &ring_options));
	id_map__set(&set->index_by_cpu, cpu, set->rings.count);

	LOCKED(&drain->lock);

	vector__push(&set->rings, ring);
	return NULL;
}

static struct error *map_ring_set(struct drain *drain, enum ring_kind kind)
{
	const struct cpu_map *cpus = &drain->options.cpus[kind];

	for (int cpu = cpu_map__first(cpus); cpu >= 0; cpu = cpu_map__next(cpus, cpu))
		TRY(drain__add_cpu(drain, kind, cpu));
	return NULL;
}

static uint64_t bytes_to_lock(const struct drain_options *options)
{
	uint64_t total = 0;

	for (int kind = 0; kind < RING_KINDS; kind++)
		total += cpu_map__count(&options->cpus[kind]) *
			 (options->ring_sizes[kind] + getpagesize());
	return total;
}

/* The user's other recordings hold locked memory too, so only trying tells what is left. */
static struct error *map_rings(struct drain *drain)
{
	size_t *sizes = drain->options.ring_sizes;

	for (;;) {
		OWNED(error) error = map_ring_set(drain, RING_SIDE_BAND);
		const bool side_band_gives = drain->options.fixed_sample_rings ||
					     sizes[RING_SIDE_BAND] > sizes[RING_SAMPLES] / 4;
		size_t *size = &sizes[side_band_gives ? RING_SIDE_BAND : RING_SAMPLES];

		error = error ? error : map_ring_set(drain, RING_SAMPLES);
		if (!error || (error->code != EPERM && error->code != ENOMEM))
			return STEAL(error);
		if (*size <= (size_t)getpagesize())
			return diagnose_ring(error->code, bytes_to_lock(&drain->options),
					     limits__lockable_bytes());
		unmap_rings(drain);
		*size /= 2;
	}
}

struct error *drain__new(const struct drain_options *options, struct drain **made)
{
	struct drain *drain = *made = xmalloc(sizeof(*drain));

	*drain = (struct drain){
		.options = *options,
		.ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.pause_ms = SHORTEST_PAUSE_MS,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.ring_batch = RING_BATCH_EMPTY,
		.helped = RING_BATCH_EMPTY,
	};
	if (drain->ready_fd < 0 || drain->wake_fd < 0)
		return error__errno(errno, "cannot set up the rings");
	if (options->has_helpers)
		drain->options.cpus[RING_SAMPLES] = (struct cpu_map){};
	TRY(map_rings(drain));
	for (int cpu = -1; options->has_helpers &&
			   (cpu = cpu_map__next(&options->cpus[RING_SAMPLES], cpu)) >= 0;) {
		struct drain_options own = drain->options;

		own.has_helpers = false;
		own.backlog_limit /= cpu_map__count(&options->cpus[RING_SAMPLES]);
		own.cpus[RING_SIDE_BAND] = (struct cpu_map){};
		cpu_map__add(&own.cpus[RING_SAMPLES], cpu);
		TRY(drain__new(&own, vector__append(&drain->helpers)));
	}
	return NULL;
}

void drain__delete(struct drain *drain)
{
	if (!drain)
		return;
	if (drain->started) {
		drain->must_quit = true;
		eventfd_write(drain->wake_fd, 1);
		pthread_join(drain->thread, NULL);
	}
	vector__for_each (helper, &drain->helpers)
		drain__delete(*helper);
	vector__deinit(&drain->helpers);
	ring_batch__deinit(&drain->helped);
	unmap_rings(drain);
	close_descriptor(&drain->ready_fd);
	close_descriptor(&drain->wake_fd);
	ring_batch__deinit(&drain->ring_batch);
	vector__deinit(&drain->stack_events);
	id_map__deinit(&drain->stack_event_by_id);
	free(drain);
}

static void add_stack_event(struct drain *drain, const struct evsel *evsel, uint64_t id)
{
	pthread_mutex_lock(&drain->lock);
	vector__extend(&drain->stack_events, evsel->index + 1);

	struct stack_event *event = &drain->stack_events.items[evsel->index];

	event->attr = evsel->attr;
	sample_plan__init(&event->plan, &event->attr);
	id_map__set(&drain->stack_event_by_id, id, evsel->index);
	pthread_mutex_unlock(&drain->lock);
}

struct error *drain__connect(struct drain *drain, enum ring_kind kind, const struct evsel *evsel,
			     const struct event_descriptor *descriptor)
{
	const struct ring_set *set = &drain->sets[kind];
	const uint32_t index = id_map__get(&set->index_by_cpu, descriptor->cpu);

	vector__for_each (helper, &drain->helpers) {
		if (cpu_map__has(&(*helper)->options.cpus[kind], descriptor->cpu))
			return drain__connect(*helper, kind, evsel, descriptor);
	}
	if (index == ID_NONE)
		return error__new("event '%s' opens on CPU %d, which is not being recorded",
				  evsel->name, descriptor->cpu);
	if (evsel->attr.sample_type & PERF_SAMPLE_STACK_USER)
		add_stack_event(drain, evsel, descriptor->id);
	return error__wrap(ring__connect(&set->rings.items[index], descriptor->fd), "event '%s'",
			   evsel->name);
}

/* Samples begin with their id, unless there is only one event. */
static const struct stack_event *find_stack_event(const struct drain *drain, const uint8_t *sample)
{
	const struct stack_event *last = vector__last(&drain->stack_events);

	if (!(last->attr.sample_type & PERF_SAMPLE_IDENTIFIER))
		return last;

	const uint64_t id = load_u64(sample + sizeof(struct perf_event_header));
	const uint32_t index = id_map__get(&drain->stack_event_by_id, id);

	return index == ID_NONE ? NULL : &drain->stack_events.items[index];
}

/* What the backlog's limit leaves for a kind. */
static size_t room_for(const struct drain *drain, enum ring_kind kind)
{
	const size_t limit = drain->options.backlog_limit;

	if (kind == RING_SIDE_BAND)
		return limit / 4;
	return limit - MIN(drain->ring_batch.records[RING_SIDE_BAND].length, limit / 4);
}

static uint32_t probe_tag_at(const struct ring *ring, uint64_t position)
{
	uint8_t spare[PROBE_RECORD_AT + sizeof(uint32_t)];

	return record__probe_tag(ring__bytes(ring, position, sizeof(spare), spare));
}

static void move_record(struct drain *drain, const struct ring *ring, uint64_t position,
			struct perf_event_header header)
{
	struct output *out = &drain->ring_batch.records[RING_SAMPLES];
	const size_t limit = drain->options.backlog_limit;
	const uint32_t probe_tag = probe_tag_at(ring, position);
	const bool is_sample = header.type == PERF_RECORD_SAMPLE && !probe_tag;
	/* A probe takes what it has told of code, and of waits, for known. */
	const size_t room =
		probe_tag && probe_tag != PYTHON_STACK ? 2 * limit : room_for(drain, RING_SAMPLES);

	if (out->length >= room && header.type != PERF_RECORD_LOST) {
		drain->ring_batch.dropped_samples += !probe_tag;
		return;
	}

	uint8_t *into = (uint8_t *)output__reserve(out, header.size);
	const uint8_t *record = ring__bytes(ring, position, header.size, into);
	const struct stack_event *event =
		is_sample && drain->stack_events.count ? find_stack_event(drain, record) : NULL;
	const bool pressed = out->length >= limit / 4;
	const size_t stack_size = pressed ? STACK_SIZE_UNDER_PRESSURE : MAX_STACK_COPY_SIZE;

	if (event) {
		drain->ring_batch.cut_stacks += pressed;
		out->length += sample_record__trim_stack(&event->attr, &event->plan, record,
							 stack_size, into);
	} else {
		memmove(into, record, header.size);
		out->length += header.size;
	}
}

static void empty_ring(struct drain *drain, enum ring_kind kind, struct ring *ring)
{
	struct output *out = &drain->ring_batch.records[kind];
	struct ring_span span = ring__unread(ring);
	const size_t size = span.end - span.start;

	if (!size)
		return;
	/* A ring goes on filling while it is read, so a full one can be seen as two halves. */
	if (kind == RING_SAMPLES && 2 * size + UINT16_MAX > ring->size)
		drain->may_have_overflowed = true;
	if (kind == RING_SIDE_BAND && out->length >= room_for(drain, kind)) {
		drain->has_refused_side_band = true;
		return;
	}
	if (kind == RING_SIDE_BAND ||
	    (!drain->stack_events.count && out->length < room_for(drain, kind))) {
		ring__copy(ring, span.start, size, (uint8_t *)output__reserve(out, size));
		out->length += size;
		ring__release(ring, span.end);
		return;
	}
	while (span.start < span.end) {
		const struct perf_event_header header = ring__header(ring, span.start);

		if (span.start + header.size == span.end &&
		    probe_tag_at(ring, span.start) == PYTHON_STACK)
			break;
		move_record(drain, ring, span.start, header);
		span.start += header.size;
		ring__release(ring, span.start);
	}
}

static void empty_rings(struct drain *drain, enum ring_kind kind)
{
	const size_t before = drain->ring_batch.records[kind].length;

	vector__for_each (ring, &drain->sets[kind].rings)
		empty_ring(drain, kind, ring);
	drain->bytes_in_round += drain->ring_batch.records[kind].length - before;
}

/* While the taker is behind, the records stay with the helper, which has a limit of its own. */
static void take_from_helper(struct drain *drain, struct drain *helper)
{
	struct ring_batch *batch = &drain->ring_batch;
	const struct output *records = &drain->helped.records[RING_SAMPLES];

	if (batch->records[RING_SAMPLES].length >= room_for(drain, RING_SAMPLES)) {
		eventfd_read(helper->ready_fd, &(eventfd_t){ 0 });
		return;
	}
	drain__sweep(helper);
	drain__take(helper, &drain->helped);
	output__bytes(&batch->records[RING_SAMPLES], records->data, records->length);
	drain->bytes_in_round += records->length;
	batch->dropped_samples += drain->helped.dropped_samples;
	batch->cut_stacks += drain->helped.cut_stacks;
	drain->may_have_overflowed = drain->may_have_overflowed || helper->may_have_overflowed;
}

/* Samples go first, so that the side-band records which precede them are in the same batch. */
static void sweep(struct drain *drain, bool with_samples, bool round_is_due)
{
	pthread_mutex_lock(&drain->lock);
	if (with_samples)
		empty_rings(drain, RING_SAMPLES);
	for (size_t i = 0; with_samples && i < drain->helpers.count; i++)
		take_from_helper(drain, drain->helpers.items[i]);
	empty_rings(drain, RING_SIDE_BAND);
	if (with_samples && (round_is_due || drain->bytes_in_round >= ROUND_SIZE)) {
		drain->ring_batch.ends_round = true;
		drain->bytes_in_round = 0;
	}
	pthread_mutex_unlock(&drain->lock);
}

void drain__sweep(struct drain *drain)
{
	sweep(drain, true, false);
}

static bool any_is_ready(const struct pollfd *first, const struct pollfd *end)
{
	while (first < end && !first->revents)
		first++;
	return first < end;
}

DEFINE_VECTOR(poll_list, struct pollfd);

/* Lists the rings anew if one was added. Returns how many entries come before those of side-band.
 */
static size_t list_rings(struct drain *drain, struct poll_list *watched)
{
	LOCKED(&drain->lock);
	const size_t without_side_band =
		1 + drain->helpers.count + drain->sets[RING_SAMPLES].rings.count;

	if (watched->count == without_side_band + drain->sets[RING_SIDE_BAND].rings.count)
		return without_side_band;
	watched->count = 0;
	vector__push(watched, (struct pollfd){ drain->wake_fd, POLLIN });
	vector__for_each (helper, &drain->helpers)
		vector__push(watched, (struct pollfd){ (*helper)->ready_fd, POLLIN });
	for (int kind = 0; kind < RING_KINDS; kind++) {
		vector__for_each (ring, &drain->sets[kind].rings)
			vector__push(watched, (struct pollfd){ ring->fd, POLLIN });
	}
	return without_side_band;
}

static bool has_samples(struct drain *drain)
{
	LOCKED(&drain->lock);

	vector__for_each (ring, &drain->sets[RING_SAMPLES].rings) {
		const struct ring_span span = ring__unread(ring);

		if (span.start != span.end)
			return true;
	}
	vector__for_each (helper, &drain->helpers) {
		if (has_samples(*helper))
			return true;
	}
	return false;
}

static uint64_t round_interval(const struct drain *drain)
{
	return drain->hurries ? HURRIED_ROUND_INTERVAL : ROUND_INTERVAL;
}

static void *drain_until_told(void *argument)
{
	struct drain *drain = argument;
	AUTO_VECTOR struct poll_list watched = {};
	bool pause = false;

	for (uint64_t now = clock__now(), round_began = now; !drain->must_quit;) {
		const size_t without_side_band = list_rings(drain, &watched);
		const uint64_t round_due = MAX(round_began + round_interval(drain), now);
		const bool watches = drain->watches_samples;
		const int longest =
			pause ? drain->pause_ms : (int)howmany(round_due - now, NSEC_PER_MSEC);
		const int ready = poll(watched.items, pause ? without_side_band : watched.count,
				       watches ? MIN(longest, SHORTEST_PAUSE_MS) : longest);
		const bool samples_wait =
			any_is_ready(watched.items + 1, watched.items + without_side_band) ||
			(watches && has_samples(drain));
		eventfd_t wakings = 0;

		if (watched.items[0].revents)
			eventfd_read(drain->wake_fd, &wakings);
		now = clock__now();

		const bool round_is_due = now >= round_due;

		pause = ready > 0 && !samples_wait;
		if (round_is_due)
			round_began = now;
		if (ready > 0 || samples_wait || round_is_due) {
			sweep(drain, samples_wait || round_is_due, round_is_due);
			eventfd_write(drain->ready_fd, 1);
		}
	}
	return NULL;
}

struct error *drain__start(struct drain *drain)
{
	const struct sched_param priority = { drain->options.realtime_priority };

	vector__for_each (helper, &drain->helpers)
		TRY(drain__start(*helper));
	drain->started = helper_thread__start(&drain->thread, drain_until_told, drain);
	if (!drain->started)
		return error__new("cannot start the thread that reads the rings");
	if (!priority.sched_priority)
		return NULL;

	const int code = pthread_setschedparam(drain->thread, SCHED_FIFO, &priority);

	if (!code)
		return NULL;
	return error__hint(
		error__errno(code, "cannot take real-time priority %d", priority.sched_priority),
		"that needs root, CAP_SYS_NICE or a higher 'ulimit -r'");
}

void drain__allow_delay(struct drain *drain, uint32_t milliseconds)
{
	const size_t ring_lasts = drain__ring_size(drain, RING_SIDE_BAND) / SIDE_BAND_BYTES_PER_MS;

	drain->pause_ms = (int)MAX(MIN(ring_lasts, milliseconds), (size_t)SHORTEST_PAUSE_MS);
}

static void quicken(struct drain *drain, _Atomic bool *wish, bool is_wanted)
{
	if (!atomic_exchange(wish, is_wanted) && is_wanted)
		eventfd_write(drain->wake_fd, 1);
}

void drain__hurry(struct drain *drain, bool hurries)
{
	quicken(drain, &drain->hurries, hurries);
}

void drain__watch_samples(struct drain *drain, bool watches)
{
	quicken(drain, &drain->watches_samples, watches);
}

int drain__ready_fd(const struct drain *drain)
{
	return drain->ready_fd;
}

void drain__take(struct drain *drain, struct ring_batch *ring_batch)
{
	struct ring_batch spent = { { ring_batch->records[0], ring_batch->records[1] } };
	eventfd_t signals = 0;

	for (struct output *records = spent.records; records < spent.records + RING_KINDS;
	     records++) {
		/* What a backlog took is given back. */
		if (records->capacity > 2 * ROUND_SIZE && records->length < records->capacity / 4) {
			output__deinit(records);
			*records = OUTPUT_MEMORY;
		}
		records->length = 0;
	}
	eventfd_read(drain->ready_fd, &signals);
	pthread_mutex_lock(&drain->lock);
	*ring_batch = drain->ring_batch;
	drain->ring_batch = spent;
	pthread_mutex_unlock(&drain->lock);
}

size_t drain__ring_size(const struct drain *drain, enum ring_kind kind)
{
	return drain->options.ring_sizes[kind];
}

bool drain__rings_had_room(const struct drain *drain)
{
	return !drain->may_have_overflowed;
}

bool drain__has_refused_side_band(const struct drain *drain)
{
	return drain->has_refused_side_band;
}
