/*
 * --control: commands from another program, one to a line. "enable" and "disable" may name an
 * event. Each command is answered with "ack\n" once it has been carried out.
 */
#pragma once

#include "util/base/log.h"
#include "util/event/evlist.h"

enum control_verb { CONTROL_ENABLE, CONTROL_DISABLE, CONTROL_SNAPSHOT, CONTROL_STOP, CONTROL_PING };

struct control_command {
	enum control_verb verb;
	const char *event; /* NULL for all; valid until the next command */
};

/* A zeroed control is none. */
struct control {
	bool is_open;
	int fd; /* to poll for input; -1 once the other end has closed it */
	int ack_fd; /* or -1 */
	size_t length;
	char pending[512];
	char line[512];
};

/* "fifo:COMMANDS[,ACKS]" or "fd:N[,M]". NULL leaves the control zeroed. */
MUST_CHECK struct error *control__init(struct control *control, const char *text);
void control__deinit(struct control *control);

/* What to put in a struct pollfd; poll() ignores -1. Ask again before each poll. */
static inline int control__poll_fd(const struct control *control)
{
	return control->is_open ? control->fd : -1;
}

/*
 * Takes the next command without blocking; call it until it returns false. An unknown one is warned
 * about and acknowledged here, so that its sender does not wait for ever.
 */
bool control__next(struct control *control, struct control_command *command, const struct log *log);
void control__acknowledge(const struct control *control);

/* Carries out CONTROL_ENABLE or CONTROL_DISABLE. An unknown event is only a warning. */
MUST_CHECK struct error *control__switch_events(const struct control_command *command,
						const struct evlist *evlist, const struct log *log);
