#include "util/capture/output/host_features.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/intern.h"
#include "util/base/version.h"
#include "util/capture/output/host_tracepoints.h"
#include "util/data/write/encode.h"
#include "util/data/write/writer_features.h"
#include "util/system/pmu.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>

#define CPU_DIRECTORY "/sys/devices/system/cpu"
#define NODE_DIRECTORY "/sys/devices/system/node"

enum { LONGEST_COMMAND_LINE = 16 * 1024 * 1024 };

static void put_text(struct recording *recording, enum feature feature, const char *text)
{
	struct output section = OUTPUT_MEMORY;

	encode_feature_string(&section, text);
	recording__put_feature(recording, feature, &section);
}

static void describe_system(struct recording *recording)
{
	struct output section = OUTPUT_MEMORY;
	struct utsname system = {};
	struct sysinfo memory = {};

	uname(&system);
	put_text(recording, FEATURE_HOSTNAME, system.nodename);
	put_text(recording, FEATURE_OS_RELEASE, system.release);
	put_text(recording, FEATURE_ARCH, system.machine);
	put_text(recording, FEATURE_VERSION, PERF_VERSION_STRING);
	sysinfo(&memory);
	encode_u64(&section, (uint64_t)memory.totalram * memory.mem_unit / 1024);
	recording__put_feature(recording, FEATURE_TOTAL_MEMORY, &section);
}

static void describe_command_line(struct recording *recording, uint32_t omitted_words)
{
	SCRATCH(line);
	OWNED(error) unreadable = file__read("/proc/self/cmdline", LONGEST_COMMAND_LINE, &line);
	struct output section = OUTPUT_MEMORY;
	uint32_t count = 0;

	if (unreadable)
		return;
	for (size_t i = 0; i < line.length; i++)
		count += !line.data[i];
	count -= MIN(count, omitted_words);
	encode_u32(&section, count);
	for (const char *word = line.data; count--; word += strlen(word) + 1)
		encode_feature_string(&section, word);
	recording__put_feature(recording, FEATURE_CMDLINE, &section);
}

/* The value, to be freed, of a line such as "model name : ..."; NULL if there is none. */
static char *cpuinfo_value(const char *text, const char *key)
{
	for (const char *line = text; (line = strchr(line, '\n'));) {
		const char *rest = text__after(++line, key);
		const char *value = rest ? text__after(rest + strspn(rest, " \t"), ": ") : NULL;

		if (value)
			return xstrndup(value, strcspn(value, "\n"));
	}
	return NULL;
}

/* Only the first processor's lines are read: the kernel takes long over each. */
static void describe_processor(struct recording *recording)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/cpuinfo", "re");
	char text[1024] = "";

	if (!file || !fread(text, 1, sizeof(text) - 1, file))
		return;

	AUTO_FREE char *name = cpuinfo_value(text, "model name");
	AUTO_FREE char *vendor = cpuinfo_value(text, "vendor_id");
	AUTO_FREE char *family = cpuinfo_value(text, "cpu family");
	AUTO_FREE char *model = cpuinfo_value(text, "model");
	AUTO_FREE char *stepping = cpuinfo_value(text, "stepping");
	AUTO_FREE char *id =
		vendor && family && model && stepping
			? xasprintf("%s,%s,%s,%s", vendor, family, model, stepping)
			: file__read_value(CPU_DIRECTORY "/cpu0/regs/identification/midr_el1");

	if (name)
		put_text(recording, FEATURE_CPU_DESC, name);
	if (id)
		put_text(recording, FEATURE_CPU_ID, id);
}

/* The distinct values of one topology file, such as each socket's list of CPUs. */
static void encode_siblings(struct output *section, int cpus, const char *file)
{
	CLEANUP(intern_table__deinit) struct intern_table lists = {};

	for (int cpu = 0; cpu < cpus; cpu++) {
		AUTO_FREE char *list =
			file__read_value(CPU_DIRECTORY "/cpu%d/topology/%s", cpu, file);

		if (list)
			intern_table__add(&lists, list, strlen(list));
	}
	encode_u32(section, intern_table__count(&lists));
	vector__for_each (list, &lists.keys)
		encode_feature_string(section, list->bytes);
}

static uint32_t topology_number(int cpu, const char *file)
{
	AUTO_FREE char *text = file__read_value(CPU_DIRECTORY "/cpu%d/topology/%s", cpu, file);

	return text ? strtol(text, NULL, 10) : -1;
}

