/*
 * The perf.data file format: constants and on-disk layouts, upstream's and our own.
 * Documentation/file-format.md describes how they fit together.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#define FILE_MAGIC "PERFILE2"
#define FILE_MAGIC_V1 "PERFFILE"
#define NAMELESS_GROUP "{anon_group}"

struct file_section {
	uint64_t offset;
	uint64_t size;
};

enum { FEATURE_LIMIT = 256, PIPE_HEADER_SIZE = 16 };

struct file_header {
	char magic[8];
	uint64_t size;
	uint64_t attr_size; /* of a perf_event_attr and the section of ids that follows it */
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	uint64_t features[FEATURE_LIMIT / 64];
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNTS = 7,
	FEATURE_CPU_DESC = 8,
	FEATURE_CPU_ID = 9,
	FEATURE_TOTAL_MEMORY = 10,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_BRANCH_STACK = 15,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_GROUP_DESC = 17,
	FEATURE_AUXTRACE = 18,
	FEATURE_STAT = 19,
	FEATURE_CACHE = 20,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_MEMORY_TOPOLOGY = 22,
	FEATURE_CLOCK_ID = 23,
	FEATURE_DIRECTORY_FORMAT = 24,
	FEATURE_BPF_PROGRAMS = 25,
	FEATURE_BPF_BTF = 26,
	FEATURE_COMPRESSED = 27,
	FEATURE_CPU_PMU_CAPS = 28,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_HYBRID_TOPOLOGY = 30,
	FEATURE_PMU_CAPS = 31,
	FEATURE_EMBEDDED_SYMBOLS = 240, /* ours; file mode only */
	FEATURE_WALL_CLOCK = 241, /* the same: a boot id, then struct clock_points in order */
	FEATURE_JIT_IDENTITIES = 242, /* the same: those records again, each after its size */
};

enum { BOOT_ID_SIZE = 16 };

/* One moment on both clocks, which holds until the next. */
struct clock_point {
	uint64_t sample_time;
	uint64_t wall_time; /* nanoseconds since 1970 */
};

/* Record types beyond those of the oldest linux/perf_event.h that we build with. */
enum record_type {
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_FIRST_TOOL_TYPE = 64, /* from here on, made by a tool and without a sample id */
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE = 65, /* obsolete; also the carrier of our private records */
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_AUXTRACE_ERROR = 72,
	RECORD_THREAD_MAP = 73,
	RECORD_CPU_MAP = 74,
	RECORD_STAT_CONFIG = 75,
	RECORD_STAT = 76,
	RECORD_STAT_ROUND = 77,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,
	RECORD_LAST_KNOWN_TYPE = 86,
	SIMPLEPERF_TRACING_DATA = 32777,
};

enum event_update { EVENT_UPDATE_UNIT, EVENT_UPDATE_SCALE, EVENT_UPDATE_NAME, EVENT_UPDATE_CPUS };
enum cpu_map_encoding { CPU_MAP_LIST, CPU_MAP_MASK, CPU_MAP_RANGE };
enum stat_config_tag { STAT_CONFIG_AGGREGATION, STAT_CONFIG_INTERVAL, STAT_CONFIG_SCALE };
enum stat_round { STAT_ROUND_INTERVAL, STAT_ROUND_FINAL };

enum {
	CLOCK_DATA_VERSION = 1,
	LONGEST_COMM = 15,
};

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define BRANCH_SAMPLE_COUNTERS (1ULL << 19)
/* In a build-id record: the byte after the 20 of the id holds its length. */
#define BUILD_ID_MISC_HAS_SIZE (1 << 15)
#define LOST_SAMPLES_MISC_FILTERED (1 << 15)

/* What a reader accepts. Input beyond these is refused at once. */
enum {
	MAX_EVENTS = 16384,
	MAX_SAMPLE_IDS = 16 * 1024 * 1024,
	MAX_FEATURE_SIZE = 512 * 1024 * 1024,
};

/* The version of our additions. A reader skips kinds and trailing bytes that it does not know. */
enum { PRIVATE_FORMAT_VERSION = 2 };
#define PRIVATE_MAGIC "\xffperf-ng"

/*
 * Between the attrs and the data, so that a killed recording has them: this header, then 'size'
 * bytes of feature sections, each after a struct preamble_entry and padded to 8 bytes.
 */
struct preamble_header {
	char magic[8];
	uint64_t size;
};

struct preamble_entry {
	uint64_t feature;
	uint64_t size;
};

/* A RECORD_EVENT_TYPE record, padded to 8 bytes and to PRIVATE_RECORD_MIN_SIZE. */
struct private_header {
	struct perf_event_header header;
	char magic[8];
	uint64_t time; /* on the samples' clock; 0 takes effect where it stands */
	uint32_t kind;
	uint32_t payload_size;
};

enum { PRIVATE_RECORD_MIN_SIZE = 80 };

