#include "ui/stdio/inspect/record_text.h"

#include "ui/stdio/units.h"

#include <inttypes.h>

/* Each printer leaves out the last newline, and returns false if the record is too short. */

static bool print_mmap(const struct record *record, struct output *out)
{
	struct mmap_record mmap;

	if (!record__as_mmap(record, &mmap))
		return false;
	output__printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, mmap.pid, mmap.tid,
		       mmap.start, mmap.length, mmap.file_offset);
	if (record->type == PERF_RECORD_MMAP) {
		output__text(out, record->misc & PERF_RECORD_MISC_MMAP_DATA ? "]: r" : "]: x");
	} else {
		if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID &&
		    !record__has_stray_build_id_bit(record)) {
			output__text(out, " <");
			build_id__print(&mmap.build_id, out);
			output__text(out, ">]: ");
		} else {
			output__printf(out, " %02x:%02x %" PRIu64 " %" PRIu64 "]: ", mmap.major,
				       mmap.minor, mmap.inode, mmap.inode_generation);
		}
		print_permissions(mmap.protection, mmap.flags, out);
	}
	output__char(out, ' ');
	output__escaped(out, mmap.path);
	return true;
}

static bool print_comm(const struct record *record, struct output *out)
{
	struct comm_record comm;

	if (!record__as_comm(record, &comm))
		return false;
	output__text(out, comm.exec ? " exec: " : ": ");
	output__escaped(out, comm.comm);
	output__printf(out, ":%d/%d", comm.pid, comm.tid);
	return true;
}

static bool print_task(const struct record *record, struct output *out)
{
	struct task_record task;

	if (!record__as_task(record, &task))
		return false;
	output__printf(out, "(%d:%d):(%d:%d)", task.pid, task.tid, task.parent_pid,
		       task.parent_tid);
	return true;
}

static bool print_switch(const struct record *record, struct output *out)
{
	struct switch_record change;

	if (!record__as_switch(record, &change))
		return false;
	output__printf(out, " %-11s",
		       !change.out	  ? "IN"
		       : change.preempted ? "OUT preempt"
					  : "OUT");
	if (change.cpu_wide)
		output__printf(out, "  %s pid/tid: %5d/%-5d", change.out ? "next" : "prev",
			       change.other_pid, change.other_tid);
	return true;
}

static bool print_lost(const struct record *record, struct output *out)
{
	struct lost_record lost;

	if (!record__as_lost(record, &lost))
		return false;
	output__printf(out, " lost %" PRIu64, lost.count);
	return true;
}

static bool print_cgroup(const struct record *record, struct output *out)
{
	struct cgroup_record cgroup;

	if (!record__as_cgroup(record, &cgroup))
		return false;
	output__printf(out, " cgroup: %" PRIu64 " ", cgroup.id);
	output__escaped(out, cgroup.path);
	return true;
}

static bool print_ksymbol(const struct record *record, struct output *out)
{
	struct ksymbol_record symbol;

	if (!record__as_ksymbol(record, &symbol))
		return false;
	output__printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", symbol.start,
		       symbol.length, symbol.type, symbol.flags);
	output__escaped(out, symbol.name);
	return true;
}

static bool print_namespaces(const struct record *record, struct output *out)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	struct cursor body = record__body(record);

	output__printf(out, " %d/", cursor__u32(&body));
	output__signed(out, (int32_t)cursor__u32(&body), 0);

	const uint64_t count = cursor__u64(&body);

	output__printf(out, " - nr_namespaces: %" PRIu64 "\n\t\t[", count);
	for (uint64_t i = 0; i < count && !body.overrun; i++) {
		output__text(out, !i ? "" : i % 4 ? ", " : ", \n\t\t ");
		output__printf(out, "%" PRIu64 "/%s: %" PRIu64 "/", i,
			       i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", cursor__u64(&body));
		output__printf(out, "%#" PRIx64, cursor__u64(&body));
	}
	output__char(out, ']');
	return !body.overrun;
}

