#include "util/resolve/attribute.h"

#include "util/resolve/rare_attributes.h"
#include "util/tracepoint/tracepoints.h"

#include <inttypes.h>
#include <strings.h>

#define IDLE_OWNER "[idle]"

/* Defines the 'value' function of a row of the table. */
#define VALUE(name)                                                                                \
	static uint64_t name(const struct attribute *attribute __attribute__((unused)),            \
			     struct resolver *resolver __attribute__((unused)),                    \
			     const struct resolved_sample *sample)

static uint64_t owner_value(struct resolver *resolver, const struct resolved_sample *sample,
			    const struct name *owner)
{
	if (sample->is_idle)
		return names__add(resolver->frames.names, IDLE_OWNER)->id;
	return (owner ?: resolver->session->unknown)->id;
}

static const struct name *describe_function(struct resolver *resolver, uint64_t function)
{
	return frames__function_name(&resolver->frames, (frame_id)function);
}

VALUE(pid_value)
{
	return (int64_t)sample->pid;
}

VALUE(tid_value)
{
	return (int64_t)sample->tid;
}

VALUE(comm_value)
{
	return sample->comm->id;
}

VALUE(dso_value)
{
	const struct dso *dso = frames__get(&resolver->frames, sample->frame)->dso;

	if (!dso)
		return names__add(resolver->frames.names, "[unknown]")->id;
	return resolver->session->options.full_paths ? dso->path->id : dso->short_name->id;
}

VALUE(symbol_value)
{
	return frames__function(&resolver->frames, sample->frame);
}

VALUE(cpu_value)
{
	return (int64_t)(int32_t)sample->cpu;
}

VALUE(time_value)
{
	const struct session *session = resolver->session;

	return (session->series ? wall_clock__of(session->clock, sample->time) : sample->time) -
	       session__time_into_quantum(session, sample->time);
}

VALUE(host_value)
{
	(void)sample;
	return resolver->session->host->id;
}

VALUE(period_value)
{
	return sample->period;
}

VALUE(user_value)
{
	if (sample->is_idle)
		return names__add(resolver->frames.names, IDLE_OWNER)->id;
	return user_table__name(&resolver->session->machine.users, resolver->frames.names,
				sample->uid)
		->id;
}

VALUE(uid_value)
{
	return sample->uid == NO_UID ? (uint64_t)-1 : sample->uid;
}

VALUE(cgroup_value)
{
	return owner_value(resolver, sample, sample->cgroup);
}

VALUE(container_value)
{
	return owner_value(resolver, sample, sample->container);
}

/* As in ps, a task without one goes by its name in brackets. */
VALUE(command_line_value)
{
	return owner_value(
		resolver, sample,
		sample->command_line
			?: names__format(resolver->frames.names, "[%s]", sample->comm->raw));
}

VALUE(state_value)
{
	return sample->verdict.state;
}

static const struct name *describe_state(struct resolver *resolver, uint64_t state)
{
	return names__add(resolver->frames.names, wait_state_names[state]);
}

static uint64_t value_or_dash(struct resolver *resolver, const struct name *name)
{
	return (name ?: names__add(resolver->frames.names, "-"))->id;
}

VALUE(waker_value)
{
	const struct name *const *texts =
		sample->verdict.state > STATE_THROTTLED ? sample->fields->wait->texts : NULL;

	if (!texts || !texts[WAIT_WAKER] || !texts[WAIT_WAKER_FUNCTION])
		return value_or_dash(resolver, texts ? texts[WAIT_WAKER] : NULL);
	return names__format(resolver->frames.names, "%s in %s", texts[WAIT_WAKER]->raw,
			     texts[WAIT_WAKER_FUNCTION]->raw)
		->id;
}

const struct name *resolver__awaited(struct resolver *resolver,
				     const struct resolved_sample *sample)
{
	const enum wait_state state = sample->verdict.state;
	const struct wait *wait = sample->fields->wait;
	const char *told = wait_verdict__object(sample->verdict);

	if (told)
		return names__add(resolver->frames.names, told);
	if (state <= STATE_THROTTLED)
		return state ? wait->texts[state == STATE_RUNNABLE ? WAIT_HOLDER : WAIT_QUOTA]
			     : NULL;
	return state == wait->fixed.state ? wait->texts[WAIT_OBJECT] : NULL;
}

VALUE(awaited_value)
{
	return value_or_dash(resolver, resolver__awaited(resolver, sample));
}

VALUE(trace_value)
{
	return tracepoints__text(resolver, sample)->id;
}

