#include "util/capture/plan/sampling.h"

#include "util/capture/bpf/call_probe.h"
#include "util/capture/bpf/loader.h"
#include "util/capture/plan/sampling_syntax.h"

#include <inttypes.h>

void sampling__add_off_cpu_event(struct evlist *evlist)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .size = sizeof(attr),
					      .config = PERF_COUNT_SW_CONTEXT_SWITCHES };
	struct evsel *evsel = evlist__add(evlist, evsel__new(&attr, OFF_CPU_EVENT_NAME));

	evsel->levels_given = true; /* a switch happens in the kernel */
	evsel->terms = (struct event_terms){ .given = EVENT_TERM_PERIOD, .period = 1 };
}

static struct error *choose_frequency(const struct capture_plan *plan, uint64_t *frequency)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	const uint64_t highest = kernel_setting("perf_event_max_sample_rate", DEFAULT_FREQUENCY);

	*frequency = MIN(sampling->frequency ? sampling->frequency : DEFAULT_FREQUENCY, highest);
	if (sampling->frequency <= highest || sampling->frequency == FREQUENCY_MAX) {
		if (!sampling->period)
			log__verbose(plan->job.log, "sampling at %" PRIu64 " Hz", *frequency);
		return NULL;
	}

	struct error *error = error__hint(
		error__new("%" PRIu64 " Hz is above the kernel's limit of %" PRIu64 " Hz%s",
			   sampling->frequency, highest,
			   sampling->strict_frequency ? "" : ", which is used instead"),
		"the limit is the sysctl kernel.perf_event_max_sample_rate");

	if (sampling->strict_frequency)
		return error;
	log__warn_error(plan->job.log, error);
	return NULL;
}

