#include "ui/stdio/inspect/header.h"

#include "ui/stdio/inspect/event_list.h"
#include "ui/stdio/inspect/header_hardware.h"
#include "util/data/attr_text.h"
#include "util/data/bpf_programs.h"
#include "util/data/machine_facts.h"

#include <inttypes.h>
#include <time.h>

static void print_field(const char *label, const char *text, struct output *out)
{
	output__printf(out, "# %s : ", label);
	output__escaped(out, text ? text : "");
	output__char(out, '\n');
}

static void print_command_line(const struct recording *recording, struct output *out)
{
	output__text(out, "# cmdline : ");
	vector__for_each (word, &recording->command_line) {
		output__escaped(out, *word);
		output__char(out, ' ');
	}
	output__char(out, '\n');
}

static void print_events(const struct recording *recording, struct output *out)
{
	vector__for_each (item, &recording->events) {
		const struct recorded_event *event = *item;

		output__text(out, "# event : name = ");
		output__escaped(out, event->name);
		output__text(out, ", ");
		vector__for_each (id, &event->ids) {
			output__text(out, id == event->ids.items ? ", id = { " : ", ");
			output__unsigned(out, *id, 0);
		}
		if (event->ids.count)
			output__text(out, " }");
		recorded_event__print_attr(event, recording, ATTR_LAYOUT_EQUALS, out);
		output__char(out, '\n');
	}
}

static void print_groups(const struct recording *recording, struct output *out)
{
	vector__for_each (event, &recording->events) {
		if ((*event)->group_size > 1) {
			output__text(out, "# group: ");
			event_list__print_group(recording, *event, out);
			output__char(out, '\n');
		}
	}
}

static void print_sample_times(const struct recording *recording, struct output *out)
{
	const int64_t duration = recording->last_sample_time - recording->first_sample_time;

	output__text(out, "# time of first sample : ");
	output__seconds(out, recording->first_sample_time, 0, 6);
	output__text(out, "\n# time of last sample : ");
	output__seconds(out, recording->last_sample_time, 0, 6);
	output__printf(out, "\n# sample duration : %10.3f ms\n", (double)duration / NSEC_PER_MSEC);
}

static void print_date(int64_t seconds, const char *format, struct output *out)
{
	char text[64] = "";
	struct tm date;

	if (localtime_r(&(time_t){ seconds }, &date))
		strftime(text, sizeof(text), format, &date);
	output__text(out, text);
}

static const char *clock_name(uint32_t id)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};

	return id < ARRAY_SIZE(names) && names[id] ? names[id] : "unknown";
}

static bool print_clock(const struct recording *recording, struct output *out)
{
	struct clock_reference clock;

	if (!recording__clock_reference(recording, &clock))
		return false;
	output__printf(out, "# clockid: %s (%u)\n# reference time: ", clock_name(clock.clock_id),
		       clock.clock_id);
	print_date(clock.wall_time / NSEC_PER_SEC, "%F %T.", out);
	output__zero_padded(out, clock.wall_time % NSEC_PER_SEC / NSEC_PER_USEC, 6);
	output__text(out, " = ");
	output__seconds(out, clock.wall_time, 0, 6);
	output__text(out, " (TOD) = ");
	output__seconds(out, clock.sample_time, 0, 9);
	output__printf(out, " (%s)\n", clock_name(clock.clock_id));
	return true;
}

static bool print_bpf_programs(const struct recording *recording, struct output *out)
{
	CLEANUP(bpf_functions__deinit) struct bpf_functions functions = {};
	const bool whole = recording__bpf_functions(recording, &functions);

	vector__for_each (function, &functions) {
		if (!function->index)
			output__printf(out, "# bpf_prog_info %u:%c", function->program_id,
				       function->siblings > 1 ? '\n' : ' ');
		if (function->siblings > 1)
			output__printf(out, "# \tsub_prog %u: ", function->index);
		output__escaped(out, function->name);
		output__printf(out, " addr 0x%" PRIx64 " size %u\n", function->address,
			       function->size);
	}
	return whole;
}

