#include "util/capture/waits/wait_writer.h"

#include "util/capture/bpf/probed_file.h"
#include "util/capture/bpf/wait_probe.h"
#include "util/capture/waits/causes.h"
#include "util/capture/waits/variables.h"
#include "util/resolve/places.h"
#include "util/session/session.h"
#include "util/system/process.h"
#include "util/system/users.h"

#include <inttypes.h>

enum { WAKER_FRAMES = 16 };
_Static_assert((int)PROBED_PLACES == (int)WAIT_PLACES, "a place keeps its number");

struct wait_writer {
	struct task_filter *filter;
	struct session *session; /* the rewriter's; NULL where only throttling is noted */
	bool names_all; /* files, peers, and tasks outside the target */
	uint64_t start;
	struct variables variables;
	struct intern_table words; /* the names of wakers' functions, and of users */
	struct id_map function_by_woken, name_by_uid;
	struct output texts[WAIT_TEXTS], record;
};

struct wait_writer *wait_writer__new(struct task_filter *filter)
{
	struct wait_writer *writer = xmalloc(sizeof(*writer));
	const struct stack_rewriter *rewriter = filter->sink->rewriter;

	*writer = (struct wait_writer){ filter, rewriter ? stack_rewriter__session(rewriter) : NULL,
					capture_plan__sampling(filter->plan)->names_waits,
					.record = OUTPUT_MEMORY };
	for (int text = 0; text < WAIT_TEXTS; text++)
		writer->texts[text] = OUTPUT_MEMORY;
	return writer;
}

static void forget_words(struct wait_writer *writer)
{
	intern_table__deinit(&writer->words);
	id_map__deinit(&writer->function_by_woken);
	id_map__deinit(&writer->name_by_uid);
}

void wait_writer__delete(struct wait_writer *writer)
{
	if (!writer)
		return;
	variables__deinit(&writer->variables);
	forget_words(writer);
	for (int text = 0; text < WAIT_TEXTS; text++)
		output__deinit(&writer->texts[text]);
	output__deinit(&writer->record);
	free(writer);
}

void wait_writer__begin_at(struct wait_writer *writer, uint64_t time)
{
	writer->start = MAX(writer->start, time);
	forget_words(writer);
}

void probed_record__append(struct output *out, const void *probed, size_t size)
{
	private_record__append(
		out, PRIVATE_PROBED,
		load_u64((const uint8_t *)probed + offsetof(struct probed_header, time)), probed,
		size);
}

static void remember(struct wait_writer *writer, struct id_map *map, uint32_t key, const char *word)
{
	id_map__set(map, key, intern_table__add(&writer->words, word, strlen(word)));
}

/* Or NULL. */
static const char *recall(const struct wait_writer *writer, const struct id_map *map, uint32_t key)
{
	const uint32_t word = id_map__get(map, key);

	return word == ID_NONE ? NULL : intern_table__key(&writer->words, word).bytes;
}

static struct address_space *space_of(const struct wait_writer *writer,
				      const struct probed_header *header)
{
	return &machine__thread(&writer->session->machine, header->pid, header->tid)
			->process->space;
}

static uint32_t unwind_waker(struct wait_writer *writer, const struct probed_waker *waker,
			     frame_id *frames)
{
	const struct unwind_arch *arch = unwind_arch__find(NULL);
	uint64_t all[64] = {}, sampled[64], addresses[WAKER_FRAMES];
	size_t count = 0;

	saved_registers__renumber((const uint8_t *)waker->registers, all);
	for (uint64_t mask = arch->sample_mask; mask; mask &= mask - 1)
		sampled[count++] = all[__builtin_ctzll(mask)];

	const uint64_t lead = MIN(all[arch->sample_number[arch->sp]] % WAKER_STACK_STEP,
				  (uint64_t)waker->stack_size);
	const struct sample sample = {
		.mode = PERF_RECORD_MISC_KERNEL,
		.user_registers = { PERF_SAMPLE_REGS_ABI_64, arch->sample_mask,
				    (uint8_t *)sampled },
		.stack = waker->stack + lead,
		.stack_size = waker->stack_size - lead,
		.stack_capacity = waker->stack_size - lead,
	};
	struct unwound_stack stack = { frames, addresses, WAKER_FRAMES };

	stack_resolver__unwind(resolver__side_stacks(&writer->session->resolver),
			       space_of(writer, &waker->header), &(struct perf_event_attr){},
			       &sample, &stack);
	return stack.depth;
}

/* Its own functions are not read here, and those of the interpreter would say nothing. */
static bool is_in_python(struct frames *frames, const frame_id *calls, uint32_t depth)
{
	for (uint32_t i = 0; i < depth; i++) {
		const struct name *name = frames__is_in_system(frames, calls[i])
						  ? NULL
						  : frames__symbol_name(frames, calls[i]);

		if (name &&
		    (text__after(name->raw, "_PyEval_") || text__after(name->raw, "PyEval_")))
			return true;
	}
	return false;
}

