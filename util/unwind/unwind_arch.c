#include "util/unwind/unwind_arch.h"

#include <elf.h>
#include <string.h>
#include <sys/utsname.h>

/* The nth register of the struct sigcontext in a ucontext_t, which on arm64 follows a siginfo_t. */
#define X86_SLOT(n) (40 + 8 * (n))
#define ARM_SLOT(n) (128 + 184 + 8 * (n))
#define ARM_SLOTS(n) ARM_SLOT(n), ARM_SLOT((n) + 1), ARM_SLOT((n) + 2), ARM_SLOT((n) + 3)

/* DWARF counts rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip. */
static const struct unwind_arch x86_64 = {
	.elf_machine = EM_X86_64,
	.register_count = 17,
	.sp = 7,
	.fp = 6,
	.ip = 16,
	.link = 16,
	.preserved = 1 << 3 | 1 << 6 | 0xf << 12,
	.address_mask = UINT64_MAX,
	.sample_mask = 0xff0fff,
	.sample_number = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.sigreturn_code = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", /* mov $15, %rax; syscall */
	.sigreturn_size = 9,
	.signal_slot = { X86_SLOT(13), X86_SLOT(12), X86_SLOT(14), X86_SLOT(11), X86_SLOT(9),
			 X86_SLOT(8), X86_SLOT(10), X86_SLOT(15), X86_SLOT(0), X86_SLOT(1),
			 X86_SLOT(2), X86_SLOT(3), X86_SLOT(4), X86_SLOT(5), X86_SLOT(6),
			 X86_SLOT(7), X86_SLOT(16) },
};

/* DWARF, samples and signal frames all count x0 to x30, sp, pc. */
static const struct unwind_arch arm64 = {
	.elf_machine = EM_AARCH64,
	.register_count = 33,
	.sp = 31,
	.fp = 29,
	.ip = 32,
	.link = 30,
	.preserved = 0x7ff << 19,
	.address_mask = (1ULL << 48) - 1,
	.sample_mask = (1ULL << 33) - 1,
	.sample_number = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			   17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
	.sigreturn_code = "\x68\x11\x80\xd2\x01\x00\x00\xd4", /* mov x8, #139; svc #0 */
	.sigreturn_size = 8,
	.signal_slot = { ARM_SLOTS(0), ARM_SLOTS(4), ARM_SLOTS(8), ARM_SLOTS(12), ARM_SLOTS(16),
			 ARM_SLOTS(20), ARM_SLOTS(24), ARM_SLOTS(28), ARM_SLOT(32) },
};

const struct unwind_arch *unwind_arch__find(const char *name)
{
	struct utsname system;

	if (!name)
		name = uname(&system) == 0 ? system.machine : "";
	if (strcmp(name, "x86_64") == 0)
		return &x86_64;
	if (strcmp(name, "aarch64") == 0 || strcmp(name, "arm64") == 0)
		return &arm64;
	return NULL;
}
