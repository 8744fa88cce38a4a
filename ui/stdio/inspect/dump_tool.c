#include "ui/stdio/inspect/dump_tool.h"

#include "ui/stdio/units.h"
#include "util/data/machine_facts.h"
#include "util/data/wait.h"

#include <inttypes.h>

static void dump_id_index(struct cursor *body, struct output *out)
{
	const uint64_t count = cursor__u64(body);

	output__printf(out, " nr: %" PRIu64, count);
	for (uint64_t i = 0; i < count && !body->overrun; i++) {
		output__printf(out, "\n ... id: %" PRIu64, cursor__u64(body));
		output__printf(out, "  idx: %" PRIu64, cursor__u64(body));
		output__printf(out, "  cpu: %" PRId64, cursor__u64(body));
		output__printf(out, "  tid: %" PRId64, cursor__u64(body));
	}
}

static void dump_thread_map(struct cursor *body, struct output *out)
{
	enum { COMM_SIZE = 16 };
	const uint64_t count = cursor__u64(body);

	output__printf(out, " nr: %" PRIu64 " thread%s: ", count, count > 1 ? "s" : "");
	for (uint64_t i = 0; i < count && !body->overrun; i++) {
		output__printf(out, "%s%d", i ? ", " : "", (int32_t)cursor__u64(body));
		cursor__bytes(body, COMM_SIZE);
	}
}

static void dump_cpus(struct cursor *body, struct output *out)
{
	struct cpu_map cpus = {};

	if (cursor__cpu_map(body, &cpus))
		output__text(out, "-1");
	cpu_map__print(&cpus, out);
}

static void dump_cpu_map(struct cursor *body, struct output *out)
{
	output__text(out, ": ");
	dump_cpus(body, out);
}

static void dump_event_update(struct cursor *body, struct output *out)
{
	const uint64_t kind = cursor__u64(body);

	output__printf(out, "\n... id:    %" PRIu64 "\n... ", cursor__u64(body));
	if (kind == EVENT_UPDATE_SCALE) {
		const uint64_t bits = cursor__u64(body);
		double scale;

		memcpy(&scale, &bits, sizeof(scale));
		output__printf(out, "scale: %f", scale);
	} else if (kind == EVENT_UPDATE_UNIT || kind == EVENT_UPDATE_NAME) {
		output__text(out, kind == EVENT_UPDATE_UNIT ? "unit:  " : "name:  ");
		output__escaped(out, cursor__string(body));
	} else if (kind == EVENT_UPDATE_CPUS) {
		dump_cpus(body, out);
	}
}

/* "Muliplier" is upstream's spelling, which scripts may match. */
static void dump_time_conversion(struct cursor *body, struct output *out)
{
	output__printf(out, "\n... Time Shift      %" PRIu64, cursor__u64(body));
	output__printf(out, "\n... Time Muliplier  %" PRIu64, cursor__u64(body));
	output__printf(out, "\n... Time Zero       %" PRIu64, cursor__u64(body));
	if (!cursor__left(body))
		return;
	output__printf(out, "\n... Time Cycles     %" PRIu64, cursor__u64(body));
	output__printf(out, "\n... Time Mask       %#" PRIx64, cursor__u64(body));
	output__printf(out, "\n... Cap Time Zero   %u", cursor__u8(body));
	output__printf(out, "\n... Cap Time Short  %u", cursor__u8(body));
}

static void dump_auxtrace_info(struct cursor *body, struct output *out)
{
	output__printf(out, " type: %u", cursor__u32(body));
}

static void dump_auxtrace(struct cursor *body, struct output *out)
{
	output__printf(out, " size: %#" PRIx64, cursor__u64(body));
	output__printf(out, "  offset: %#" PRIx64, cursor__u64(body));
	output__printf(out, "  ref: %#" PRIx64, cursor__u64(body));
	output__printf(out, "  idx: %u", cursor__u32(body));
	output__printf(out, "  tid: %d", cursor__u32(body));
	output__printf(out, "  cpu: %d", cursor__u32(body));
}