static void describe_topology(struct recording *recording, int cpus)
{
	struct output section = OUTPUT_MEMORY;

	encode_siblings(&section, cpus, "core_siblings_list");
	encode_siblings(&section, cpus, "thread_siblings_list");
	for (int cpu = 0; cpu < cpus; cpu++) {
		encode_u32(&section, topology_number(cpu, "core_id"));
		encode_u32(&section, topology_number(cpu, "physical_package_id"));
	}
	if (access(CPU_DIRECTORY "/cpu0/topology/die_cpus_list", R_OK) == 0) {
		encode_siblings(&section, cpus, "die_cpus_list");
		for (int cpu = 0; cpu < cpus; cpu++)
			encode_u32(&section, topology_number(cpu, "die_id"));
	}
	recording__put_feature(recording, FEATURE_CPU_TOPOLOGY, &section);
}

static void describe_cpus(struct recording *recording)
{
	const long online = sysconf(_SC_NPROCESSORS_ONLN);
	struct output section = OUTPUT_MEMORY;
	struct cpu_map present = {};

	const int available = cpu_map__read(&present, CPU_DIRECTORY "/present")
				      ? cpu_map__last(&present) + 1
				      : (int)sysconf(_SC_NPROCESSORS_CONF);

	encode_u32(&section, available);
	encode_u32(&section, online);
	recording__put_feature(recording, FEATURE_CPU_COUNTS, &section);
	describe_topology(recording, available);
}

static uint64_t meminfo_value(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

static void describe_numa_nodes(struct recording *recording)
{
	struct output section = OUTPUT_MEMORY;
	struct cpu_map nodes = {}; /* a list of nodes is written like one of CPUs */

	if (!cpu_map__read(&nodes, NODE_DIRECTORY "/online"))
		return;
	encode_u32(&section, cpu_map__count(&nodes));
	for (int node = cpu_map__first(&nodes); node >= 0; node = cpu_map__next(&nodes, node)) {
		AUTO_FREE char *memory = file__read_value(NODE_DIRECTORY "/node%d/meminfo", node);
		AUTO_FREE char *cpus = file__read_value(NODE_DIRECTORY "/node%d/cpulist", node);

		encode_u32(&section, node);
		encode_u64(&section, meminfo_value(memory, "MemTotal:"));
		encode_u64(&section, meminfo_value(memory, "MemFree:"));
		encode_feature_string(&section, cpus ? cpus : "");
	}
	recording__put_feature(recording, FEATURE_NUMA_TOPOLOGY, &section);
}

static void describe_pmus(struct recording *recording)
{
	CLEANUP(pmu_table__deinit) struct pmu_table table = {};
	struct output section = OUTPUT_MEMORY;

	pmu_table__init(&table, sysfs__root());
	if (!table.pmus.count)
		return;
	encode_u32(&section, table.pmus.count);
	vector__for_each (pmu, &table.pmus) {
		encode_u32(&section, pmu->type);
		encode_feature_string(&section, pmu->name);
	}
	recording__put_feature(recording, FEATURE_PMU_MAPPINGS, &section);
}

/* One moment on both clocks lets a reader turn sample times into times of day. */
static void describe_clock(struct recording *recording, clockid_t clock)
{
	struct output section = OUTPUT_MEMORY;
	struct timespec resolution = {};

	clock_getres(clock, &resolution);
	encode_u64(&section, resolution.tv_sec * NSEC_PER_SEC + resolution.tv_nsec);
	recording__put_feature(recording, FEATURE_CLOCK_ID, &section);
	encode_u32(&section, CLOCK_DATA_VERSION);
	encode_u32(&section, clock);
	encode_u64(&section, clock__read(CLOCK_REALTIME));
	encode_u64(&section, clock__read(clock));
	recording__put_feature(recording, FEATURE_CLOCK_DATA, &section);
}

static struct error *describe_tracepoints(struct recording *recording)
{
	SCRATCH(section);
	AUTO_VECTOR struct u64_vector ids = {};

	vector__for_each (event, &recording->events) {
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT)
			vector__push(&ids, (*event)->attr.config);
	}
	if (!ids.count)
		return NULL;
	TRY(host_tracepoints__encode(&ids, &section));
	recording__put_feature(recording, FEATURE_TRACING_DATA, &section);
	return NULL;
}

struct error *host_features__add(struct recording *recording, uint32_t omitted_words)
{
	const struct perf_event_attr *attr = &recording->events.items[0]->attr;

	describe_system(recording);
	describe_command_line(recording, omitted_words);
	describe_processor(recording);
	describe_cpus(recording);
	describe_numa_nodes(recording);
	describe_pmus(recording);
	if (attr->use_clockid)
		describe_clock(recording, attr->clockid);
	return describe_tracepoints(recording);
}
