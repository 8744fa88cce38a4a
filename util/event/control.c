#include "util/event/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

static const char *const verbs[] = {
	[CONTROL_ENABLE] = "enable", [CONTROL_DISABLE] = "disable", [CONTROL_SNAPSHOT] = "snapshot",
	[CONTROL_STOP] = "stop",     [CONTROL_PING] = "ping",
};

/* Opened for both directions, a FIFO needs no peer yet and never reaches its end. */
static struct error *open_fifo(const char *path, int *fd)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
		return error__hint(error__new("'%s' is not a FIFO", path), "make one with mkfifo");
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error__errno(errno, "cannot open '%s'", path) : NULL;
}

/* The original stays open across exec: a workload may use it to control its own measurement. */
static struct error *copy_descriptor(const char *text, int *fd)
{
	uint64_t number = 0;

	TRY(text__to_u64(text, &number));
	*fd = fcntl(MIN(number, (uint64_t)INT32_MAX), F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error__errno(errno, "cannot use descriptor %s", text) : NULL;
}

struct error *control__init(struct control *control, const char *text)
{
	CLEANUP(text_list__deinit) struct text_list ends = {};

	*control = (struct control){};
	if (!text)
		return NULL;

	const char *fifos = text__after(text, "fifo:");
	const char *list = fifos ? fifos : text__after(text, "fd:");

	text_list__split(&ends, list ? list : "", ",");
	if (ends.count < 1 || ends.count > 2)
		return error__usage("--control: '%s' is not fifo:COMMANDS[,ACKS] or fd:N[,M]",
				    text);
	*control = (struct control){ .is_open = true, .fd = -1, .ack_fd = -1 };
	for (size_t i = 0; i < ends.count; i++) {
		int *fd = i ? &control->ack_fd : &control->fd;

		TRY(error__wrap((fifos ? open_fifo : copy_descriptor)(ends.items[i], fd),
				"--control"));
	}
	return NULL;
}

void control__deinit(struct control *control)
{
	if (control->is_open) {
		close_descriptor(&control->fd);
		close_descriptor(&control->ack_fd);
	}
	control->is_open = false;
}

static bool is_ready(int fd, short events)
{
	return fd >= 0 && poll(&(struct pollfd){ fd, events }, 1, 0) > 0;
}

static void receive(struct control *control)
{
	const size_t room = sizeof(control->pending) - 1 - control->length;

	if (!room || !is_ready(control->fd, POLLIN))
		return;

	const ssize_t got = read(control->fd, control->pending + control->length, room);

	if (got > 0) {
		control->length += got;
	} else if (got == 0 || (errno != EAGAIN && errno != EINTR)) {
		close(control->fd);
		control->fd = -1;
	}
}

/* A command ends with a newline, a NUL, or the last byte that has been sent. */
static char *take_line(struct control *control)
{
	receive(control);
	if (!control->length)
		return NULL;
	control->pending[control->length] = '\0';

	const size_t length = strcspn(control->pending, "\n");
	const size_t used = MIN(length + 1, control->length);

	memcpy(control->line, control->pending, length);
	control->line[length] = '\0';
	control->length -= used;
	memmove(control->pending, control->pending + used, control->length);
	return text__trim(control->line);
}

bool control__next(struct control *control, struct control_command *command, const struct log *log)
{
	for (char *rest; control->is_open && (rest = take_line(control));) {
		const char *verb = strsep(&rest, " \t");

		for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
			if (strcasecmp(verb, verbs[i]) == 0) {
				*command = (struct control_command){ i, rest ? text__trim(rest)
									     : NULL };
				return true;
			}
		}
		if (*verb) {
			log__warn(log, "'%s' is not a control command", verb);
			control__acknowledge(control);
		}
	}
	return false;
}

/* A controller that has gone, or that reads no answers, must not end or stall the measurement. */
void control__acknowledge(const struct control *control)
{
	if (!control->is_open || !is_ready(control->ack_fd, POLLOUT))
		return;

	const sighandler_t earlier = signal(SIGPIPE, SIG_IGN);

	dprintf(control->ack_fd, "ack\n%c", 0);
	signal(SIGPIPE, earlier);
}

struct error *control__switch_events(const struct control_command *command,
				     const struct evlist *evlist, const struct log *log)
{
	const bool on = command->verb == CONTROL_ENABLE;
	bool found = false;

	if (!command->event)
		return on ? evlist__enable(evlist) : evlist__disable(evlist);
	vector__for_each (evsel, &evlist->events) {
		if (strcmp((*evsel)->name, command->event) == 0) {
			TRY(evsel__switch(*evsel, on));
			found = true;
		}
	}
	if (!found)
		log__warn(log, "there is no event '%s' to %s", command->event,
			  verbs[command->verb]);
	return NULL;
}
