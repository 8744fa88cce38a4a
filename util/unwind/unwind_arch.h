/* What unwinding needs to know of an architecture. Registers go by their DWARF numbers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { UNWIND_REGISTER_COUNT = 33 };

struct unwind_arch {
	uint16_t elf_machine;
	uint8_t register_count;
	uint8_t sp, fp, ip;
	uint8_t link; /* where a call leaves the return address; equals 'ip' if it is pushed */
	uint64_t preserved; /* a bit for each register that a call leaves as it was */
	uint64_t address_mask; /* strips the signature from an authenticated return address */
	uint64_t sample_mask; /* for perf_event_attr.sample_regs_user */
	uint8_t sample_number[UNWIND_REGISTER_COUNT]; /* each register's bit in that mask */

	/* The code that a signal handler returns to, and where it finds each register, from sp. */
	const char *sigreturn_code;
	uint8_t sigreturn_size;
	uint16_t signal_slot[UNWIND_REGISTER_COUNT];
};

/* By the name that uname gives, or NULL for this machine's. NULL if we cannot unwind it. */
const struct unwind_arch *unwind_arch__find(const char *name);

static inline bool unwind_arch__has_link_register(const struct unwind_arch *arch)
{
	return arch->link != arch->ip;
}
