#include "util/capture/bpf/loader.h"

#include "util/base/text.h"
#include "util/system/permissions.h"
#include "util/unwind/unwind_arch.h"

#include <elf.h>
#include <errno.h>
#include <sys/stat.h>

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

struct error *bpf_object__set_constants(struct bpf_object *object, const void *constants,
					size_t size)
{
	return bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"),
					  constants, size)
		       ? error__errno(errno, "cannot set up a BPF program")
		       : NULL;
}

void bpf_object__leave_out(struct bpf_object *object, const char *programs)
{
	struct bpf_program *program = NULL;

	bpf_object__for_each_program (program, object) {
		if (text__has_word(programs, bpf_program__name(program)))
			bpf_program__set_autoload(program, false);
	}
}

void bpf_links__deinit(struct bpf_links *links)
{
	vector__for_each (link, links)
		bpf_link__destroy(*link);
	vector__deinit(links);
}

struct error *bpf_object__attach_to_tracepoints(const struct bpf_object *object,
						struct bpf_links *links)
{
	struct bpf_program *program = NULL;

	bpf_object__for_each_program (program, object) {
		if (bpf_program__expected_attach_type(program) != BPF_TRACE_RAW_TP ||
		    !bpf_program__autoload(program))
			continue;

		struct bpf_link *link = bpf_program__attach(program);

		if (!link)
			return error__errno(errno, "cannot attach a BPF program");
		vector__push(links, link);
	}
	return NULL;
}

void bpf_object__iterate(const struct bpf_object *object, const char *program, struct output *out)
{
	enum { READ_SIZE = 32 * 1024 };
	struct bpf_link *link =
		bpf_program__attach_iter(bpf_object__find_program_by_name(object, program), NULL);
	AUTO_CLOSE const int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;

	for (ssize_t got; (got = read(fd, output__reserve(out, READ_SIZE), READ_SIZE)) > 0;)
		out->length += got;
	bpf_link__destroy(link);
}

struct error *saved_layout__init(struct saved_layout *layout)
{
	static const struct saved_layout x86 = { .call_at = 15,
						 .ip_at = 16,
						 .sp_at = 19,
						 .result_at = 10,
						 .registers = 21,
						 .arguments_at = { 14, 13, 12, 7, 9, 8 },
						 .narrow_arguments_at = { 5, 11, 12, 13, 14, 4 },
						 .mode_at = 17,
						 .mode_mask = 0xff,
						 .native_mode = 0x33 };
	static const struct saved_layout arm64 = { .call_at = 35,
						   .ip_at = 32,
						   .sp_at = 31,
						   .link_at = 30,
						   .registers = SAVED_REGISTERS,
						   .arguments_at = { 34, 1, 2, 3, 4, 5 },
						   .narrow_arguments_at = { 34, 1, 2, 3, 4, 5 },
						   .mode_at = 33,
						   .mode_mask = 0x10 };
	const struct unwind_arch *arch = unwind_arch__find(NULL);

	if (!arch)
		return error__new("the registers of this architecture are not known");
	*layout = arch->elf_machine == EM_X86_64 ? x86 : arm64;
	return NULL;
}

uint32_t own_pid_namespace(void)
{
	struct permissions permissions;
	struct stat namespace = {};

	permissions__read(&permissions);
	if (permissions.in_pid_namespace)
		stat("/proc/self/ns/pid", &namespace);
	return namespace.st_ino;
}
