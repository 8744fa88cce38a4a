#include "util/session/weights.h"

struct cycle_periods {
	double sum, squares;
};

static bool counts_nanoseconds(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool has_switch_records(const struct recording *recording)
{
	vector__for_each (event, &recording->events) {
		if ((*event)->attr.context_switch)
			return true;
	}
	return recording->traits & TRAIT_LATENCY;
}

static const struct name *first_family(const struct weights *weights)
{
	vector__for_each (family, &weights->families) {
		if (family->name)
			return family->name;
	}
	return NULL;
}

struct error *weights__init(struct weights *weights, const struct recording *recording,
			    const char *name, struct names *names)
{
	event_families__init(&weights->families, recording, names);
	vector__for_each (event, &recording->events) {
		if (!weights->on_cpu_event && *event != weights->off_cpu_event &&
		    !recorded_event__is_dummy(*event))
			weights->on_cpu_event = *event;
	}
	weights->changes_samples = weights->latency || weights->view != CPU_VIEW_AS_RECORDED ||
				   (weights->merges_cores && first_family(weights));
	if (weights->latency && !has_switch_records(recording))
		return error__hint(error__new("%s does not say when threads were running", name),
				   "record with --latency");
	if (weights->view >= CPU_VIEW_OFF && !weights->off_cpu_event)
		return error__hint(error__new("%s holds no off-CPU time", name),
				   "record with --off-cpu");
	if (weights->view != CPU_VIEW_BOTH)
		return NULL;

	const struct perf_event_attr *attr =
		weights->on_cpu_event ? &weights->on_cpu_event->attr : NULL;

	if (!attr || !(counts_nanoseconds(attr) || (attr->freq && attr->sample_freq)))
		return error__hint(
			error__new("the on-CPU samples of %s do not stand for a time", name),
			"record with -F rather than -c, or with -e cpu-clock");
	return NULL;
}

void weights__deinit(struct weights *weights)
{
	vector__deinit(&weights->families);
	vector__deinit(&weights->cycles);
}

static const struct event_family *merged_family(const struct weights *weights,
						const struct recorded_event *event)
{
	const struct event_families *families = &weights->families;

	return weights->merges_cores && event->index < families->count &&
			       families->items[event->index].name
		       ? &families->items[event->index]
		       : NULL;
}

const struct recorded_event *weights__shown_event(const struct weights *weights,
						  const struct recorded_event *event)
{
	const struct event_family *family = merged_family(weights, event);

	return family ? family->head : event;
}

__attribute__((noinline)) bool weights__apply(const struct weights *weights,
					      struct resolved_sample *sample,
					      uint32_t running_threads)
{
	const struct perf_event_attr *attr = &sample->event->attr;

	sample->event = weights__shown_event(weights, sample->event);
	if (sample->event == weights->off_cpu_event) {
		if (weights->view == CPU_VIEW_BOTH)
			sample->event = weights->on_cpu_event;
		return weights->view != CPU_VIEW_ON;
	}
	if (weights->view == CPU_VIEW_BOTH && sample->event == weights->on_cpu_event &&
	    !counts_nanoseconds(attr) && attr->sample_freq)
		sample->period = NSEC_PER_SEC / attr->sample_freq;
	if (weights->latency && running_threads)
		sample->period = (sample->period + running_threads / 2) / running_threads;
	return weights->view != CPU_VIEW_OFF;
}

static bool is_wall_time(const struct weights *weights, const struct recorded_event *event)
{
	return weights->view == CPU_VIEW_BOTH && event == weights->on_cpu_event;
}

const char *weights__event_name(const struct weights *weights, const struct recorded_event *event)
{
	const struct event_family *family = merged_family(weights, event);

	if (is_wall_time(weights, event))
		return "wall-time";
	return family && family->head == event ? family->name->raw : NULL;
}

bool weights__are_times(const struct weights *weights, const struct recorded_event *event)
{
	return counts_nanoseconds(&event->attr) || event == weights->off_cpu_event ||
	       is_wall_time(weights, event);
}

void weights__offer_merge(const struct weights *weights, const struct log *log)
{
	if (!weights->merges_cores && first_family(weights))
		log__hint(log,
			  "'%s' has a table for each kind of core; --hybrid-merge adds them up",
			  first_family(weights)->raw);
}

static bool counts_cycles(const struct recorded_event *event)
{
	const uint32_t kind = (uint32_t)event->attr.config; /* the upper half may name a PMU */

	if (event->attr.type != PERF_TYPE_HARDWARE)
		return event->name &&
		       (strstr(event->name, "/cycles") || strstr(event->name, "/cpu-cycles"));
	return kind == PERF_COUNT_HW_CPU_CYCLES || kind == PERF_COUNT_HW_REF_CPU_CYCLES;
}

bool weights__tell_cpu_time(const struct weights *weights, const struct recorded_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return !weights->latency && weights->view < CPU_VIEW_OFF &&
	       (counts_nanoseconds(attr) ||
		(counts_cycles(event) && attr->freq && attr->sample_freq));
}

void weights__note_period(struct weights *weights, const struct recorded_event *event,
			  uint64_t period)
{
	vector__extend(&weights->cycles, event->index + 1);
	weights->cycles.items[event->index].sum += (double)period;
	weights->cycles.items[event->index].squares += (double)period * (double)period;
}

/*
 * The kernel shortens the period of a CPU that is often idle, to keep up the frequency. So only the
 * long periods give the rate of the clock, and each is weighted by its length.
 */
double weights__nanoseconds_per_unit(const struct weights *weights,
				     const struct recorded_event *event)
{
	if (counts_nanoseconds(&event->attr))
		return 1;
	if (event->index >= weights->cycles.count || weights->cycles.items[event->index].sum == 0)
		return 0;

	const struct cycle_periods *periods = &weights->cycles.items[event->index];

	return NSEC_PER_SEC / (double)event->attr.sample_freq * periods->sum / periods->squares;
}
