#include "util/trace/parameters.h"

#include "util/base/text.h"
#include "util/trace/constants.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/un.h>

/* Only these are read. Any other "char *" is a buffer. */
static bool is_string(const char *type, const char *name, const char *call)
{
	if (strcmp(type, "char *") == 0)
		return text__has_word("mount umount2", call);
	return strcmp(type, "const char *") == 0 &&
	       (strstr(name, "name") || strstr(name, "path") ||
		text__has_word("new_root put_old special specialfile library", name));
}

static enum argument_role role_of(const char *type, const char *name, const char *call)
{
	if (is_string(type, name, call))
		return ROLE_STRING;
	if (strcmp(name, "argv") == 0)
		return ROLE_WORDS;
	if (strstr(type, "struct sockaddr"))
		return text__has_word("bind connect sendto", call) ? ROLE_ADDRESS
								   : ROLE_RETURNED_ADDRESS;
	if (strchr(type, '*') || text__has_word("close_range", call) || strcmp(name, "newfd") == 0)
		return ROLE_NONE;
	return text__ends_with(name, "fd") || text__after(name, "fd_") ||
			       text__has_word("fdin fdout fildes", name)
		       ? ROLE_DESCRIPTOR
		       : ROLE_NONE;
}

static enum parameter_form form_of(const struct parameter *parameter, const char *type,
				   const char *call)
{
	const char *name = parameter->name->raw;

	if (parameter->constants)
		return FORM_CONSTANTS;
	if (parameter->role == ROLE_DESCRIPTOR)
		return FORM_DESCRIPTOR;
	if (strchr(type, '*') || strstr(name, "flag") ||
	    text__has_word(
		    "addr start brk new_addr newsp tls off arg arg2 arg3 arg4 arg5 val3 mask",
		    name) ||
	    text__after(type, "cap_user"))
		return FORM_HEX;
	if (strcmp(type, "umode_t") == 0)
		return FORM_OCTAL;
	if (strcmp(name, "sig") == 0 && strcmp(call, "rseq") != 0)
		return FORM_SIGNAL;
	return strstr(type, "unsigned") || text__has_word("size_t u32 u64 __u32 __u64", type)
		       ? FORM_UNSIGNED
		       : FORM_SIGNED;
}

void parameter__classify(struct parameter *parameter, const char *call, bool names_constants)
{
	const char *declared = parameter->type->raw,
		   *type = text__after(declared, "const ") ?: declared;

	parameter->role = role_of(declared, parameter->name->raw, call);
	parameter->constants = names_constants ? constants__of(call, parameter->name->raw) : NULL;
	parameter->form = form_of(parameter, type, call);
	parameter->is_narrow =
		!strchr(type, '*') && !strstr(type, "long") && !strstr(type, "64") &&
		!text__has_word(
			"size_t off_t loff_t aio_context_t cap_user_header_t cap_user_data_t",
			type);
}

bool parameter__shows_zero(const struct parameter *parameter)
{
	return parameter->form == FORM_DESCRIPTOR ||
	       (parameter->constants && !parameter->constants->bits);
}

void parameter__print(const struct parameter *parameter, uint64_t value, struct output *out)
{
	if (parameter->form == FORM_CONSTANTS) {
		constants__print(parameter->constants, value, out);
	} else if (parameter->form == FORM_HEX) {
		output__text(out, "0x");
		output__hex(out, value, 0);
	} else if (parameter->form == FORM_OCTAL) {
		output__printf(out, "%#" PRIo64, value);
	} else if (parameter->form == FORM_SIGNAL && value < NSIG && sigabbrev_np((int)value)) {
		output__text(out, sigabbrev_np((int)value));
	} else if (parameter->form == FORM_DESCRIPTOR && (int)value == AT_FDCWD) {
		output__text(out, "CWD");
	} else if (parameter->form == FORM_UNSIGNED) {
		output__unsigned(out, value, 0);
	} else {
		output__signed(out, (int64_t)value, 0);
	}
}

void socket_address__print(const uint8_t *bytes, size_t size, struct output *out)
{
	union {
		struct sockaddr_in four;
		struct sockaddr_in6 six;
		struct sockaddr_un local;
	} address;
	char host[INET6_ADDRSTRLEN] = "";

	memset(&address, 0, sizeof(address));
	size = MIN(size, sizeof(address));
	memcpy(&address, bytes, size);

	const sa_family_t family = address.four.sin_family;
	const char *path = address.local.sun_path;
	const size_t length = size - MIN(size, offsetof(struct sockaddr_un, sun_path));

	constants__print(constants__of("socket", "family"), family, out);
	if (family == AF_INET && inet_ntop(family, &address.four.sin_addr, host, sizeof(host)))
		output__printf(out, " %s:%u", host, ntohs(address.four.sin_port));
	else if (family == AF_INET6 &&
		 inet_ntop(family, &address.six.sin6_addr, host, sizeof(host)))
		output__printf(out, " [%s]:%u", host, ntohs(address.six.sin6_port));
	else if (family == AF_LOCAL && length)
		output__printf(out, " %s%.*s", *path ? "" : "@", (int)length - !*path,
			       path + !*path);
}

/* The kernel's own, which a program never sees. */
enum { FIRST_RESTART = 512 };

static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", NULL,
					"ERESTART_RESTARTBLOCK" };

const char *error_number__name(uint32_t number)
{
	return number - FIRST_RESTART < ARRAY_SIZE(restarts) ? restarts[number - FIRST_RESTART]
							     : strerrorname_np((int)number);
}

const char *error_number__text(uint32_t number)
{
	return number - FIRST_RESTART < ARRAY_SIZE(restarts) ? "Interrupted by a signal" : strerrordesc_np((int)number) ?: "Unknown error";
}
