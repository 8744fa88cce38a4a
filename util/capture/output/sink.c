#include "util/capture/output/sink.h"

#include "util/base/clock.h"
#include "util/capture/output/host_features.h"
#include "util/capture/tasks/existing_maps.h"
#include "util/data/write/encode.h"
#include "util/data/write/writer_features.h"
#include "util/event/diagnosis.h"

/* A reader lets out the records of a round at the end of the next one. */
enum { ROUNDS_TO_RELEASE = 2 };
enum { MOST_JIT_BYTES = 4 * 1024 * 1024 };

static const struct output_settings *output_settings(const struct sink *sink)
{
	return &sink->plan->job.settings->output;
}

static struct error *start_unwinding(struct sink *sink, uint32_t *traits)
{
	const struct capture_plan *plan = sink->plan;

	/* Locks and wakers are named by what it knows of the processes. */
	if (capture_plan__sampling(plan)->off_cpu)
		TRY(stack_rewriter__new(sink->recording, sink->runtimes, plan->job.log,
					&sink->rewriter));
	vector__for_each (event, &sink->recording->events) {
		if (plan->call_graphs.items[(*event)->index].mode != CALL_GRAPH_UNWIND)
			continue;
		if (!sink->rewriter)
			TRY(stack_rewriter__new(sink->recording, sink->runtimes, plan->job.log,
						&sink->rewriter));
		stack_rewriter__add_event(sink->rewriter, *event,
					  capture_plan__sampling(plan)->user_registers);
		*traits |= TRAIT_UNWOUND;
	}
	return NULL;
}

static uint32_t traits_of_waits(const struct capture_plan *plan)
{
	if (!capture_plan__sampling(plan)->off_cpu)
		return plan->wait_probe ? TRAIT_THROTTLING : 0;
	return TRAIT_OFF_CPU | (plan->wait_probe ? TRAIT_WAIT_RECORDS | TRAIT_THROTTLING : 0) |
	       (capture_plan__cannot_sample_waits(plan) ? TRAIT_WAITS_LOOKED_AT : 0);
}

/* A workload's arguments may hold a password. */
static uint32_t count_private_words(const struct recorder_job *job)
{
	uint32_t count = 0;

	if (!job->workload || job->settings->sampling.command_lines)
		return 0;
	while (job->workload->argv[count + 1])
		count++;
	return count;
}

struct error *sink__init(struct sink *sink, const struct capture_plan *plan,
			 struct recording *recording)
{
	const struct output_settings *settings = &plan->job.settings->output;
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	struct runtimes *runtimes =
		plan->reads_runtimes ? runtimes__new(plan->python_probe, plan->python_seed) : NULL;
	uint32_t traits = traits_of_waits(plan);

	*sink = (struct sink){
		.plan = plan,
		.runtimes = runtimes,
		.functions = OUTPUT_MEMORY,
		.recording = recording,
		.binaries = binaries__new(
			(struct binaries_options){
				.runtimes = runtimes,
				.takes_names = !settings->no_symbols,
				.fills_cache = !settings->no_cache && !settings->no_symbols,
			},
			plan->job.log),
		.identities = OUTPUT_MEMORY,
		.jit_identities = OUTPUT_MEMORY,
	};
	output_file__init(&sink->file, settings);
	finisher__init(&sink->finisher, &sink->file, plan->job.log);
	timekeeper__init(&sink->time, plan);
	synthesis__init(&sink->notices, recording);
	if (plan->job.settings->call_types)
		output__bytes(&sink->notices.records, plan->job.settings->call_types->data,
			      plan->job.settings->call_types->length);
	TRY(host_features__add(recording, count_private_words(&plan->job)));
	TRY(start_unwinding(sink, &traits));
	recording__describe_events(recording);
	sink__add_traits(sink,
			 (sampling->sample_uid ? TRAIT_UIDS : 0) |
				 (sampling->command_lines ? TRAIT_COMMAND_LINES : 0) |
				 (sampling->latency ? TRAIT_LATENCY : 0) |
				 (plan->permissions.in_pid_namespace ? TRAIT_PID_NAMESPACE : 0) |
				 traits | (sink->runtimes ? TRAIT_RUNTIMES : 0));
	return NULL;
}

