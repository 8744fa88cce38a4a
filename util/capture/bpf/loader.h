/* Loads the programs of this folder, which the build compiles for BPF and puts into the binary. */
#pragma once

#include "util/base/error.h"
#include "util/base/output.h"
#include "util/base/vector.h"
#include "util/capture/bpf/probed.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

/* Defines NAME_image and NAME_image_end around the object that NAME.bpf.c was compiled to. */
#define BPF_IMAGE(name)                                                                            \
	extern const char name##_image[], name##_image_end[];                                      \
	__asm__(".pushsection .rodata\n.balign 8\n.globl " #name "_image, " #name                  \
		"_image_end\n" #name "_image: .incbin \"" #name ".bpf.o\"\n" #name                 \
		"_image_end:\n.popsection")

static inline void bpf_object__delete(struct bpf_object *object)
{
	bpf_object__close(object);
}

DEFINE_OWNED(bpf_object)

/* Its maps can then be sized, and its constants set. */
MUST_CHECK struct error *bpf_object__from_image(const char *image, const char *end,
						struct bpf_object **object);
/* Hands a program that includes users.bpf.h to the kernel. */
MUST_CHECK struct error *bpf_object__load_for_users(struct bpf_object *object,
						    const struct u32_vector *uids);

/* Both before it is loaded. The names have spaces between them. */
MUST_CHECK struct error *bpf_object__set_constants(struct bpf_object *object, const void *constants,
						   size_t size);
void bpf_object__leave_out(struct bpf_object *object, const char *programs);

static inline int bpf_object__map(const struct bpf_object *object, const char *name)
{
	return bpf_object__find_map_fd_by_name(object, name);
}

DEFINE_VECTOR(bpf_links, struct bpf_link *);

void bpf_links__deinit(struct bpf_links *links);
MUST_CHECK struct error *bpf_object__attach_to_tracepoints(const struct bpf_object *object,
							   struct bpf_links *links);
/* Runs an iterator, and appends what it writes. */
void bpf_object__iterate(const struct bpf_object *object, const char *program, struct output *out);

/* Both are settings of the programs. The second is 0 for the first namespace. */
MUST_CHECK struct error *saved_layout__init(struct saved_layout *layout);
uint32_t own_pid_namespace(void);
