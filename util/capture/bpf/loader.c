#include "util/capture/bpf/loader.h"

#include "util/system/permissions.h"

#include <errno.h>

struct error *bpf_object__from_image(const char *image, const char *end, struct bpf_object **object)
{
	libbpf_set_print(NULL);
	*object = bpf_object__open_mem(image, end - image, NULL);
	return *object ? NULL : error__errno(errno, "cannot read a BPF program");
}

struct error *bpf_object__load_for_users(struct bpf_object *object, const struct u32_vector *uids)
{
	struct bpf_map *users = bpf_object__find_map_by_name(object, "users");
	const uint8_t present = 1;
	struct permissions permissions;

	/* A program sees the uids of the first user namespace, which need not be ours. */
	permissions__read(&permissions);
	if (permissions.in_user_namespace)
		return error__new("BPF cannot tell the users of a user namespace apart");
	if (bpf_map__set_max_entries(users, uids->count) || bpf_object__load(object))
		return error__errno(errno, "cannot load a BPF program");
	vector__for_each (uid, uids) {
		if (bpf_map_update_elem(bpf_map__fd(users), uid, &present, BPF_ANY))
			return error__errno(errno, "cannot load a BPF program");
	}
	return NULL;
}
