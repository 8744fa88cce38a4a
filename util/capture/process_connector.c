#include "util/capture/process_connector.h"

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

/* Forks and exits would fill the socket. A socket filter loads words in network byte order. */
static void keep_only_uid_reports(int fd)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, PAYLOAD_OFFSET),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(PROC_EVENT_UID), 2, 0),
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

	keep_only_uid_reports(fd);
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

struct error *process_connector__open(int *fd)
{
	*fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_CONNECTOR);
	if (*fd < 0)
		return error__errno(errno, "cannot open the process connector");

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

enum connector_status process_connector__next(int fd, struct uid_change *change)
{
	struct report report;

	while (receive_report(fd, &report)) {
		const struct id_proc_event *id = &report.event.event_data.id;

		if (report.event.what != PROC_EVENT_UID)
			continue;
		*change = (struct uid_change){ report.event.timestamp_ns, id->process_tgid,
					       id->process_pid, id->r.ruid };
		return CONNECTOR_CHANGE;
	}
	return errno == ENOBUFS ? CONNECTOR_OVERFLOWED : CONNECTOR_EMPTY;
}