static void set_rate(struct evsel *evsel, const struct sampling_settings *sampling,
		     uint64_t frequency)
{
	struct perf_event_attr *attr = &evsel->attr;
	const bool wants_each = evsel__is_traced(evsel) || attr->type == PERF_TYPE_BREAKPOINT ||
				evsel__is(evsel, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr->freq = sampling->frequency || (!sampling->period && !wants_each);
	attr->sample_period = attr->freq ? frequency : MAX(sampling->period, 1U);
}

/*
 * Asked for its period, a software event or tracepoint is sampled on every occurrence, whatever
 * fixed period it has. Readers take a fixed one from the attr.
 */
static void set_period_field(struct perf_event_attr *attr, const struct sampling_settings *sampling)
{
	if (attr->freq || (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (sampling->omitted_bits & PERF_SAMPLE_PERIOD)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
}

static uint64_t common_fields(const struct capture_plan *plan)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	const struct target *target = plan->job.target;
	uint64_t fields =
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | sampling->sample_bits;

	if (target->kind == TARGET_CPUS || target->cpu_list || target->cgroups.count)
		fields |= PERF_SAMPLE_CPU;
	if (sampling->off_cpu || sampling->latency) /* other readers want it in switch records */
		fields |= PERF_SAMPLE_CPU;
	fields &= ~sampling->omitted_bits;
	if (plan->job.evlist->events.count > 1 || plan->finds_newcomers)
		fields |= PERF_SAMPLE_IDENTIFIER;
	if (sampling->all_cgroups)
		fields |= PERF_SAMPLE_CGROUP;
	if (sampling->user_registers)
		fields |= PERF_SAMPLE_REGS_USER;
	if (sampling->interrupt_registers)
		fields |= PERF_SAMPLE_REGS_INTR;
	return fields;
}

/* With :S the leader's samples hold the counts of its group, whose members take none. */
static void set_counter_reading(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (!evsel->sample_read && !evsel->leader->sample_read)
		return;
	attr->inherit = 0;
	attr->sample_type |= PERF_SAMPLE_READ;
	if (evsel->leader->group_size > 1)
		attr->read_format |= PERF_FORMAT_GROUP;
	if (evsel != evsel->leader && evsel->leader->sample_read)
		attr->sample_period = attr->freq = 0;
}

static struct error *set_branches(struct evsel *evsel, uint64_t filter)
{
	if (evsel->terms.given & EVENT_TERM_BRANCH_TYPE) {
		filter = 0;
		if (strcasecmp(evsel->terms.branch_type, "no") != 0)
			TRY(branch_filter__parse(evsel->terms.branch_type, &filter));
	}
	evsel->attr.branch_sample_type = filter;
	evsel->attr.sample_type |= filter ? PERF_SAMPLE_BRANCH_STACK : 0;
	return NULL;
}

static struct error *choose_call_graph(const struct capture_plan *plan, const struct evsel *evsel,
				       struct call_graph *graph)
{
	const struct event_terms *terms = &evsel->terms;

	*graph = capture_plan__sampling(plan)->call_graph;
	if (terms->given & EVENT_TERM_CALL_GRAPH)
		TRY(call_graph__parse(graph, terms->call_graph));
	if (terms->given & EVENT_TERM_STACK_SIZE) {
		AUTO_FREE char *text = xasprintf(
			"%s,%" PRIu64, graph->mode == CALL_GRAPH_UNWIND ? "unwind" : "dwarf",
			terms->stack_size);

		if (!graph->stack_size)
			return error__usage(
				"'stack-size' needs the call graph 'dwarf' or 'unwind'");
		TRY(call_graph__parse(graph, text));
	}
	if (terms->given & EVENT_TERM_MAX_STACK) {
		graph->mode = graph->mode ? graph->mode : CALL_GRAPH_FRAME_POINTERS;
		graph->max_depth = terms->max_stack;
	}
	/* A software event has no branch records. */
	if (capture_plan__is_off_cpu_event(plan, evsel) && !graph->stack_size)
		graph->mode = CALL_GRAPH_FRAME_POINTERS;
	return NULL;
}

static struct error *set_call_graph(struct capture_plan *plan, struct evsel *evsel)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	struct call_graph *graph = vector__append(&plan->call_graphs);

	TRY(choose_call_graph(plan, evsel, graph));
	TRY(call_graph__configure(graph, &evsel->attr));
	/* Only the kernel's walk reaches a goroutine's stack from that of its thread. */
	if (graph->mode == CALL_GRAPH_UNWIND && !sampling->no_runtimes) {
		evsel->attr.exclude_callchain_user = 0;
		plan->reads_runtimes = true;
	}
	/* Recent kernels want the right to see the kernel's part even of an event that has none. */
	if (graph->mode != CALL_GRAPH_NONE) {
		evsel->attr.exclude_callchain_user |= sampling->kernel_callchains_only;
		evsel->attr.exclude_callchain_kernel |=
			sampling->user_callchains_only ||
			!permissions__allow_kernel(&plan->permissions);
	}
	plan->data_mappings |= call_graph__needs_data_mappings(graph);
	return NULL;
}

/* Filtering, unwinding and weighting all follow the records in time order. */
static struct error *check_time_field(const struct capture_plan *plan, const struct evsel *evsel)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	const bool needs_time = plan->selection != SELECT_ALL || plan->tracks_uids ||
				sampling->off_cpu || sampling->latency ||
				vector__last(&plan->call_graphs)->mode == CALL_GRAPH_UNWIND;

	if (needs_time && !(evsel->attr.sample_type & PERF_SAMPLE_TIME))
		return error__usage("this kind of recording needs the time of each sample");
	return NULL;
}