/* Where there is no line, upstream gives the place within the symbol or else within the object. */
VALUE(srcline_value)
{
	const struct name *line = frames__source_line(&resolver->frames, sample->frame);

	if (line)
		return line->id;

	const struct name *function = frames__symbol_name(&resolver->frames, sample->frame);
	const struct frame *frame = frames__get(&resolver->frames, sample->frame);

	if (function)
		return names__format(resolver->frames.names, "%s+%" PRIu64, function->raw,
				     frame->offset - frame->symbol->start)
			->id;
	if (!frame->dso)
		return names__add(resolver->frames.names, "??:0")->id;
	return names__format(resolver->frames.names, "%s[%" PRIx64 "]", frame->dso->short_name->raw,
			     frame->offset)
		->id;
}

VALUE(srcfile_value)
{
	const struct name *file = frames__source_file(&resolver->frames, sample->frame);

	return (file ? file : names__add(resolver->frames.names, ""))->id;
}

VALUE(inline_value)
{
	const struct name *innermost = frames__innermost_name(&resolver->frames, sample->frame);

	return (innermost ? innermost : describe_function(resolver, sample->frame))->id;
}

VALUE(symoff_value)
{
	const struct name *function = frames__symbol_name(&resolver->frames, sample->frame);
	const struct frame *frame = frames__get(&resolver->frames, sample->frame);
	SCRATCH(text);

	output__printf(&text, "[%c] ", frame__level(frame));
	if (function)
		output__printf(&text, "%s+0x%" PRIx64, function->raw,
			       frame->offset - frame->symbol->start);
	else
		output__printf(&text, "%#.16" PRIx64, frame->offset);
	return names__add_bytes(resolver->frames.names, text.data, text.length)->id;
}

VALUE(event_value)
{
	return resolver__event_name(resolver, sample->event)->id;
}

static int decimals_of(uint64_t quantum)
{
	int decimals = 9;

	for (; decimals && quantum % 1000 == 0; quantum /= 1000)
		decimals -= 3;
	return decimals;
}

static const struct name *describe_time(struct resolver *resolver, uint64_t time)
{
	SCRATCH(text);

	if (resolver->session->series)
		output__time_of_day(&text, time,
				    decimals_of(session__time_quantum(resolver->session)));
	else
		output__seconds(&text, time, 0, time % NSEC_PER_USEC ? 9 : 6);
	return names__add_bytes(resolver->frames.names, text.data, text.length);
}

#define ROW(id_, name_, heading_, source_, ...)                                                    \
	[ATTRIBUTE_##id_] = { .id = ATTRIBUTE_##id_,                                               \
			      .name = (name_),                                                     \
			      .heading = (heading_),                                               \
			      .source = (source_),                                                 \
			      .value = __VA_ARGS__ }
#define NEEDS(bits, flag) .sample_bits = (bits), .record_flag = (flag)
#define NEEDS_UIDS .traits = TRAIT_UIDS, .record_flag = "--sample-uid", .topic = TOPIC_USERS
#define NEEDS_CGROUPS                                                                              \
	NEEDS(PERF_SAMPLE_CGROUP, "--all-cgroups"), .topic = TOPIC_CGROUPS, .may_be_long = true
#define NEEDS_WAITS .traits = TRAIT_OFF_CPU, .record_flag = "--off-cpu"
#define NUMBER .is_number = true