static bool print_btf_ids(const struct recording *recording, struct output *out)
{
	AUTO_VECTOR struct u32_vector ids = {};
	const bool whole = recording__btf_ids(recording, &ids);

	vector__for_each (id, &ids)
		output__printf(out, "# btf info of id %u\n", *id);
	return whole;
}

static void print_compression(struct cursor *section, struct output *out)
{
	cursor__u32(section); /* version */
	output__printf(out, "# compressed : %s", cursor__u32(section) == 1 ? "Zstd" : "Unknown");
	output__printf(out, ", level = %u", cursor__u32(section));
	output__printf(out, ", ratio = %u\n", cursor__u32(section));
}

static void print_clock_resolution(struct cursor *section, struct output *out)
{
	output__printf(out, "# clockid frequency: %" PRIu64 " MHz\n", cursor__u64(section) * 1000);
}

static void print_directory_version(struct cursor *section, struct output *out)
{
	output__printf(out, "# directory data version : %" PRIu64 "\n", cursor__u64(section));
}

static const struct {
	const char *name;
	void (*print)(struct cursor *section, struct output *out); /* if it needs nothing else */
	bool long_form; /* shown only with -I */
	const char *line; /* for a feature that is just a mark */
} features[] = {
	[FEATURE_TRACING_DATA] = { "TRACING_DATA" },
	[FEATURE_BUILD_ID] = { "BUILD_ID" },
	[FEATURE_HOSTNAME] = { "HOSTNAME" },
	[FEATURE_OS_RELEASE] = { "OSRELEASE" },
	[FEATURE_VERSION] = { "VERSION" },
	[FEATURE_ARCH] = { "ARCH" },
	[FEATURE_CPU_COUNTS] = { "NRCPUS" },
	[FEATURE_CPU_DESC] = { "CPUDESC" },
	[FEATURE_CPU_ID] = { "CPUID" },
	[FEATURE_TOTAL_MEMORY] = { "TOTAL_MEM" },
	[FEATURE_CMDLINE] = { "CMDLINE" },
	[FEATURE_EVENT_DESC] = { "EVENT_DESC" },
	[FEATURE_CPU_TOPOLOGY] = { "CPU_TOPOLOGY", .long_form = true },
	[FEATURE_NUMA_TOPOLOGY] = { "NUMA_TOPOLOGY", print_numa_topology, .long_form = true },
	[FEATURE_BRANCH_STACK] = { "BRANCH_STACK", .line = "contains samples with branch stack" },
	[FEATURE_PMU_MAPPINGS] = { "PMU_MAPPINGS", print_pmu_mappings },
	[FEATURE_GROUP_DESC] = { "GROUP_DESC" },
	[FEATURE_AUXTRACE] = { "AUXTRACE",
			       .line = "contains AUX area data (e.g. instruction trace)" },
	[FEATURE_STAT] = { "STAT", .line = "contains stat data" },
	[FEATURE_CACHE] = { "CACHE", print_caches, .long_form = true },
	[FEATURE_SAMPLE_TIME] = { "SAMPLE_TIME" },
	[FEATURE_MEMORY_TOPOLOGY] = { "MEM_TOPOLOGY", print_memory_topology, .long_form = true },
	[FEATURE_CLOCK_ID] = { "CLOCKID", print_clock_resolution },
	[FEATURE_DIRECTORY_FORMAT] = { "DIR_FORMAT", print_directory_version },
	[FEATURE_BPF_PROGRAMS] = { "BPF_PROG_INFO" },
	[FEATURE_BPF_BTF] = { "BPF_BTF" },
	[FEATURE_COMPRESSED] = { "COMPRESSED", print_compression },
	[FEATURE_CPU_PMU_CAPS] = { "CPU_PMU_CAPS", print_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { "CLOCK_DATA" },
	[FEATURE_HYBRID_TOPOLOGY] = { "HYBRID_TOPOLOGY", print_hybrid_topology, .long_form = true },
	[FEATURE_PMU_CAPS] = { "PMU_CAPS", print_pmu_capabilities },
};

/* The features that the reader has decoded already. */
static void print_decoded(const struct recording *recording, enum feature feature,
			  struct output *out)
{
	const struct {
		const char *label, *text;
	} texts[] = {
		[FEATURE_HOSTNAME] = { "hostname", recording->hostname },
		[FEATURE_OS_RELEASE] = { "os release", recording->os_release },
		[FEATURE_VERSION] = { "perf version", recording->version },
		[FEATURE_ARCH] = { "arch", recording->arch },
		[FEATURE_CPU_DESC] = { "cpudesc", recording->cpu_description },
		[FEATURE_CPU_ID] = { "cpuid", recording->cpu_id },
	};

	if (feature < ARRAY_SIZE(texts) && texts[feature].label)
		print_field(texts[feature].label, texts[feature].text, out);
	else if (feature == FEATURE_CPU_COUNTS)
		output__printf(out, "# nrcpus online : %u\n# nrcpus avail : %u\n",
			       recording->cpus_online, recording->cpus_available);
	else if (feature == FEATURE_TOTAL_MEMORY)
		output__printf(out, "# total memory : %" PRIu64 " kB\n",
			       recording->total_memory_kb);
	else if (feature == FEATURE_CMDLINE)
		print_command_line(recording, out);
	else if (feature == FEATURE_EVENT_DESC)
		print_events(recording, out);
	else if (feature == FEATURE_GROUP_DESC)
		print_groups(recording, out);
	else if (feature == FEATURE_SAMPLE_TIME)
		print_sample_times(recording, out);
}

/* False if the section is damaged. */
static bool print_feature(const struct recording *recording, enum feature feature,
			  struct output *out)
{
	struct cursor section = recording__feature(recording, feature);

	if (feature == FEATURE_BPF_PROGRAMS)
		return print_bpf_programs(recording, out);
	if (feature == FEATURE_BPF_BTF)
		return print_btf_ids(recording, out);
	if (feature == FEATURE_CLOCK_DATA)
		return print_clock(recording, out);
	if (feature == FEATURE_CPU_TOPOLOGY)
		print_cpu_topology(&section, recording->cpus_available, out);
	else if (features[feature].print)
		features[feature].print(&section, out);
	else if (features[feature].line)
		output__printf(out, "# %s\n", features[feature].line);
	else
		print_decoded(recording, feature, out);
	return !section.overrun;
}

static void print_features(const struct recording *recording, bool full, const struct log *log,
			   struct output *out)
{
	for (unsigned int i = FEATURE_TRACING_DATA; i < ARRAY_SIZE(features); i++) {
		SCRATCH(text);

		if (!recording->features[i].present)
			continue;
		if (features[i].long_form && !full)
			output__printf(out, "# %s info available, use -I to display\n",
				       features[i].name);
		else if (print_feature(recording, i, &text))
			output__bytes(out, text.data, text.length);
		else if (recording->features[i].size)
			log__warn(log, "the %s section is damaged, and is not shown",
				  features[i].name);
	}
}

static void print_missing_features(const struct recording *recording, struct output *out)
{
	output__text(out, "# missing features: ");
	for (unsigned int i = FEATURE_TRACING_DATA; i < ARRAY_SIZE(features); i++) {
		if (!recording->features[i].present)
			output__printf(out, "%s ", features[i].name);
	}
	output__char(out, '\n');
}

void header__print(const struct recording *recording, bool full, const struct log *log,
		   struct output *out)
{
	const struct file_section data =
		recording->is_pipe ? (struct file_section){} : recording->data;

	output__text(out, "# ========\n# captured on    : ");
	print_date(recording__modified(recording) ? recording__modified(recording) : time(NULL),
		   "%c", out);
	output__printf(out,
		       "\n# header version : %d\n# data offset    : %" PRIu64
		       "\n# data size      : %" PRIu64 "\n# feat offset    : %" PRIu64 "\n",
		       !recording->has_old_magic, data.offset, data.size, data.offset + data.size);
	if (!recording->is_pipe) {
		print_features(recording, full, log, out);
		print_missing_features(recording, out);
	}
	output__text(out, "# ========\n#\n");
	/* A pipe's features arrive after its header, and upstream shows them there. */
	if (recording->is_pipe)
		print_features(recording, full, log, out);
}