static struct error *configure_event(struct capture_plan *plan, struct evsel *evsel,
				     uint64_t frequency)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	struct perf_event_attr *attr = &evsel->attr;

	/* It then never fires, and stands for the samples that the recorder makes up. */
	if (capture_plan__is_off_cpu_event(plan, evsel) &&
	    !permissions__allow_kernel(&plan->permissions))
		attr->exclude_kernel = attr->exclude_hv = 1;
	attr->sample_type |= common_fields(plan);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->inherit_stat = sampling->thread_counts;
	if (sampling->running_time || sampling->thread_counts)
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_regs_user = sampling->user_registers;
	attr->sample_regs_intr = sampling->interrupt_registers;
	attr->sample_id_all = 1;
	attr->inherit = !sampling->no_inherit && !evsel->is_cpu_wide;
	attr->disabled = evsel == evsel->leader;
	attr->enable_on_exec =
		attr->disabled && !evsel->is_cpu_wide && capture_plan__starts_at_exec(plan);
	/* In a pid namespace, it could not be told from the tasks outside. */
	evsel->timer_skips_idle = plan->per_cpu && plan->permissions.in_pid_namespace;
	attr->use_clockid = plan->use_clock;
	attr->clockid = plan->use_clock ? plan->clock : 0;
	set_rate(evsel, sampling, frequency);
	evsel__apply_terms(evsel);
	if (sampling->no_samples || evsel->switches_output) {
		attr->freq = 0;
		attr->sample_period = evsel->switches_output;
	}
	if (attr->write_backward)
		return error__hint(error__usage("the term 'overwrite' is not supported"),
				   "--overwrite makes a flight recorder of all events together");
	set_period_field(attr, sampling);
	set_counter_reading(evsel);
	TRY(set_branches(
		evsel, capture_plan__is_off_cpu_event(plan, evsel) ? 0 : sampling->branch_filter));
	TRY(set_call_graph(plan, evsel));
	return check_time_field(plan, evsel);
}

/* Without it, Python is read from outside. */
static void load_python_probe(struct capture_plan *plan)
{
	const struct u32_vector *uids = plan->uid_program >= 0 ? &plan->job.target->uids : NULL;

	arc4random_buf(&plan->python_seed, sizeof(plan->python_seed));
	if (!permissions__allow_cpu_wide(&plan->permissions))
		return;

	OWNED(error) error = python_probe__load(uids, plan->python_seed, &plan->python_probe);

	if (error)
		log__verbose(plan->job.log, "Python is read from outside: %s", error->message);
}

/* With -C, a wait may end on a CPU that has no ring. */
static struct error *load_wait_probe(struct capture_plan *plan)
{
	enum { COPIES_IN_A_ROW = 64, CHAINS_IN_A_ROW = 1024 };
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	const bool unwinds = sampling->off_cpu && sampling->call_graph.mode == CALL_GRAPH_UNWIND;

	if (!permissions__allow_cpu_wide(&plan->permissions) || plan->clock != CLOCK_MONOTONIC ||
	    (sampling->off_cpu && plan->job.target->cpu_list))
		return error__new("BPF needs privilege, all CPUs and the monotonic clock");
	return wait_probe__load(
		&(struct wait_settings){ .stacks_in_a_row = sampling->call_graph.stack_size
								    ? COPIES_IN_A_ROW
								    : CHAINS_IN_A_ROW,
					 .pid_namespace = own_pid_namespace(),
					 .follows_tasks = !plan->per_cpu,
					 .inherits = plan->per_cpu || !sampling->no_inherit,
					 .throttles_only = !sampling->off_cpu },
		plan->uid_program >= 0 ? &plan->job.target->uids : NULL,
		unwinds && plan->python_probe ? python_probe__program(plan->python_probe) : -1,
		&plan->wait_probe);
}

struct error *sampling__configure(struct capture_plan *plan)
{
	const struct sampling_settings *sampling = capture_plan__sampling(plan);
	OWNED(error) unavailable = NULL;
	uint64_t frequency = 0;

	TRY(choose_frequency(plan, &frequency));
	plan->data_mappings = sampling->sample_bits & PERF_SAMPLE_ADDR;
	vector__for_each (evsel, &plan->job.evlist->events)
		TRY(error__wrap(configure_event(plan, *evsel, frequency), "event '%s'",
				(*evsel)->name));
	plan->call_probe = plan->job.settings->call_probe;
	/* The recorder's own filter does for events on CPUs. */
	if (!plan->call_probe && !plan->per_cpu)
		TRY(call_probe__load_gate(plan->job.evlist, plan->job.target, !sampling->no_inherit,
					  &plan->call_probe));
	if (plan->reads_runtimes)
		load_python_probe(plan);
	if (sampling->off_cpu || sampling->throttling)
		unavailable = load_wait_probe(plan);
	if (unavailable)
		log__verbose(plan->job.log, "waits are not timed in the kernel: %s",
			     unavailable->message);
	return NULL;
}
