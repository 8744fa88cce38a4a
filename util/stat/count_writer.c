#include "util/stat/count_writer.h"

#include "util/capture/output/host_features.h"
#include "util/data/write/encode.h"
#include "util/data/write/writer_features.h"
#include "util/stat/run.h"

struct place_sum {
	struct reading reading;
	bool is_used;
};

struct event_sums {
	uint64_t id; /* 0 for one that is left out */
	VECTOR(struct place_sum) places; /* for any CPU, then by CPU */
};

void count_writer__deinit(struct count_writer *writer)
{
	writer__delete(writer->writer);
	output_file__deinit(&writer->file);
	recording__deinit(&writer->recording);
	vector__for_each (event, &writer->events)
		vector__deinit(&event->places);
	vector__deinit(&writer->events);
}

static void encode_update(struct output *out, enum event_update kind, uint64_t id,
			  const void *bytes, size_t size)
{
	const size_t start = encode_record_begin(out, RECORD_EVENT_UPDATE, 0);

	encode_u64(out, kind);
	encode_u64(out, id);
	encode_padded(out, bytes, size);
	encode_record_end(out, start);
}

static struct error *describe_event(struct count_writer *writer, const struct evsel *evsel,
				    struct output *out)
{
	struct event_sums *sums = vector__append(&writer->events);
	struct perf_event_attr attr = evsel->attr;
	struct recorded_event *event = NULL;
	const char *unit = evsel__shown_unit(evsel);
	const double scale = evsel__shown_scale(evsel);

	if (evsel->is_hidden)
		return NULL;
	sums->id = writer->events.count;
	attr.sample_type = PERF_SAMPLE_IDENTIFIER;
	if (evsel->tool || evsel->same_as) {
		attr.type = evsel->tool ? PERF_TYPE_SOFTWARE : evsel->same_as->type;
		attr.config = evsel->tool ? PERF_COUNT_SW_DUMMY : evsel->same_as->config;
	}
	TRY(recording__add_event(&writer->recording, &attr, sizeof(attr), &event));
	recorded_event__set_name(event, evsel->name);
	encode_update(out, EVENT_UPDATE_UNIT, sums->id, unit, strlen(unit) + 1);
	encode_update(out, EVENT_UPDATE_SCALE, sums->id, &scale, sizeof(scale));
	return recording__add_id(&writer->recording, event, sums->id);
}

static void encode_thread(struct output *out, pid_t pid)
{
	const size_t start = encode_record_begin(out, RECORD_THREAD_MAP, 0);

	encode_u64(out, 1);
	encode_u64(out, (uint64_t)pid);
	output__repeat(out, 0, LONGEST_COMM + 1);
	encode_record_end(out, start);
}

static void encode_cpus(struct output *out, const struct cpu_map *cpus)
{
	const size_t start = encode_record_begin(out, RECORD_CPU_MAP, 0);
	AUTO_VECTOR VECTOR(uint16_t) words = {};

	vector__push(&words, CPU_MAP_LIST);
	vector__push(&words, MAX(cpu_map__count(cpus), 1U));
	vector__push(&words, (uint16_t)cpu_map__first(cpus));
	for (int cpu = cpu_map__first(cpus); (cpu = cpu_map__next(cpus, cpu)) >= 0;)
		vector__push(&words, cpu);
	encode_padded(out, words.items, words.count * sizeof(*words.items));
	encode_record_end(out, start);
}

static void encode_settings(struct output *out, const struct run_settings *settings)
{
	const size_t start = encode_record_begin(out, RECORD_STAT_CONFIG, 0);
	const uint64_t pairs[][2] = {
		{ STAT_CONFIG_AGGREGATION, aggregation_mode__number(settings->aggregation->mode) },
		{ STAT_CONFIG_INTERVAL, settings->interval / NSEC_PER_MSEC },
		{ STAT_CONFIG_SCALE, !settings->no_scale },
	};

	encode_u64(out, ARRAY_SIZE(pairs));
	output__bytes(out, pairs, sizeof(pairs));
	encode_record_end(out, start);
}

/* They may hold secrets. */
static uint32_t count_arguments(char *const *argv)
{
	uint32_t count = 0;

	while (argv && argv[count + 1])
		count++;
	return count;
}

struct error *count_writer__begin(struct count_writer *writer, const struct run_settings *settings,
				  pid_t workload)
{
	const struct target *target = settings->target;
	struct output mark = OUTPUT_MEMORY;
	SCRATCH(records);

	if (target->kind == TARGET_CPUS)
		writer->cpus = target->cpus;
	vector__for_each (evsel, &settings->evlist->events)
		TRY(describe_event(writer, *evsel, &records));
	encode_thread(&records, target->kind == TARGET_WORKLOAD ? workload : -1);
	encode_cpus(&records, &writer->cpus);
	encode_settings(&records, settings);
	recording__describe_events(&writer->recording);
	recording__put_feature(&writer->recording, FEATURE_STAT, &mark);
	TRY(host_features__add(&writer->recording, count_arguments(settings->workload.argv)));
	TRY(output_file__open(&writer->file));
	TRY(writer__new(&(struct writer_options){ writer->file.fd, writer->file.name,
						  writer->file.is_stream },
			&writer->recording, &writer->writer));
	writer__add(writer->writer, records.data, records.length);
	return NULL;
}

void count_writer__add(struct count_writer *writer, uint32_t event, int cpu, struct reading step)
{
	if (!writer || !writer->events.items[event].id)
		return;

	struct event_sums *sums = &writer->events.items[event];
	const size_t place =
		1 + (cpu_map__has(&writer->cpus, cpu) ? cpu : cpu_map__first(&writer->cpus));

	vector__extend(&sums->places, place + 1);

	struct place_sum *sum = &sums->places.items[place];

	sum->reading.value += step.value;
	sum->reading.enabled += step.enabled;
	sum->reading.running += step.running;
	sum->is_used = true;
}

struct error *count_writer__end_round(struct count_writer *writer, enum stat_round kind,
				      uint64_t time)
{
	SCRATCH(records);
	size_t start;

	vector__for_each (event, &writer->events) {
		vector__for_each (sum, &event->places) {
			if (!sum->is_used)
				continue;
			start = encode_record_begin(&records, RECORD_STAT, 0);
			encode_u64(&records, event->id);
			encode_u32(&records, sum - event->places.items - 1);
			encode_u32(&records, 0); /* the thread */
			output__bytes(&records, &sum->reading, sizeof(sum->reading));
			encode_record_end(&records, start);
		}
	}
	start = encode_record_begin(&records, RECORD_STAT_ROUND, 0);
	encode_u64(&records, kind);
	encode_u64(&records, time);
	encode_record_end(&records, start);
	writer__add(writer->writer, records.data, records.length);
	TRY(writer__flush(writer->writer));
	return writer->file.committed ? NULL : output_file__commit(&writer->file);
}

struct error *count_writer__finish(struct count_writer *writer)
{
	return writer__finish(writer->writer, &writer->recording);
}
