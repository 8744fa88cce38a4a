#include "ui/live/trace_view.h"

#include "util/session/upkeep.h"
#include "util/system/users.h"

enum { MOST_TEXT = 64 * 1024, ITEMS_AT_A_TIME = 16 * 1024 };

void trace_view__init(struct trace_view *view, struct trace_view_options *options,
		      struct session *session, struct filter *filter, struct output *out)
{
	*view = (struct trace_view){
		options,
		session,
		filter,
		out,
		OUTPUT_MEMORY,
		.text = { session, &view->lines, options->style, .scratch = OUTPUT_MEMORY },
		.summary = { &view->reader, options->by, options->has_percentiles }
	};
	call_reader__init(&view->reader, session);
	script_json__init(&view->json, &session->resolver, (struct script_style){}, &view->lines);
}

void trace_view__deinit(struct trace_view *view)
{
	if (!view->session)
		return;
	if (view->stuck)
		stuck_calls__deinit(view->stuck);
	free(view->stuck);
	call_summary__deinit(&view->summary);
	script_json__deinit(&view->json);
	call_reader__deinit(&view->reader);
	output__deinit(&view->text.scratch);
	output__deinit(&view->lines);
}

/* The kernel's part of a system call's stack is always the same. */
static struct stack stack_of(struct trace_view *view, const struct call *call,
			     const struct resolved_sample *sample)
{
	struct resolver *resolver = &view->session->resolver;
	struct stack stack = resolver__stack(resolver, sample);

	while (call && !(call->traced.flags & CALL_IS_FUNCTION) &&
	       !view->options->shows_kernel_stacks && stack.depth &&
	       frames__get(&resolver->frames, *stack.frames)->mode == PERF_RECORD_MISC_KERNEL)
		stack = (struct stack){ stack.frames + 1, stack.addresses + 1, stack.depth - 1 };
	return stack;
}

static void print(struct trace_view *view, const struct call *call,
		  const struct resolved_sample *sample)
{
	const bool has_stack = sample->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	const struct stack stack = has_stack ? stack_of(view, call, sample) : (struct stack){};

	if (stack.depth < view->options->least_depth)
		return;
	if (view->options->is_json) {
		trace_json__print(&view->json, call, sample, has_stack ? &stack : NULL);
	} else {
		if (call)
			trace_text__print_call(&view->text, call, sample);
		else
			trace_text__print_event(&view->text, sample);
		trace_text__print_stack(&view->text, stack);
	}
	view->has_ended = ++view->line_count == view->options->most_lines;
	if (view->lines.length > MOST_TEXT)
		output__take(view->out, &view->lines);
}

static void take(struct trace_view *view, const struct session_item *item)
{
	struct trace_view_options *options = view->options;
	const struct call *call = call_reader__take(&view->reader, item);
	const struct resolved_sample *sample = item->sample;

	if (item->kind != SESSION_SAMPLE ||
	    (call ? !call_choice__has(&options->choice, call->type)
		  : call_reader__reads(&view->reader, sample->event)) ||
	    users__has(&options->excluded, sample->pid) || !filter__accepts(view->filter, sample))
		return;
	if (call && options->shows_summary)
		call_summary__add(&view->summary, call, sample);
	if (options->shows_lines && (!call || call_choice__shows(&options->choice, call)))
		print(view, call, sample);
}

struct error *trace_view__read(struct trace_view *view, bool *must_wait)
{
	struct session_item item = {};
	struct error *error = NULL;

	for (uint32_t count = 0;
	     !view->has_ended && item.kind != SESSION_WAIT &&
	     (count < ITEMS_AT_A_TIME || !resolver__has_none_in_hand(&view->session->resolver));
	     count++) {
		error = session__next(view->session, &item);
		view->has_ended = error || item.kind == SESSION_END;
		if (!view->has_ended)
			take(view, &item);
	}
	*must_wait = item.kind == SESSION_WAIT;
	output__take(view->out, &view->lines);
	return error__first(error, output__flush(view->out));
}

void trace_view__tidy(struct trace_view *view)
{
	call_summary__add_sums(&view->summary);
	if (!session__needs_sweep(view->session))
		return;
	session__sweep(view->session, &(struct u32_vector){});
	call_summary__forget_names(&view->summary);
	filter__forget_verdicts(view->filter);
	script_json__deinit(&view->json);
	script_json__init(&view->json, &view->session->resolver, (struct script_style){},
			  &view->lines);
}

void trace_view__look_at_threads(struct trace_view *view)
{
	const struct trace_view_options *options = view->options;

	if (!options->shows_lines || options->is_json || options->choice.only_failures ||
	    options->most_lines)
		return;
	view->stuck = view->stuck ?: xcalloc(1, sizeof(*view->stuck));
	stuck_calls__begin(view->stuck);
	vector__for_each (item, &view->session->machine.threads) {
		const struct thread *thread = *item;
		const struct call *call =
			thread->tid > 0 && thread->comm_is_known && !thread->exited &&
					!users__has(&options->excluded, thread->pid)
				? stuck_calls__look(view->stuck, &view->reader.types, thread->tid)
				: NULL;

		if (call && call_choice__has(&view->options->choice, call->type))
			trace_text__print_call(&view->text, call,
					       &(struct resolved_sample){ .pid = thread->pid,
									  .tid = thread->tid,
									  .comm = thread->comm });
	}
}

void trace_view__print_summary(struct trace_view *view)
{
	call_summary__finish(&view->summary);
	if (view->options->is_json)
		call_summary__write_json(&view->summary, view->out);
	else
		call_summary__print(&view->summary, view->options->shows_errors, view->out);
}
