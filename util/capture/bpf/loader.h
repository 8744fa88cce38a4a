/* Loads the programs of this folder, which the build compiles for BPF and puts into the binary. */
#pragma once

#include "util/base/error.h"
#include "util/base/vector.h"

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