void sink__deinit(struct sink *sink)
{
	if (!sink->plan)
		return;
	finisher__deinit(&sink->finisher);
	timekeeper__deinit(&sink->time);
	writer__delete(sink->writer);
	output_file__deinit(&sink->file);
	stack_rewriter__delete(sink->rewriter);
	binaries__delete(sink->binaries);
	runtimes__delete(sink->runtimes);
	output__deinit(&sink->functions);
	synthesis__deinit(&sink->notices);
	output__deinit(&sink->identities);
	output__deinit(&sink->jit_identities);
}

static uint64_t file_size(const struct sink *sink)
{
	return sink->writer ? writer__totals(sink->writer).size : 0;
}

uint64_t sink__total_size(const struct sink *sink)
{
	return sink->size_of_earlier_files + sink->finisher.closing_bytes + file_size(sink);
}

/* Both kinds of record are taken to compress alike. */
uint64_t sink__recorded_size(const struct sink *sink)
{
	const double share = (double)sink->description_bytes / (double)MAX(sink->file_bytes, 1U);

	return (uint64_t)((double)(file_size(sink) - sink->header_size) * (1 - share));
}

/* Without embedded names, a reader must know how a JIT's map ended before it trusts the map. */
static void note_jit_identity(struct sink *sink, const struct record *record)
{
	struct cursor payload;

	if (record__as_private(record, &payload) != PRIVATE_FILE_IDENTITY ||
	    load_u32(payload.at) != IDENTITY_JIT || sink->jit_identities.length >= MOST_JIT_BYTES)
		return;
	encode_u64(&sink->jit_identities, cursor__left(&payload));
	output__bytes(&sink->jit_identities, payload.at, cursor__left(&payload));
}

static void write_functions(struct sink *sink)
{
	struct record record;

	for (size_t at = 0; next_record(sink->recording, &sink->functions, &at, &record);)
		writer__add(sink->writer, record.bytes, record.size);
	sink->file_bytes += sink->functions.length;
	sink->description_bytes += sink->functions.length;
	sink->functions.length = 0;
}

static void write_record(struct sink *sink, const struct record *record)
{
	const uint8_t *bytes =
		sink->rewriter ? stack_rewriter__rewrite(sink->rewriter, record, &sink->functions)
			       : record->bytes;
	struct record written = *record;

	sink->latest_time = MAX(sink->latest_time, record->time);
	sink->rounds_owed = ROUNDS_TO_RELEASE;
	if (!bytes)
		return;
	if (UNLIKELY(sink->functions.length))
		write_functions(sink);
	written.bytes = bytes;
	written.size = load_u16(bytes + offsetof(struct perf_event_header, size));
	writer__add(sink->writer, bytes, written.size);
	sink->file_bytes += written.size;
	if (UNLIKELY(record->type == RECORD_EVENT_TYPE) && output_settings(sink)->no_symbols)
		note_jit_identity(sink, record);
	if (record->type == PERF_RECORD_SAMPLE)
		binaries__follow(sink->binaries, &written);
}

static void write_records(struct sink *sink, const struct output *records, size_t from)
{
	struct record record;

	while (sink->writer && next_record(sink->recording, records, &from, &record))
		write_record(sink, &record);
}

static void add_sample(struct sink *sink, const struct record *sample)
{
	const uint64_t limit = output_settings(sink)->max_size;

	if (limit && sink__total_size(sink) >= limit)
		sink->is_full = true;
	if (sink->is_full)
		return;
	if (!sink->file_samples++ || sample->time < sink->first_sample_time)
		sink->first_sample_time = sample->time;
	sink->last_sample_time = MAX(sink->last_sample_time, sample->time);
	sink->totals.samples++;
	write_record(sink, sample);
}

