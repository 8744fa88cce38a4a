#include "util/capture/bpf/sleepers.h"

#include "util/capture/bpf/loader.h"

#include <errno.h>

enum { READ_SIZE = 32 * 1024 };

BPF_IMAGE(sleepers);

struct error *sleepers__list(const struct thread_map *threads, struct output *saved)
{
	OWNED(bpf_object) object = NULL;
	const uint8_t present = 1;

	TRY(bpf_object__from_image(sleepers_image, sleepers_image_end, &object));

	struct bpf_map *wanted = bpf_object__find_map_by_name(object, "wanted");

	if (bpf_map__set_max_entries(wanted, threads->threads.count) || bpf_object__load(object))
		return error__errno(errno, "cannot load a BPF program");
	vector__for_each (thread, &threads->threads)
		bpf_map_update_elem(bpf_map__fd(wanted), &thread->tid, &present, BPF_ANY);

	struct bpf_link *link =
		bpf_program__attach_iter(bpf_object__next_program(object, NULL), NULL);
	AUTO_CLOSE const int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
	struct error *error = fd < 0 ? error__errno(errno, "cannot start a BPF iterator") : NULL;

	for (ssize_t got; (got = read(fd, output__reserve(saved, READ_SIZE), READ_SIZE)) > 0;)
		saved->length += got;
	bpf_link__destroy(link);
	return error;
}