static void take_waker(struct wait_writer *writer, const struct probed_waker *waker)
{
	struct frames *frames = &writer->session->resolver.frames;
	frame_id calls[WAKER_FRAMES];
	const uint32_t depth = unwind_waker(writer, waker, calls);

	if (!depth || is_in_python(frames, calls, depth))
		return;

	frame_id place = calls[frames__find_place(frames, calls, depth)];

	/* Reading DWARF may take long, so that is for those who have asked. */
	if (writer->names_all && !frames__is_in_system(frames, place)) {
		const struct frame_run run = frames__expand(frames, place, false);
		const uint32_t count = MIN(run.count, (uint32_t)WAKER_FRAMES);

		for (uint32_t i = 0; i < count; i++)
			calls[i] = run.first + run.count - count + i;
		place = calls[frames__find_place(frames, calls, count)];
	}

	const struct name *function = frames__symbol_name(frames, place);

	if (function)
		remember(writer, &writer->function_by_woken, waker->woken_tid, function->raw);
}

/* A lock holds the id that a thread has in its own pid namespace. 0 if that is no sibling's. */
static int32_t find_sibling(const struct wait_writer *writer, int32_t tid, int32_t inner_tid)
{
	const struct task_table *tasks = &writer->filter->tasks;
	struct task *task = task_table__find(tasks, tid);

	if (inner_tid <= 0 || !task)
		return 0;
	task->inner_tid = task->inner_tid ?: thread__innermost_id(tid);
	if (task->inner_tid == tid) {
		const struct task *sibling = task_table__find(tasks, inner_tid);

		return sibling && sibling->process == task->process ? inner_tid : 0;
	}
	vector__for_each (sibling, &tasks->tasks) {
		if (sibling->process != task->process)
			continue;
		sibling->inner_tid = sibling->inner_tid ?: thread__innermost_id(sibling->tid);
		if (sibling->inner_tid == inner_tid)
			return sibling->tid;
	}
	return 0;
}

static void name_lock(struct wait_writer *writer, const struct probed_header *header,
		      uint64_t address, struct private_wait *wait)
{
	struct output *object = &writer->texts[WAIT_OBJECT];

	if (!variables__name(&writer->variables, writer->session->dsos, space_of(writer, header),
			     address, object))
		output__printf(object, "%#" PRIx64, address);
	/* That is a condition, and the only one there that threads queue for. */
	if (text__after(output__string(object), "_PyRuntime+")) {
		object->length = 0;
		output__text(object, "GIL");
		wait->flags = WAIT_IS_SETTLED;
	}
}

static struct private_wait describe(struct wait_writer *writer, const struct probed_header *header,
				    const struct wait_cause *cause,
				    const struct probed_times *times)
{
	const struct wait_meaning meaning = cause->flags & CAUSE_PREEMPTED
						    ? (struct wait_meaning){ STATE_OTHER }
						    : wait_cause__meaning(cause);
	struct private_wait wait = {
		.pid = header->pid,
		.tid = header->tid,
		.state = meaning.state,
		.place = NO_WAIT_PLACE,
		.flags = meaning.is_for_work ? WAIT_IS_FOR_WORK : 0,
		.count = 1,
		.end = header->time,
		.times = { times->running, times->blocked, times->throttled, times->runnable },
		.longest = times->blocked,
		.cgroup_id = header->cgroup_id,
		.owner_tid = find_sibling(writer, header->tid, meaning.owner),
		.cpu = header->cpu,
	};

	if (find_sibling(writer, header->tid, meaning.joined)) {
		wait.state = STATE_CHILD;
		wait.flags = 0;
	} else if (meaning.is_futex) {
		name_lock(writer, header, cause->arguments[0], &wait);
	}
	return wait;
}

static void write_wait(struct wait_writer *writer, struct private_wait wait, uint64_t time)
{
	struct wait_record whole = { wait };
	struct sink *sink = writer->filter->sink;
	struct record record;

	/* What came before has been counted in the last file. */
	if (wait.kind == WAIT_ENDED || wait.kind == WAIT_UNFINISHED)
		wait_times__keep_last(&whole.fixed.times, wait.end - MIN(wait.end, writer->start));
	whole.fixed.longest = MIN(wait.longest, whole.fixed.times.blocked);
	for (int text = 0; text < WAIT_TEXTS; text++)
		whole.texts[text] = output__string(&writer->texts[text]);
	wait_record__append(&whole, time, &writer->record);
	record__init(&record, sink->recording, (const uint8_t *)writer->record.data);
	sink__add(sink, &record);
	writer->record.length = 0;
	for (int text = 0; text < WAIT_TEXTS; text++)
		writer->texts[text].length = 0;
}

static bool may_name(const struct wait_writer *writer, const struct probed_task *task)
{
	return writer->names_all || (task_table__find(&writer->filter->tasks, task->tid) &&
				     task_filter__selects(writer->filter, task->tid));
}

static void print_comm(const struct probed_task *task, struct output *out)
{
	output__bytes(out, task->comm, strnlen(task->comm, sizeof(task->comm)));
}

static void name_waker(struct wait_writer *writer, const struct probed_wait *probed,
		       struct private_wait *wait)
{
	const char *function = recall(writer, &writer->function_by_woken, wait->tid);
	struct output *out = &writer->texts[WAIT_WAKER];

