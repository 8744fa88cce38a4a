#include "util/session/weights.h"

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