static const struct attribute attributes[ATTRIBUTE_COUNT] = {
	ROW(PID, "pid", "Pid", FROM_TASK, pid_value, NUMBER),
	ROW(COMM, "comm", "Command", FROM_TASK, comm_value),
	ROW(DSO, "dso", "Shared Object", FROM_FRAME, dso_value),
	ROW(SYMBOL, "symbol", "Symbol", FROM_FRAME, symbol_value, .describe = describe_function),
	ROW(CPU, "cpu", "CPU", FROM_SAMPLE, cpu_value, NUMBER,
	    NEEDS(PERF_SAMPLE_CPU, "--sample-cpu")),
	ROW(TIME, "time", "Time", FROM_SAMPLE, time_value, NUMBER, .describe = describe_time,
	    NEEDS(PERF_SAMPLE_TIME, "-T")),
	ROW(PERIOD, "period", "Period", FROM_SAMPLE, period_value, NUMBER),
	ROW(TID, "tid", "Tid", FROM_TASK, tid_value, NUMBER),
	ROW(USER, "user", "User", FROM_TASK, user_value, NEEDS_UIDS),
	ROW(UID, "uid", "Uid", FROM_TASK, uid_value, NUMBER, NEEDS_UIDS),
	ROW(CGROUP, "cgroup", "Cgroup", FROM_TASK, cgroup_value, NEEDS_CGROUPS),
	ROW(CONTAINER, "container", "Container", FROM_TASK, container_value, NEEDS_CGROUPS),
	ROW(TRACE, "trace", "Trace output", FROM_SAMPLE, trace_value,
	    NEEDS(PERF_SAMPLE_RAW, "-e subsystem:tracepoint")),
	ROW(SRCLINE, "srcline", "Source:Line", FROM_FRAME, srcline_value),
	ROW(SRCFILE, "srcfile", "Source File", FROM_FRAME, srcfile_value),
	ROW(INLINE, "inline", "Inlined Function", FROM_FRAME, inline_value),
	ROW(EVENT, "event", "Event", FROM_TASK, event_value),
	ROW(SYMOFF, "symoff", "Symbol Offset", FROM_FRAME, symoff_value),
	ROW(HOST, "host", "Host", FROM_TASK, host_value),
	ROW(CMDLINE, "cmdline", "Command line", FROM_TASK, command_line_value,
	    .traits = TRAIT_COMMAND_LINES, .record_flag = "--cmdlines", .may_be_long = true),
	ROW(STATE, "state", "State", FROM_SAMPLE, state_value, .describe = describe_state,
	    NEEDS_WAITS),
	ROW(WAKER, "waker", "Waker", FROM_SAMPLE, waker_value, NEEDS_WAITS),
	ROW(AWAITED, "awaited", "Waited for", FROM_SAMPLE, awaited_value, NEEDS_WAITS,
	    .may_be_long = true),
};

const struct attribute *attribute__get(enum attribute_id id)
{
	return &attributes[id];
}

static const struct attribute *find_in_table(const char *name, size_t compared_length)
{
	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
		if (strncasecmp(attributes[i].name, name, compared_length) == 0)
			return &attributes[i];
	}
	return NULL;
}

/* Upstream's keys for data types and the like. */
static const char unsupported_keys[] =
	"addr_from addr_to cgroup_id dso_size ipc_lbr ipc_null simd socket symbol_size "
	"trace_fields transaction type typecln typeoff weight1 weight2 weight3";

static struct error *unknown_key(struct session *session, const char *name)
{
	SCRATCH(keys);
	struct suggestion suggestion = { .word = name };
	const bool is_upstreams = text__has_word_in_any_case(unsupported_keys, name);
	struct error *error = error__usage(
		is_upstreams ? "the key '%s' is not supported" : "unknown key '%s'", name);

	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
		suggestion__consider(&suggestion, attributes[i].name);
		output__printf(&keys, "%s, ", attributes[i].name);
	}
	tracepoints__suggest_field(session->tracepoints, &suggestion);
	if (suggestion.best && !is_upstreams)
		return error__hint(error, "did you mean '%s'?", suggestion.best);
	return error__hint(error, "the keys are %sand the fields of recorded tracepoints",
			   output__string(&keys));
}

struct error *attribute__find(struct session *session, const char *name,
			      const struct attribute **found)
{
	*found = *name ? find_in_table(name, strlen(name)) : NULL;
	if (!*found || ((*found)->traits & TRAIT_OFF_CPU && !session->weights.off_cpu_event)) {
		const struct attribute *field = NULL;

		TRY(tracepoints__field(session->tracepoints, name, &field));
		*found = field ?: *found;
	}
	*found = *found ?: rare_attribute__find(session, name);
	return *found ? NULL : unknown_key(session, name);
}

bool attribute__is_recorded(const struct attribute *attribute, const struct recording *recording)
{
	return !(attribute->sample_bits & ~recording__sample_type(recording)) &&
	       !(attribute->traits & ~recording->traits);
}

void attribute__prepare(const struct attribute *attribute, struct session *session)
{
	session->tells_states |= !!(attribute->traits & TRAIT_OFF_CPU);
}

struct error *attribute__require(const struct attribute *attribute, struct session *session)
{
	attribute__prepare(attribute, session);
	session->topics |= attribute->topic;
	if (attribute__is_recorded(attribute, session->recording))
		return NULL;
	return error__hint(
		error__new("the samples of this recording have no '%s'", attribute->name),
		"record with %s", attribute->record_flag);
}

const struct name *attribute__describe(const struct attribute *attribute, struct resolver *resolver,
				       uint64_t value)
{
	if (attribute->describe)
		return attribute->describe(resolver, value);
	if (attribute->is_number)
		return names__format(resolver->frames.names, "%" PRId64, (int64_t)value);
	return names__get(resolver->frames.names, (uint32_t)value);
}