	id_map__remove(&writer->function_by_woken, (uint32_t)wait->tid);
	if (probed->woken_by_interrupt)
		output__text(out, WAKER_INTERRUPT);
	if (!probed->waker.is_known)
		return;
	if (!may_name(writer, &probed->waker)) {
		output__text(out, "[other]");
		return;
	}
	print_comm(&probed->waker, out);
	output__text(&writer->texts[WAIT_WAKER_FUNCTION], function ?: "");
	wait->waker_tid = probed->waker.tid;
}

static void name_holder(struct wait_writer *writer, const struct probed_task *holder, int32_t pid)
{
	struct output *out = &writer->texts[WAIT_HOLDER];

	if (!holder->is_known || !may_name(writer, holder))
		return;
	print_comm(holder, out);
	if (holder->pid == pid) {
		output__text(out, " (same process)");
		return;
	}
	if (!recall(writer, &writer->name_by_uid, holder->uid)) {
		uint32_t uid = holder->uid;
		AUTO_FREE char *user = users__describe(&(struct u32_vector){ &uid, 1, 1 });

		remember(writer, &writer->name_by_uid, uid, user);
	}

	const char *container = cgroup_watch__container(writer->filter->cgroups, holder->cgroup_id);

	output__printf(out, " (user %s", recall(writer, &writer->name_by_uid, holder->uid));
	if (container && strcmp(container, "/") != 0)
		output__printf(out, ", container %s", container);
	output__char(out, ')');
}

static void take_wait(struct wait_writer *writer, const struct probed_wait *probed)
{
	struct private_wait wait =
		describe(writer, &probed->header, &probed->cause, &probed->times);

	wait.kind =
		capture_plan__sampling(writer->filter->plan)->off_cpu ? probed->kind : WAIT_DELAYED;
	wait.end -= probed->lag;
	wait.state = probed->state ?: wait.state;
	wait.place = probed->place < PROBED_PLACES ? probed->place : NO_WAIT_PLACE;
	wait.flags |= probed->has_sample ? WAIT_HAS_SAMPLE : 0;
	if (writer->names_all && probed->cause.flags & CAUSE_HAS_FILE && !probed->quota)
		probed_file__print_briefly(&probed->file, &writer->texts[WAIT_OBJECT]);
	if (probed->quota && probed->times.throttled) {
		probed_path__print(&probed->file.path, &writer->texts[WAIT_QUOTA]);
		output__printf(&writer->texts[WAIT_QUOTA], " (quota %.3g CPUs)",
			       (double)probed->quota / (double)MAX(probed->period, 1U));
	}
	name_waker(writer, probed, &wait);
	name_holder(writer, &probed->holder, wait.pid);
	write_wait(writer, wait, probed->header.time);
}

static void take_sums(struct wait_writer *writer, const struct probed_sums *sums)
{
	for (int i = 0; i < PROBED_PLACES; i++) {
		const struct probed_place *place = &sums->places[i];

		if (!place->count)
			continue;

		struct private_wait wait =
			describe(writer, &sums->header, &place->cause, &place->times);

		wait.kind = WAIT_SUMMED;
		wait.place = place->has_sample ? i : NO_WAIT_PLACE;
		wait.count = place->count;
		wait.end = place->end;
		wait.longest = place->longest;
		write_wait(writer, wait, sums->header.time);
	}
}

static void take_thread(struct wait_writer *writer, struct probed_thread *thread)
{
	const struct probed_header *header = &thread->sums.header;
	const uint64_t run_start = MIN(MAX(thread->run_start, writer->start), header->time);

	take_sums(writer, &thread->sums);
	if (thread->left) {
		thread->wait.header = *header;
		thread->wait.kind = WAIT_UNFINISHED;
		thread->wait.place = PROBED_PLACES;
		take_wait(writer, &thread->wait);
	} else if (thread->is_observed) {
		struct private_wait run =
			describe(writer, header, &(struct wait_cause){ .flags = CAUSE_PREEMPTED },
				 &(struct probed_times){ header->time - run_start });

		run.kind = WAIT_SUMMED;
		run.count = 0;
		write_wait(writer, run, header->time);
	}
}

void wait_writer__add(struct wait_writer *writer, struct cursor payload)
{
	union {
		struct probed_header header;
		struct probed_wait wait;
		struct probed_sums sums;
		struct probed_thread thread;
		struct probed_waker waker;
	} probed;

	memcpy(&probed, payload.at, MIN(cursor__left(&payload), sizeof(probed)));

	struct task *task = task_table__find(&writer->filter->tasks, probed.header.tid);

	if (task && probed.header.inner_tid)
		task->inner_tid = (int32_t)probed.header.inner_tid;
	if (probed.header.tag == PROBED_WAIT)
		take_wait(writer, &probed.wait);
	else if (probed.header.tag == PROBED_SUMS)
		take_sums(writer, &probed.sums);
	else if (probed.header.tag == PROBED_THREAD)
		take_thread(writer, &probed.thread);
	else
		take_waker(writer, &probed.waker);
}