/* The file is opened even while records are discarded: the mapping may be written later. */
static void identify_mapping(struct sink *sink, const struct record *record)
{
	struct mmap_record mmap;

	if (!record__as_mmap(record, &mmap))
		return;
	if (mmap.mode == PERF_RECORD_MISC_USER)
		binaries__pass_mapping(sink->binaries, &mmap);
	if (!sink->writer)
		return;
	sink->identities.length = 0;
	binaries__identify(sink->binaries, &mmap, &sink->identities);
	write_records(sink, &sink->identities, 0);
}

static void count_loss(struct sink *sink, const struct record *record)
{
	struct lost_record lost;

	if (record__as_lost(record, &lost))
		*(record->type == PERF_RECORD_LOST ? &sink->file_lost_records
						   : &sink->file_lost_samples) += lost.count;
}

void sink__add(struct sink *sink, const struct record *record)
{
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		identify_mapping(sink, record);
	if (!sink->writer)
		return;
	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
		count_loss(sink, record);
	if (record->type == PERF_RECORD_SAMPLE)
		add_sample(sink, record);
	else
		write_record(sink, record);
}

void sink__add_synthesized(struct sink *sink, struct synthesis *synthesis)
{
	const uint64_t before = sink->file_bytes;
	struct record record;

	for (size_t at = 0; next_record(sink->recording, &synthesis->records, &at, &record);)
		sink__add(sink, &record);
	sink->description_bytes += sink->file_bytes - before;
	synthesis->records.length = 0;
}

void sink__add_traits(struct sink *sink, uint32_t traits)
{
	const size_t start = sink->notices.records.length;

	synthesis__traits(&sink->notices, traits);
	write_records(sink, &sink->notices.records, start);
}

void sink__add_caveat_about(struct sink *sink, uint32_t topic, const char *warning,
			    const char *hint)
{
	const size_t start = sink->notices.records.length;
	const uint32_t unasked = topic & capture_plan__sampling(sink->plan)->unasked;

	if (!unasked || sink->plan->job.log->verbosity) {
		log__warn(sink->plan->job.log, "%s", warning);
		log__hint(sink->plan->job.log, "%s", hint);
	}
	synthesis__caveat(&sink->notices, warning, hint, unasked);
	write_records(sink, &sink->notices.records, start);
}

void sink__add_caveat(struct sink *sink, const char *warning, const char *hint)
{
	sink__add_caveat_about(sink, 0, warning, hint);
}

void sink__add_warning(struct sink *sink, struct error *warning)
{
	if (warning)
		sink__add_caveat(sink, warning->message, warning->hint);
	error__delete(warning);
}

static bool samples_kernel(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if (!(*event)->attr.exclude_kernel)
			return true;
	}
	return false;
}

static void describe_kernel(struct sink *sink)
{
	CLEANUP(synthesis__deinit) struct synthesis maps;

	synthesis__init(&maps, sink->recording);
	if (!synthesis__kernel_maps(&maps) && !sink->warned_of_kernel) {
		log__warn_error(sink->plan->job.log,
				diagnose_kernel_symbols(&sink->plan->permissions));
		sink->warned_of_kernel = true;
	}
	sink__add_synthesized(sink, &maps);
}

static void write_clock(struct sink *sink, size_t first_point)
{
	SCRATCH(section);
	SCRATCH(record);

	for (size_t point = first_point; point < sink->time.clock.points.count; point++) {
		section.length = 0;
		wall_clock__encode(&sink->time.clock, point, point + 1, &section);
		private_record__append(&record, PRIVATE_WALL_CLOCK, 0, section.data,
				       section.length);
	}
	write_records(sink, &record, 0);
}

void sink__check_clock(struct sink *sink)
{
	if (timekeeper__check(&sink->time))
		write_clock(sink, sink->time.clock.points.count - 1);
}

struct error *sink__begin_file(struct sink *sink)
{
	const struct writer_options options = {
		.fd = sink->file.fd,
		.name = sink->file.name,
		.pipe = sink->file.is_stream,
		.compression_level = (int)output_settings(sink)->compression_level,
	};

