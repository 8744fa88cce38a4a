#include "util/capture/bpf/uid_filter.h"

#include "util/capture/bpf/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

BPF_IMAGE(uid_filter);

struct error *uid_filter__load(const struct u32_vector *uids, int *program)
{
	OWNED(bpf_object) object = NULL;

	TRY(bpf_object__from_image(uid_filter_image, uid_filter_image_end, &object));
	TRY(bpf_object__load_for_users(object, uids));
	*program =
		fcntl(bpf_program__fd(bpf_object__next_program(object, NULL)), F_DUPFD_CLOEXEC, 0);
	return *program < 0 ? error__errno(errno, "cannot load a BPF program") : NULL;
}

/* A kprobe or uprobe has a type of its own, and there the kernel refuses a program of this type. */
bool uid_filter__suits(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_TRACEPOINT;
}

bool uid_filter__attach(int program, int event_fd)
{
	return ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, program) == 0;
}