enum private_kind {
	PRIVATE_NONE = 0,
	PRIVATE_FORMAT = 1, /* struct private_format; before the first sample */
	PRIVATE_THREAD_UID = 2, /* struct private_thread_uid */
	PRIVATE_USER_NAME = 3, /* uint32_t uid, then a NUL-terminated name */
	PRIVATE_FILE_IDENTITY = 4, /* defined by util/symbol; always at time 0 */
	PRIVATE_CAVEAT = 5, /* NUL-terminated warning and hint for readers to show */
	PRIVATE_END = 6, /* no payload: recording stopped at this time */
	PRIVATE_SYMBOLS = 7, /* of a file that may vanish; defined by util/symbol; at time 0 */
	PRIVATE_CGROUP_GONE = 8, /* a uint64_t id, which no later sample has */
	PRIVATE_WALL_CLOCK = 9, /* a FEATURE_WALL_CLOCK section with the latest point; at time 0 */
	PRIVATE_CONTAINER_NAME = 10, /* a uint64_t cgroup id, then a NUL-terminated name */
	PRIVATE_COMMAND_LINE = 11, /* an int32_t pid, then its words joined by spaces, and a NUL */
	PRIVATE_ENABLED = 12, /* two uint64_t times, between which the events were on; at time 0 */
	PRIVATE_FUNCTION = 13, /* struct private_function */
	PRIVATE_PYTHON_FRAMES = 14, /* passes through the recorder, and reaches no file */
	PRIVATE_WAIT = 15, /* see util/data/wait.h */
	PRIVATE_PROBED = 16, /* what the recorder makes that of; reaches no file */
	PRIVATE_CALL_TYPE = 17, /* see util/data/call.h; at time 0 */
	PRIVATE_FILE_NAME = 18, /* a uint32_t id, then what a descriptor stands for, and a NUL */
};

/*
 * A function that a runtime ran stands in a callchain as an address that no process has: the
 * function's, plus a line. The frame of the machine that ran it follows it, or the run of them.
 */
#define FUNCTION_BASE (1ULL << 59)
/* Flags in such an address. The first hides all callees in the file of the frame that ran it. */
#define FUNCTION_FOLDS_INTERPRETER (1ULL << 58)
#define FUNCTION_IS_STUB (1ULL << 57) /* it is the runtime's code, not the program's */
enum { FUNCTION_LINE_BITS = 20, FUNCTION_LINES = 1 << FUNCTION_LINE_BITS };

static inline bool address__is_function(uint64_t address)
{
	return address - FUNCTION_BASE < 2 * FUNCTION_BASE;
}

/* Then its name and its source file, each with a NUL. */
struct private_function {
	uint64_t address; /* or 0, which says that no earlier function will be used again */
	uint32_t first_line; /* tells functions of one name apart; may be 0 */
	uint32_t unused;
};

/* A caveat that ends with a uint32_t of these is only for the readers who ask about one of them. */
enum caveat_topic { TOPIC_USERS = 1 << 0, TOPIC_CGROUPS = 1 << 1, TOPIC_COMMAND_LINES = 1 << 2 };

/* With TRAIT_OFF_CPU: the event that samples each switch-out. */
#define OFF_CPU_EVENT_NAME "offcpu-time"
/* In such a sample: the thread was found asleep, and may have been awake for a moment before that.
 */
#define OFF_CPU_MISC_WAS_FOUND PERF_RECORD_MISC_EXACT_IP

enum recording_trait {
	TRAIT_UIDS = 1 << 0, /* PRIVATE_THREAD_UID records cover every sampled thread */
	TRAIT_UIDS_APPROXIMATE = 1 << 1,
	TRAIT_OFF_CPU = 1 << 2,
	TRAIT_LATENCY = 1 << 3,
	TRAIT_UNWOUND = 1 << 4, /* callchains were unwound from stack copies while recording */
	TRAIT_PID_NAMESPACE = 1 << 5, /* ids are a pid namespace's, where other tasks have 0 */
	TRAIT_COMMAND_LINES = 1 << 6,
	TRAIT_RUNTIMES =
		1 << 7, /* the recorder read the frames of Python and Java, if it met any */
	TRAIT_WAIT_RECORDS = 1 << 8, /* PRIVATE_WAIT ends each wait, where a switch-in would */
	TRAIT_WAITS_LOOKED_AT = 1 << 9, /* a switch-out begins a wait, and few have a sample */
	TRAIT_THROTTLING = 1 << 10, /* PRIVATE_WAIT tells of each wait that a quota made longer */
};

struct private_format {
	uint32_t version;
	uint32_t traits; /* those of several records add up */
};

/* The thread's real uid from this time on. A forked thread starts with its parent's. */
struct private_thread_uid {
	int32_t pid;
	int32_t tid;
	uint32_t uid;
};
