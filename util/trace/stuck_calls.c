#include "util/trace/stuck_calls.h"

#include "util/base/file.h"
#include "util/system/process.h"

#include <fcntl.h>

enum { LARGEST_STATUS = 1 << 20, LONGEST_ADDRESS = 128 };

void stuck_calls__deinit(struct stuck_calls *stuck)
{
	id_map__deinit(&stuck->switches_by_tid);
	id_map__deinit(&stuck->earlier);
}

void stuck_calls__begin(struct stuck_calls *stuck)
{
	id_map__deinit(&stuck->earlier);
	stuck->earlier = stuck->switches_by_tid;
	stuck->switches_by_tid = (struct id_map){};
}

/* Doubled, and never ID_NONE. */
static uint32_t count_switches(pid_t tid)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";
	AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/status", tid, tid);
	SCRATCH(status);

	error__delete(file__read(path, LARGEST_STATUS, &status));

	const char *line = strstr(output__string(&status), key);

	return line ? strtoul(line + strlen(key), NULL, 10) % INT32_MAX * 2 : 0;
}

static struct call_text read_text(pid_t tid, enum argument_role role, const uint64_t *argument,
				  char *into)
{
	AUTO_FREE char *path = role == ROLE_DESCRIPTOR
				       ? xasprintf("/proc/%d/fd/%d", tid, (int)*argument)
				       : xasprintf("/proc/%d/mem", tid);
	AUTO_CLOSE const int memory =
		role == ROLE_STRING || role == ROLE_ADDRESS ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	const ssize_t size = role == ROLE_DESCRIPTOR
				     ? readlink(path, into, LONGEST_CALL_TEXT)
				     : pread(memory, into,
					     role == ROLE_ADDRESS ? MIN((uint32_t)argument[1],
									(uint32_t)LONGEST_ADDRESS)
								  : LONGEST_CALL_TEXT,
					     (off_t)*argument);

	return size > 0 ? (struct call_text){ (const uint8_t *)into, role == ROLE_STRING
									     ? strnlen(into, size)
									     : (size_t)size }
			: (struct call_text){};
}

const struct call *stuck_calls__look(struct stuck_calls *stuck, struct call_types *types, pid_t tid)
{
	const uint32_t switches = count_switches(tid), earlier = id_map__get(&stuck->earlier, tid);
	struct thread_call found;
	uint64_t arguments[CALL_ARGUMENTS + 1] = {};

	id_map__set(&stuck->switches_by_tid, tid, switches | (earlier / 2 == switches / 2));
	if (earlier != switches || !thread__read_call(tid, &found) || found.number < 0)
		return NULL;

	const struct call_type *type = call_types__get(types, found.number, 0);

	stuck->call = (struct call){
		type, { .number = found.number, .flags = CALL_HAS_NO_START | CALL_HAS_NO_END }, true
	};
	memcpy(stuck->call.traced.arguments, found.arguments, sizeof(found.arguments));
	memcpy(arguments, found.arguments, sizeof(found.arguments));
	for (uint32_t i = 0; i < type->parameter_count; i++)
		stuck->call.texts[i] =
			read_text(tid, type->parameters[i].role, &arguments[i], stuck->texts[i]);
	/* If it has moved, that memory may hold anything. */
	return count_switches(tid) == switches && thread__blocked_state(tid) ? &stuck->call : NULL;
}
