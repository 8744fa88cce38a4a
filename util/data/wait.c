#include "util/data/wait.h"

const char *const wait_state_names[STATE_COUNT] = {
	[STATE_RUNNING] = "running", [STATE_RUNNABLE] = "runnable", [STATE_THROTTLED] = "throttled",
	[STATE_LOCK] = "lock",	     [STATE_DISK] = "disk",	    [STATE_NETWORK] = "network",
	[STATE_PIPE] = "pipe",	     [STATE_MEMORY] = "memory",	    [STATE_CHILD] = "child",
	[STATE_POLL] = "poll",	     [STATE_SLEEP] = "sleep",	    [STATE_STOPPED] = "stopped",
	[STATE_OTHER] = "other",
};

void wait_times__keep_last(struct wait_times *times, uint64_t length)
{
	uint64_t *const from_last[] = { &times->runnable, &times->throttled, &times->blocked,
					&times->running };

	for (size_t i = 0; i < ARRAY_SIZE(from_last); i++) {
		*from_last[i] = MIN(*from_last[i], length);
		length -= *from_last[i];
	}
}

bool wait_record__decode(struct wait_record *wait, struct cursor payload)
{
	struct private_wait *fixed = &wait->fixed;
	const uint8_t *bytes = cursor__array(&payload, 1, sizeof(*fixed));

	if (!bytes)
		return false;
	memcpy(fixed, bytes, sizeof(*fixed));
	for (int text = 0; text < WAIT_TEXTS; text++)
		wait->texts[text] = cursor__string(&payload);
	/* A later release may know more states. */
	fixed->state = MIN(fixed->state, (uint8_t)STATE_OTHER);
	wait_times__keep_last(&fixed->times, fixed->end);
	return !payload.overrun && fixed->state > STATE_THROTTLED;
}

void wait_record__append(const struct wait_record *wait, uint64_t time, struct output *out)
{
	enum { LONGEST_TEXT = 1024 };
	char payload[sizeof(wait->fixed) + (size_t)WAIT_TEXTS * (LONGEST_TEXT + 1)];
	char *end = mempcpy(payload, &wait->fixed, sizeof(wait->fixed));

	for (int i = 0; i < WAIT_TEXTS; i++) {
		const char *text = wait->texts[i] ?: "";

		end = mempcpy(end, text, strnlen(text, LONGEST_TEXT));
		*end++ = '\0';
	}
	private_record__append(out, PRIVATE_WAIT, time, payload, end - payload);
}