static void dump_wait(struct cursor payload, struct output *out)
{
	struct wait_record wait;
	const struct private_wait *fixed = &wait.fixed;

	if (!wait_record__decode(&wait, payload)) {
		output__text(out, "malformed wait");
		return;
	}
	output__printf(out,
		       "wait of %d/%d, kind %u: %s, %" PRIu32 " times until %" PRIu64
		       "; running %" PRIu64 " blocked %" PRIu64 " throttled %" PRIu64
		       " runnable %" PRIu64,
		       fixed->pid, fixed->tid, fixed->kind, wait_state_names[fixed->state],
		       fixed->count, fixed->end, fixed->times.running, fixed->times.blocked,
		       fixed->times.throttled, fixed->times.runnable);
	for (int text = 0; text < WAIT_TEXTS; text++) {
		output__text(out, *wait.texts[text] ? "; " : "");
		output__escaped(out, wait.texts[text]);
	}
}

static void dump_private(enum private_kind kind, struct cursor *payload, struct output *out)
{
	output__text(out, ": perf-ng ");
	switch (kind) {
	case PRIVATE_FORMAT:
		output__printf(out, "format version: %u", cursor__u32(payload));
		output__printf(out, " traits: %#x", cursor__u32(payload));
		break;
	case PRIVATE_THREAD_UID:
		output__printf(out, "thread %d/", cursor__u32(payload));
		output__printf(out, "%d", cursor__u32(payload));
		output__printf(out, " uid: %u", cursor__u32(payload));
		break;
	case PRIVATE_USER_NAME:
		output__printf(out, "user %u: ", cursor__u32(payload));
		output__escaped(out, cursor__string(payload));
		break;
	case PRIVATE_FILE_IDENTITY:
		output__text(out, "file identity");
		break;
	case PRIVATE_END:
		output__text(out, "end");
		break;
	case PRIVATE_SYMBOLS:
		output__text(out, "symbols of a file");
		break;
	case PRIVATE_CGROUP_GONE:
		output__printf(out, "cgroup %" PRIu64 " is gone", cursor__u64(payload));
		break;
	case PRIVATE_WALL_CLOCK:
		output__text(out, "wall clock");
		break;
	case PRIVATE_CONTAINER_NAME:
		output__printf(out, "container of cgroup %" PRIu64 ": ", cursor__u64(payload));
		output__escaped(out, cursor__string(payload));
		break;
	case PRIVATE_COMMAND_LINE:
		output__printf(out, "command line of %d: ", cursor__u32(payload));
		output__escaped(out, cursor__string(payload));
		break;
	case PRIVATE_ENABLED:
		output__printf(out, "enabled from %" PRIu64, cursor__u64(payload));
		output__printf(out, " until %" PRIu64, cursor__u64(payload));
		break;
	case PRIVATE_FUNCTION:
		output__printf(out, "function at %#" PRIx64 ": ", cursor__u64(payload));
		cursor__u64(payload);
		output__escaped(out, cursor__string(payload));
		output__text(out, " in ");
		output__escaped(out, cursor__string(payload));
		break;
	case PRIVATE_WAIT:
		dump_wait(*payload, out);
		break;
	case PRIVATE_CAVEAT:
		output__text(out, "caveat: ");
		output__escaped(out, cursor__string(payload));
		break;
	default:
		output__printf(out, "record of kind %u", kind);
	}
}

static void (*const printers[])(struct cursor *body, struct output *out) = {
	[RECORD_ID_INDEX] = dump_id_index,	   [RECORD_AUXTRACE_INFO] = dump_auxtrace_info,
	[RECORD_AUXTRACE] = dump_auxtrace,	   [RECORD_THREAD_MAP] = dump_thread_map,
	[RECORD_CPU_MAP] = dump_cpu_map,	   [RECORD_EVENT_UPDATE] = dump_event_update,
	[RECORD_TIME_CONV] = dump_time_conversion,
};

void dump_tool_record(const struct record *record, struct output *out)
{
	struct cursor body;
	const enum private_kind kind = record__as_private(record, &body);

	if (kind != PRIVATE_NONE) {
		dump_private(kind, &body, out);
	} else {
		body = record__body(record);
		if (record->type < ARRAY_SIZE(printers) && printers[record->type])
			printers[record->type](&body, out);
	}
	output__text(out, body.overrun ? " (malformed)\n" : "\n");
}
