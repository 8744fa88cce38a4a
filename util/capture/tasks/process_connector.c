#include "util/capture/tasks/process_connector.h"

#include "util/base/alloc.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>

enum {
	PAYLOAD_OFFSET = NLMSG_HDRLEN + sizeof(struct cn_msg),
	RECEIVE_BUFFER_SIZE = 8 * 1024 * 1024,
};

struct report {
	uint32_t acknowledged;
	struct proc_event event;
};

static bool send_request(int fd, enum proc_cn_mcast_op request, uint32_t token)
{
	uint8_t message[PAYLOAD_OFFSET + sizeof(request)];
	const struct nlmsghdr outer = { .nlmsg_len = sizeof(message), .nlmsg_type = NLMSG_DONE };
	const struct cn_msg inner = { { CN_IDX_PROC, CN_VAL_PROC },
				      .ack = token,
				      .len = sizeof(request) };

	memcpy(message, &outer, sizeof(outer));
	memcpy(message + NLMSG_HDRLEN, &inner, sizeof(inner));
	memcpy(message + PAYLOAD_OFFSET, &request, sizeof(request));
	return send(fd, message, sizeof(message), 0) == sizeof(message);
}

/* False and errno if there is none. Messages from any sender but the kernel are skipped. */
static bool receive_report(int fd, struct report *report)
{
	uint8_t message[PAYLOAD_OFFSET + sizeof(report->event)] = {};
	struct sockaddr_nl sender = {};

	do {
		socklen_t size = sizeof(sender);

		if (recvfrom(fd, message, sizeof(message), 0, (struct sockaddr *)&sender, &size) <
		    0)
			return false;
	} while (sender.nl_pid != 0);
	memcpy(&report->acknowledged, message + NLMSG_HDRLEN + offsetof(struct cn_msg, ack),
	       sizeof(report->acknowledged));
	memcpy(&report->event, message + PAYLOAD_OFFSET, sizeof(report->event));
	return true;
}

/* Unwanted reports would fill the socket. A socket filter loads words in network byte order. */
static void choose_reports(int fd, bool only_uids)
{
	const uint32_t wanted =
		PROC_EVENT_UID | (only_uids ? 0 : PROC_EVENT_FORK | PROC_EVENT_EXIT);
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, PAYLOAD_OFFSET),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, htonl(wanted), 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(PROC_EVENT_NONE), 1, 0),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
	};
	const struct sock_fprog program = { ARRAY_SIZE(code), code };
	const int size = RECEIVE_BUFFER_SIZE;

	setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program));
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) < 0)
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
}

/* The kernel answers before send() returns, and to every listener: the token marks our answer. */
static struct error *subscribe(int fd)
{
	const struct sockaddr_nl group = { .nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC };
	const uint32_t token = arc4random();
	struct report report;

	if (bind(fd, (const struct sockaddr *)&group, sizeof(group)) < 0 ||
	    !send_request(fd, PROC_CN_MCAST_LISTEN, token))
		return error__errno(errno, "cannot listen to the process connector");
	while (receive_report(fd, &report)) {
		if (report.event.what != PROC_EVENT_NONE || report.acknowledged != token + 1)
			continue;
		if (!report.event.event_data.ack.err)
			return NULL;
		return error__errno((int)report.event.event_data.ack.err,
				    "cannot listen to the process connector");
	}
	return error__new("the process connector does not answer, as is usual in a container");
}

struct error *process_connector__open(bool only_uids, int *fd)
{
	*fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_CONNECTOR);
	if (*fd < 0)
		return error__errno(errno, "cannot open the process connector");
	choose_reports(*fd, only_uids);

	struct error *error = subscribe(*fd);

	if (error) {
		close(*fd);
		*fd = -1;
	}
	return error;
}

/* Before Linux 6.6, a listener that just goes away leaves the kernel making reports. */
void process_connector__close(int fd)
{
	if (fd < 0)
		return;
	send_request(fd, PROC_CN_MCAST_IGNORE, 0);
	close(fd);
}

static bool read_change(const struct proc_event *event, struct task_change *change)
{
	const struct id_proc_event *id = &event->event_data.id;
	const struct fork_proc_event *fork = &event->event_data.fork;
	const struct exit_proc_event *exit = &event->event_data.exit;
	const uint64_t time = event->timestamp_ns;

	if (event->what == PROC_EVENT_UID)
		*change = (struct task_change){ TASK_CHANGES_UID, time, id->process_tgid,
						id->process_pid, id->r.ruid };
	else if (event->what == PROC_EVENT_FORK)
		*change = (struct task_change){ TASK_STARTS, time, fork->child_tgid,
						fork->child_pid, .parent_pid = fork->parent_tgid };
	else if (event->what == PROC_EVENT_EXIT)
		*change = (struct task_change){ TASK_ENDS, time, exit->process_tgid,
						exit->process_pid };
	else
		return false;
	return true;
}

enum connector_status process_connector__next(int fd, struct task_change *change)
{
	struct report report;

	while (receive_report(fd, &report)) {
		if (read_change(&report.event, change))
			return CONNECTOR_CHANGE;
	}
	return errno == ENOBUFS ? CONNECTOR_OVERFLOWED : CONNECTOR_EMPTY;
}
