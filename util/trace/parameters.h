/* What a parameter of a system call is, by the type and the name that the kernel gives it. */
#pragma once

#include "util/base/names.h"
#include "util/base/output.h"
#include "util/data/call.h"

/* It is printed if the value has these bits under the mask, which are then used up. */
struct constant {
	uint64_t mask, bits;
	const char *name; /* NULL ends a list */
};

enum parameter_form {
	FORM_SIGNED,
	FORM_UNSIGNED,
	FORM_HEX,
	FORM_OCTAL,
	FORM_DESCRIPTOR,
	FORM_SIGNAL,
	FORM_CONSTANTS,
};

struct parameter {
	const struct name *name, *type;
	enum argument_role role;
	enum parameter_form form;
	bool is_narrow; /* the upper half of its register means nothing */
	const struct constant *constants;
};

/* Fills in the rest from its name and type. Constants have names only on this architecture. */
void parameter__classify(struct parameter *parameter, const char *call, bool names_constants);

static inline uint64_t parameter__value(const struct parameter *parameter, uint64_t argument)
{
	if (parameter->form == FORM_DESCRIPTOR ||
	    (parameter->is_narrow && parameter->form == FORM_SIGNED))
		return (uint64_t)(int64_t)(int32_t)argument;
	return parameter->is_narrow ? (uint32_t)argument : argument;
}

/* Whether a value of 0 says something, and is not just an argument that was left out. */
bool parameter__shows_zero(const struct parameter *parameter);
void parameter__print(const struct parameter *parameter, uint64_t value, struct output *out);
/* The bytes of a struct sockaddr, as "INET 127.0.0.1:80". The text is not escaped. */
void socket_address__print(const uint8_t *bytes, size_t size, struct output *out);

/* "ENOENT" and "No such file or directory"; a number that has no name gives NULL. */
const char *error_number__name(uint32_t number);
const char *error_number__text(uint32_t number);
