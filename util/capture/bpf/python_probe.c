#include "util/capture/bpf/python_probe.h"

#include "util/capture/bpf/loader.h"
#include "util/capture/bpf/maps.h"

#include <errno.h>

BPF_IMAGE(python);

struct python_probe {
	struct bpf_object *object;
	int processes, rings;
};

struct error *python_probe__load(const struct u32_vector *uids, uint64_t seed,
				 struct python_probe **probe)
{
	const struct python_settings settings = { seed, uids != NULL };
	OWNED(bpf_object) object = NULL;
	uint32_t nobody = UINT32_MAX;

	TRY(bpf_object__from_image(python_image, python_image_end, &object));
	if (bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &settings,
				       sizeof(settings)))
		return error__errno(errno, "cannot set up a BPF program");
	TRY(bpf_object__load_for_users(object, uids ?: &(struct u32_vector){ &nobody, 1 }));
	*probe = xmalloc(sizeof(**probe));
	**probe =
		(struct python_probe){ .processes =
					       bpf_object__find_map_fd_by_name(object, "processes"),
				       .rings = bpf_object__find_map_fd_by_name(object, "rings") };
	(*probe)->object = STEAL(object);
	return NULL;
}

void python_probe__delete(struct python_probe *probe)
{
	if (probe)
		bpf_object__close(probe->object);
	free(probe);
}

int python_probe__program(const struct python_probe *probe)
{
	return bpf_program__fd(bpf_object__next_program(probe->object, NULL));
}

void python_probe__set_output(const struct python_probe *probe, int cpu, int event_fd)
{
	bpf_map_update_elem(probe->rings, &cpu, &event_fd, BPF_ANY);
}

bool python_probe__add(const struct python_probe *probe, const struct python_process_key *key,
		       const struct python_process *process)
{
	return bpf_map_update_elem(probe->processes, key, process, BPF_ANY) == 0;
}

void python_probe__remove(const struct python_probe *probe, const struct python_process_key *key)
{
	bpf_map_delete_elem(probe->processes, key);
}