static bool print_bpf_event(const struct record *record, struct output *out)
{
	struct cursor body = record__body(record);

	output__printf(out, " type %u", cursor__u16(&body));
	output__printf(out, ", flags %u", cursor__u16(&body));
	output__printf(out, ", id %u", cursor__u32(&body));
	return !body.overrun;
}

static void print_code(const char *age, struct cursor code, struct output *out)
{
	for (size_t i = 0; cursor__left(&code); i++) {
		if (i % 16 == 0)
			output__printf(out, "\n            %s bytes:", age);
		output__printf(out, " %02x", cursor__u8(&code));
	}
}

static bool print_text_poke(const struct record *record, struct output *out)
{
	struct cursor body = record__body(record);
	const uint64_t address = cursor__u64(&body);
	const uint16_t old_size = cursor__u16(&body);
	const uint16_t new_size = cursor__u16(&body);

	output__printf(out, " %" PRIx64 "  old len %u new len %u", address, old_size, new_size);
	print_code("Old", cursor__slice(&body, old_size), out);
	print_code("New", cursor__slice(&body, new_size), out);
	return !body.overrun;
}

static bool print_aux(const struct record *record, struct output *out)
{
	struct cursor body = record__body(record);

	output__printf(out, " offset: %#" PRIx64, cursor__u64(&body));
	output__printf(out, " size: %#" PRIx64, cursor__u64(&body));

	const uint64_t flags = cursor__u64(&body);

	output__printf(out, " flags: %#" PRIx64 " [%s%s%s]", flags,
		       flags & PERF_AUX_FLAG_TRUNCATED ? "T" : "",
		       flags & PERF_AUX_FLAG_OVERWRITE ? "O" : "",
		       flags & PERF_AUX_FLAG_PARTIAL ? "P" : "");
	return !body.overrun;
}

static bool print_trace_start(const struct record *record, struct output *out)
{
	struct cursor body = record__body(record);

	output__printf(out, " pid: %u", cursor__u32(&body));
	output__printf(out, " tid: %u", cursor__u32(&body));
	return !body.overrun;
}

static bool print_hardware_id(const struct record *record, struct output *out)
{
	struct cursor body = record__body(record);

	output__printf(out, " hw_id: %#" PRIx64, cursor__u64(&body));
	return !body.overrun;
}

static bool (*const printers[])(const struct record *record, struct output *out) = {
	[PERF_RECORD_MMAP] = print_mmap,
	[PERF_RECORD_MMAP2] = print_mmap,
	[PERF_RECORD_COMM] = print_comm,
	[PERF_RECORD_FORK] = print_task,
	[PERF_RECORD_EXIT] = print_task,
	[PERF_RECORD_SWITCH] = print_switch,
	[PERF_RECORD_SWITCH_CPU_WIDE] = print_switch,
	[PERF_RECORD_LOST] = print_lost,
	[PERF_RECORD_LOST_SAMPLES] = print_lost,
	[PERF_RECORD_CGROUP] = print_cgroup,
	[PERF_RECORD_KSYMBOL] = print_ksymbol,
	[PERF_RECORD_NAMESPACES] = print_namespaces,
	[PERF_RECORD_BPF_EVENT] = print_bpf_event,
	[PERF_RECORD_TEXT_POKE] = print_text_poke,
	[PERF_RECORD_AUX] = print_aux,
	[PERF_RECORD_ITRACE_START] = print_trace_start,
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = print_hardware_id,
};

void record__print_details(const struct record *record, struct output *out)
{
	if (record->type < ARRAY_SIZE(printers) && printers[record->type] &&
	    !printers[record->type](record, out))
		output__text(out, " (malformed)");
	output__char(out, '\n');
}

void record__print_type(const struct record *record, struct output *out)
{
	const char *name = record_type__name(record->type);

	output__text(out, "PERF_RECORD_");
	output__text(out, name ? name : "UNKNOWN");
}

void record__print(const struct record *record, struct output *out)
{
	record__print_type(record, out);
	record__print_details(record, out);
}
