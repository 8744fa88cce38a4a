#include "ui/live/live_controls.h"

#include "util/base/text.h"

#define SHORTEST_DELAY (100 * NSEC_PER_MSEC)
#define LONGEST_DELAY (NSEC_PER_SEC * 24 * 60 * 60)

struct error *live_controls__set_delay(struct live_controls *controls, const char *text)
{
	uint64_t delay = 0;

	TRY(text__to_duration(text, NSEC_PER_SEC, &delay));
	if (delay < SHORTEST_DELAY || delay > LONGEST_DELAY)
		return error__usage("'%s' is not a delay from 0.1 seconds to a day", text);
	controls->delay = delay;
	return NULL;
}
