#include "ui/stdio/why/why_text.h"

#include "ui/stdio/units.h"
#include "ui/stdio/why/finding.h"

#include <inttypes.h>

enum { MOST_GROUPS = 8, MOST_APART = 6, MOST_PLACES = 8, DURATION_WIDTH = 7 };

static void print_group(const struct thread_group *group, struct output *out)
{
	output__text(out, group->label->text);
	if (group->user)
		output__printf(out, " of %s", group->user->text);
	if (group->threads > 1)
		output__printf(out, " (%" PRIu32 ")", group->threads);
}

static size_t measure_group(const struct thread_group *group)
{
	SCRATCH(label);

	print_group(group, &label);
	return label.length;
}

static double share_of(const struct thread_group *group, int state)
{
	return 100.0 * (double)group->times[state] / (double)MAX(group->total, 1U);
}

static void print_table(const struct thread_group *groups, size_t count, struct output *out)
{
	uint32_t columns = 1 << STATE_RUNNING | 1 << STATE_RUNNABLE | 1 << STATE_THROTTLED |
			   1 << STATE_LOCK | 1 << STATE_DISK | 1 << STATE_NETWORK |
			   1 << STATE_SLEEP;
	size_t width = strlen("Threads");

	for (const struct thread_group *group = groups; group < groups + count; group++) {
		width = MAX(width, measure_group(group));
		for (int state = 0; state < STATE_COUNT; state++)
			columns |= (share_of(group, state) >= 0.5) << state;
	}
	output__printf(out, "\n%-*s", (int)width, "Threads");
	for (int state = 0; state < STATE_COUNT; state++) {
		if (columns >> state & 1)
			output__printf(out, "  %s", wait_state_names[state]);
	}
	for (const struct thread_group *group = groups; group < groups + count; group++) {
		output__char(out, '\n');
		print_group(group, out);
		output__repeat(out, ' ', (int64_t)(width - measure_group(group)));
		for (int state = 0; state < STATE_COUNT; state++) {
			const int cell = (int)strlen(wait_state_names[state]);

			if (columns >> state & 1 && share_of(group, state) >= 0.5)
				output__printf(out, "  %*.0f%%", cell - 1, share_of(group, state));
			else if (columns >> state & 1)
				output__printf(out, "  %*s", cell, "-");
		}
	}
	output__char(out, '\n');
}

static void print_apart(const struct account *account, size_t first, size_t most,
			struct output *out)
{
	const size_t count = account->groups.count - first;

	if (!count)
		return;
	output__text(out, "Merely waiting: ");
	for (size_t i = 0; i < MIN(count, most); i++) {
		const struct thread_group *group = &account->groups.items[first + i];
		int longest = 0;

		for (int state = 0; state < STATE_COUNT; state++)
			longest = group->times[state] > group->times[longest] ? state : longest;
		output__text(out, i ? ", " : "");
		print_group(group, out);
		output__printf(out, " in %s", wait_state_names[longest]);
	}
	if (count > most)
		output__printf(out, ", and %zu more", count - most);
	output__char(out, '\n');
}

static void print_groups(const struct account *account, bool shows_all, struct output *out)
{
	size_t busy = 0;

	while (busy < account->groups.count && (shows_all || !account->groups.items[busy].is_apart))
		busy++;

	const size_t shown = shows_all ? busy : MIN(busy, (size_t)MOST_GROUPS);

	print_table(account->groups.items, shown, out);
	if (shown < busy)
		output__printf(out, "... and %zu more; --all shows them\n", busy - shown);
	print_apart(account, busy, MOST_APART, out);
}

static void print_word(const struct account *account, const char *before, uint32_t id,
		       struct output *out)
{
	if (id != ID_NONE)
		output__printf(out, "%s%s", before, account__name(account, id)->text);
}

static void print_awaited(const struct account *account, const struct wait_key *key,
			  struct output *out)
{
	const struct name *awaited = account__name(account, key->awaited);

	output__printf(out, "  %s%s", wait_state_names[key->state],
		       awaited && key->state == STATE_LOCK && text__after(awaited->raw, "a ") ? ":"
											      : "");
	print_word(account, key->state == STATE_RUNNABLE ? " behind " : " ", key->awaited, out);
}

static void print_others(const struct account *account, const struct wait_key *key,
			 struct output *out)
{
	const char *owner = owner__name(account, key);
	const struct name *waker = account__name(account, key->waker);
	SCRATCH(text);

	if (owner && !(waker && strcmp(owner, waker->raw) == 0))
		output__printf(&text, "  held by %s", owner);
	if (waker && strcmp(waker->raw, WAKER_INTERRUPT) != 0) {
		output__text(&text, "  woken by ");
		waker__write(account, key, &text);
	}
	output__escaped(out, output__string(&text));
}

