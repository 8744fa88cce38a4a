#include "ui/export/why_json.h"

#include "ui/stdio/why/finding.h"
#include "ui/stdio/why/why_text.h"
#include "util/base/json.h"

static void put_seconds(struct json *json, const char *key, uint64_t nanoseconds)
{
	output__seconds(json__value(json, key), nanoseconds, 0, 9);
}

static void put_truth(struct json *json, const char *key, bool truth)
{
	output__text(json__value(json, key), truth ? "true" : "false");
}

static void put_word(struct json *json, const char *key, const struct name *name)
{
	json__text(json, key, name ? name->raw : NULL);
}

static void put_threads(struct json *json, const struct account *account)
{
	json__open(json, "threads", '[');
	vector__for_each (thread, &account->threads) {
		json__space(json, "\n");
		json__open(json, NULL, '{');
		json__signed(json, "pid", thread->pid);
		json__signed(json, "tid", thread->tid);
		put_word(json, "comm", thread->comm);
		put_word(json, "user", thread->user);
		put_truth(json, "merely_waits", thread->is_apart);
		json__open(json, "seconds", '{');
		for (int state = 0; state < STATE_COUNT; state++)
			put_seconds(json, wait_state_names[state], thread->times[state]);
		json__close(json, '}');
		json__close(json, '}');
	}
	json__close(json, ']');
}

/* Leaves the object open. */
static void put_wait(struct json *json, const struct account *account, const struct wait_key *key,
		     uint64_t time)
{
	const struct frame_span stack = account__stack(account, key->stack);
	SCRATCH(waker);

	waker__write(account, key, &waker);
	json__space(json, "\n");
	json__open(json, NULL, '{');
	json__text(json, "state", wait_state_names[key->state]);
	put_seconds(json, "seconds", time);
	put_word(json, "object", account__name(account, key->awaited));
	json__text(json, "waker", waker.length ? output__string(&waker) : NULL);
	json__text(json, "owner", owner__name(account, key));
	put_truth(json, "for_work", key->is_for_work);
	put_word(json, "function", account__name(account, key->function));
	put_word(json, "srcline", account__name(account, key->line));
	json__open(json, "stack", '[');
	for (uint32_t i = 0; i < stack.count; i++)
		put_word(
			json, NULL,
			frames__function_name(&account->session->resolver.frames, stack.frames[i]));
	json__close(json, ']');
}

static void put_causes(struct json *json, const struct account *account)
{
	AUTO_VECTOR struct causes causes = {};

	account__list_causes(account, BY_STACK, &causes);
	vector__for_each (cause, &causes) {
		if (cause->key.state == STATE_RUNNING)
			continue;
		put_wait(json, account, &cause->key, cause->time);
		put_word(json, "comm", account->groups.items[cause->group].label);
		json__unsigned(json, "count", cause->count);
		put_seconds(json, "longest", cause->longest);
		json__close(json, '}');
	}
}

static void put_stalls(struct json *json, const struct account *account)
{
	vector__for_each (stall, &account->stalls) {
		const struct thread_account *thread = &account->threads.items[stall->key.thread];

		if (!stall__is_listed(stall, account))
			continue;
		put_wait(json, account, &stall->key, stall->length);
		put_word(json, "comm", thread->comm);
		json__signed(json, "pid", thread->pid);
		json__signed(json, "tid", thread->tid);
		put_seconds(json, "time", stall->start);
		put_truth(json, "unfinished", stall->is_unfinished);
		json__close(json, '}');
	}
}

static void put_deadlocks(struct json *json, const struct account *account)
{
	AUTO_VECTOR struct u32_vector cycles = {};

	account__find_deadlocks(account, &cycles);
	json__open(json, "deadlocks", '[');
	vector__for_each (index, &cycles) {
		if (index == cycles.items || index[-1] == ID_NONE)
			json__open(json, NULL, '[');
		if (*index == ID_NONE)
			json__close(json, ']');
		else
			json__signed(json, NULL, account->threads.items[*index].tid);
	}
	json__close(json, ']');
}

void why__write_json(const struct account *account, struct output *out)
{
	struct json json = { out };
	CLEANUP(text_list__deinit) struct text_list notes = {};
	SCRATCH(text);

	json__open(&json, NULL, '{');
	finding__write(account, &text);
	json__text(&json, "finding", output__string(&text));
	text.length = 0;
	estimates__write(account, &text);
	text_list__split(&notes, output__string(&text), "\n");
	json__open(&json, "estimates", '[');
	vector__for_each (note, &notes)
		json__text(&json, NULL, *note);
	json__close(&json, ']');
	put_deadlocks(&json, account);
	put_threads(&json, account);
	json__open(&json, "waits", '[');
	(account->least_stall ? put_stalls : put_causes)(&json, account);
	json__close(&json, ']');
	json__close(&json, '}');
	output__char(out, '\n');
}