	if (options.compression_level && !sink->files_begun)
		recording__describe_compression(sink->recording, options.compression_level,
						(struct writer_totals){});
	TRY(writer__new(&options, sink->recording, &sink->writer));
	sink->file_samples = sink->first_sample_time = sink->last_sample_time = 0;
	sink->file_lost_records = sink->file_lost_samples = 0;
	sink->file_bytes = sink->description_bytes = 0;
	sink->header_size = file_size(sink);
	sink->files_begun++;
	binaries__begin_file(sink->binaries, !sink->file.is_stream);
	if (sink->runtimes)
		runtimes__begin_file(sink->runtimes);
	write_records(sink, &sink->notices.records, 0);
	write_clock(sink, 0);
	if (samples_kernel(sink->recording))
		describe_kernel(sink);
	return NULL;
}

struct error *sink__end_opening(struct sink *sink)
{
	writer__end_init(sink->writer);
	return writer__flush(sink->writer);
}

struct error *sink__end_round(struct sink *sink)
{
	if (sink->rewriter)
		stack_rewriter__end_round(sink->rewriter);
	if (!sink->writer || !sink->rounds_owed)
		return NULL;
	sink->totals.wakeups += sink->rounds_owed == ROUNDS_TO_RELEASE;
	sink->rounds_owed--;
	writer__end_round(sink->writer);
	return writer__flush(sink->writer);
}

/* The features that belong to this file alone are kept out of the lasting recording. */
static void describe_file(struct sink *sink, struct recording *closing)
{
	for (unsigned int feature = 0; feature < FEATURE_LIMIT; feature++) {
		const struct feature_section *section = &sink->recording->features[feature];

		if (section->present)
			closing->features[feature] =
				(struct feature_section){ xmemdup(section->bytes, section->size),
							  section->size, true };
	}
	recording__describe_sample_times(closing, sink->first_sample_time, sink->last_sample_time);
	recording__describe_clock(closing, &sink->time.clock);
	if (sink->jit_identities.length)
		recording__put_feature(closing, FEATURE_JIT_IDENTITIES, &sink->jit_identities);
	sink->jit_identities = OUTPUT_MEMORY;
}

void sink__write_enabled_spans(struct sink *sink, uint64_t since)
{
	SCRATCH(records);

	timekeeper__take_spans(&sink->time, since, &records);
	write_records(sink, &records, 0);
}

/* Each file gets its own counts, and the log only the first. */
static void warn_of_runtimes(struct sink *sink)
{
	const struct log *log = sink->plan->job.log;
	const bool is_first = !sink->warned_of_runtimes;
	CLEANUP(synthesis__deinit) struct synthesis caveats;

	synthesis__init(&caveats, sink->recording);
	for (struct error *warning;
	     (warning = runtimes__next_warning(sink->runtimes, log->verbosity));) {
		synthesis__caveat(&caveats, warning->message, warning->hint, 0);
		sink->warned_of_runtimes = true;
		log__warn_error(is_first ? log : &(struct log){}, warning);
	}
	sink__add_synthesized(sink, &caveats);
}

struct error *sink__end_file(struct sink *sink, bool is_last)
{
	const uint64_t end =
		MAX(sink->plan->use_clock ? sink->complete_until : 0, sink->latest_time);
	struct ended_file ended = { .is_stream = sink->file.is_stream, .end_time = end };

	sink->last_file_end = end;
	/* A sleep that is still open lasts until then. */
	if (capture_plan__sampling(sink->plan)->off_cpu && sink->file_samples)
		sink->last_sample_time = end;
	if (sink->runtimes)
		warn_of_runtimes(sink);
	sink->identities.length = 0;
	binaries__end_file(sink->binaries, is_last, &sink->identities, &ended.leftovers);
	write_records(sink, &sink->identities, 0);
	describe_file(sink, &ended.closing);
	if (!is_last)
		timekeeper__restart(&sink->time);
	sink->size_of_earlier_files += file_size(sink);
	sink->totals.file_samples = sink->file_samples;
	sink->totals.wakeups++;
	ended.writer = STEAL(sink->writer);

	struct error *error = output_file__retire(&sink->file, &ended.file);

	ended.file.is_hidden &= !error;
	finisher__add(&sink->finisher, &ended);
	return error;
}