static void print_cause(const struct account *account, const struct cause *cause, bool names_group,
			struct output *out)
{
	print_duration_briefly(cause->time, DURATION_WIDTH, out);
	if (names_group)
		output__printf(out, "  %s:", account->groups.items[cause->group].label->text);
	print_awaited(account, &cause->key, out);
	if (cause->awaited_count > 1)
		output__printf(out, " and %" PRIu32 " more", cause->awaited_count - 1);
	output__text(out, cause->key.is_for_work ? " (for work)" : "");
	print_word(account, "  ", cause->key.function, out);
	print_word(account, " ", cause->key.line, out);
	if (cause->count) {
		output__text(out, "  ");
		print_count(cause->count, out);
		output__text(out, cause->count > 1 ? " waits" : " wait");
	}
	if (cause->count > 1 && cause->longest) {
		output__text(out, ", longest ");
		print_duration_briefly(cause->longest, 0, out);
	}
	print_others(account, &cause->key, out);
	output__char(out, '\n');
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const struct cause *)right)->time, ((const struct cause *)left)->time);
}

/* They are chosen by their weight, and shown by their time. */
static void print_places(const struct account *account, bool shows_all, struct output *out)
{
	AUTO_VECTOR struct causes causes = {};
	size_t kept = 0;
	bool groups_differ = false;

	account__list_causes(account, BY_PLACE, &causes);
	vector__for_each (cause, &causes) {
		const struct thread_group *group = &account->groups.items[cause->group];

		if (!shows_all &&
		    (kept == MOST_PLACES || group->is_apart ||
		     cause->time < MAX(group->total / 100, causes.items[0].time / 200)))
			continue;
		causes.items[kept++] = *cause;
		groups_differ |= cause->group != causes.items[0].group;
	}
	causes.count = kept;
	vector__sort(&causes, compare_times);
	output__text(out, kept ? "\n" : "");
	vector__for_each (cause, &causes)
		print_cause(account, cause, groups_differ, out);
}

static void print_estimates(const struct account *account, struct output *out)
{
	SCRATCH(notes);

	estimates__write(account, &notes);
	if (notes.length)
		output__printf(out, "\n%s", output__string(&notes));
}

void why__print(const struct account *account, bool shows_all, struct output *out)
{
	SCRATCH(finding);

	finding__write(account, &finding);
	output__color(out, COLOR_BOLD);
	output__escaped(out, output__string(&finding));
	output__color(out, COLOR_RESET);
	output__char(out, '\n');
	if (!account->groups.count)
		return;
	print_groups(account, shows_all, out);
	print_places(account, shows_all, out);
	print_estimates(account, out);
}

/* The kernel's frames say no more than the state does, unless they are all that there is. */
static void print_stack(const struct account *account, const struct stall *stall,
			struct output *out)
{
	struct frames *frames = &account->session->resolver.frames;
	const struct frame_span stack = account__stack(account, stall->key.stack);
	uint32_t first = 0;

	while (stall->key.state != STATE_OTHER && first < stack.count &&
	       frames__get(frames, stack.frames[first])->mode == PERF_RECORD_MISC_KERNEL)
		first++;
	for (uint32_t i = first == stack.count ? 0 : first; i < stack.count; i++) {
		const struct name *line = frames__source_line(frames, stack.frames[i]);

		output__printf(out, "    %s%s%s\n",
			       frames__function_name(frames, stack.frames[i])->text,
			       line ? " " : "", line ? line->text : "");
	}
	if (stall->has_borrowed_stack)
		output__text(out, "    (the stack of another wait at this place)\n");
}

static void print_stall(const struct account *account, const struct stall *stall,
			struct output *out)
{
	const struct thread_account *thread = &account->threads.items[stall->key.thread];

	if (stall->wall_time) {
		output__time_of_day(out, stall->wall_time, 3);
		output__text(out, "  ");
	}
	output__seconds(out, stall->start, 0, 6);
	output__text(out, "  ");
	print_duration_briefly(stall->length, 0, out);
	output__printf(out, "%s  %s[%d]", stall->is_unfinished ? " and more" : "",
		       thread->comm->text, thread->tid);
	print_awaited(account, &stall->key, out);
	print_others(account, &stall->key, out);
	output__char(out, '\n');
	print_stack(account, stall, out);
}

void why__print_stalls(const struct account *account, struct output *out)
{
	size_t listed = 0;

	vector__for_each (stall, &account->stalls) {
		if (!stall__is_listed(stall, account))
			continue;
		print_stall(account, stall, out);
		output__char(out, '\n');
		listed++;
	}
	print_count(listed, out);
	output__text(out, listed == 1 ? " stall of " : " stalls of ");
	print_duration_briefly(account->least_stall, 0, out);
	output__text(out, " or longer");
	if (listed < account->stalls.count)
		output__printf(out, ", and %zu waits of threads that merely wait for work",
			       account->stalls.count - listed);
	output__text(out, ".\n");
	print_estimates(account, out);
}
