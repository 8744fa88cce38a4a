/*
 * The calls of a recording, each as it ends: from the samples of the event "calls", or by pairing
 * those of raw_syscalls:sys_enter and sys_exit.
 */
#pragma once

#include "util/session/session.h"
#include "util/trace/call_types.h"

#include <fcntl.h>

struct call_text {
	const uint8_t *bytes; /* NULL if there is none */
	uint32_t size;
	bool is_cut;
};

/* Valid until the next record is read. */
struct call {
	const struct call_type *type;
	struct traced_call traced;
	bool has_arguments;
	/* By argument: what it points at, or what a descriptor stands for. */
	struct call_text texts[CALL_ARGUMENTS];
};

/* Its errno, or 0. */
static inline uint32_t call__error(const struct call *call)
{
	const uint64_t negated = -(uint64_t)call->traced.result;

	return !(call->traced.flags & CALL_IS_FUNCTION) && negated < 4096 ? (uint32_t)negated : 0;
}

/* A mode means nothing unless the flags before it make a file. */
static inline uint64_t call__argument(const struct call *call, uint32_t index)
{
	const struct parameter *parameter = &call->type->parameters[index];
	const bool is_unused =
		parameter->form == FORM_OCTAL && index && parameter[-1].constants &&
		!(call->traced.arguments[index - 1] & (O_CREAT | (O_TMPFILE & ~O_DIRECTORY)));

	return is_unused ? 0 : parameter__value(parameter, call->traced.arguments[index]);
}

/* -1 if it is not known. */
static inline int32_t session__parent_of(const struct session *session, int32_t pid)
{
	const struct thread *first = machine__find_thread(&session->machine, pid);

	return first ? first->parent_pid : -1;
}

struct call_reader {
	struct session *session;
	struct names type_names; /* those of a live session are swept */
	struct call_types types;
	VECTOR(struct call_event) events; /* by index */
	VECTOR(struct file_name) names; /* FILE_NAME_SLOTS, or none */
	VECTOR(struct open_call) open;
	struct id_map open_by_tid;
	struct call call;
};

void call_reader__init(struct call_reader *reader, struct session *session);
void call_reader__deinit(struct call_reader *reader);
bool call_reader__reads(struct call_reader *reader, const struct recorded_event *event);
bool call_reader__has_calls(struct call_reader *reader);
/* Show it every item in order. NULL unless a call ends with this one. */
const struct call *call_reader__take(struct call_reader *reader, const struct session_item *item);
