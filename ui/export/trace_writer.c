#include "ui/export/trace_writer.h"

static void write_microseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
	json__unsigned(json, key, nanoseconds / NSEC_PER_USEC);
	output__char(json->out, '.');
	output__zero_padded(json->out, nanoseconds % NSEC_PER_USEC, 3);
}

static void begin_event(struct json *json, char phase, const char *name, struct track track)
{
	json__space(json, "\n");
	json__open(json, NULL, '{');
	json__text(json, "ph", (char[]){ phase, '\0' });
	json__text(json, "name", name);
	json__signed(json, "pid", track.pid);
	json__signed(json, "tid", track.tid);
}

void trace_writer__begin(struct json *json)
{
	json__open(json, NULL, '{');
	json__text(json, "displayTimeUnit", "ns");
	json__open(json, "traceEvents", '[');
}

void trace_writer__end(struct json *json)
{
	output__text(json->out, "\n]}\n");
}

void track__begin_slice(struct track track, struct json *json, const char *name, uint64_t start,
			uint64_t end)
{
	begin_event(json, 'X', name, track);
	write_microseconds(json, "ts", start);
	write_microseconds(json, "dur", end - start);
	json__open(json, "args", '{');
}

void track__begin_instant(struct track track, struct json *json, const char *name, uint64_t time)
{
	begin_event(json, 'i', name, track);
	write_microseconds(json, "ts", time);
	json__open(json, "args", '{');
}

static void begin_loose_event(struct track track, struct json *json, char phase, const char *name,
			      uint64_t time, uint64_t id)
{
	begin_event(json, phase, name, track);
	json__text(json, "cat", "loose");
	json__unsigned(json, "id", id);
	write_microseconds(json, "ts", time);
	json__open(json, "args", '{');
}

void track__begin_loose_slice(struct track track, struct json *json, const char *name,
			      uint64_t start, uint64_t end, uint64_t id)
{
	begin_loose_event(track, json, 'b', name, start, id);
	track__end_event(json);
	begin_loose_event(track, json, 'e', name, end, id);
}

void track__end_event(struct json *json)
{
	json__close(json, '}');
	json__close(json, '}');
}

void track__name(struct track track, struct json *json, const char *kind, const char *name)
{
	begin_event(json, 'M', kind, track);
	json__open(json, "args", '{');
	json__text(json, "name", name);
	track__end_event(json);
}

void track__order(struct track track, struct json *json, const char *kind, int64_t index)
{
	begin_event(json, 'M', kind, track);
	json__open(json, "args", '{');
	json__signed(json, "sort_index", index);
	track__end_event(json);
}
