#include "util/session/runtime_hint.h"

#include "util/runtime/runtime_file.h"
#include "util/symbol/dso_files.h"
#include "util/symbol/jit/jit.h"

static void hint(struct session *session, const char *text)
{
	if (!session->has_hinted_at_runtime)
		log__hint(session->log, "%s", text);
	session->has_hinted_at_runtime = true;
}

/* If the recorder has read runtimes, it has said itself what it could not. */
static void hint_at_unwinding(struct session *session, const char *what)
{
	const uint32_t traits = session->recording->traits;
	AUTO_FREE char *text = xasprintf("to see %s by name, record %s", what,
					 traits & TRAIT_UNWOUND ? "without --no-runtimes"
								: "with '--call-graph unwind'");

	if (traits & TRAIT_RUNTIMES)
		session->has_hinted_at_runtime = true;
	hint(session, text);
}

void session__hint_at_python(struct session *session)
{
	if (!(session->recording->traits & TRAIT_RUNTIMES))
		hint_at_unwinding(session, "Python's functions");
}

/* By the files that its process had mapped in the end. */
static enum runtime_kind runtime_of(struct session *session, const struct dso *jit)
{
	const struct thread *thread =
		machine__find_thread(&session->machine, jit__life(dso__jit(jit))->pid);
	AUTO_VECTOR struct mapping_vector mappings = {};
	enum runtime_kind kind = RUNTIME_NONE;

	if (thread)
		address_space__list(&thread->process->space, &mappings);
	vector__for_each (mapping, &mappings) {
		if (kind != RUNTIME_HOTSPOT && kind != RUNTIME_NODE)
			kind = dso_table__runtime(session->dsos, mapping->dso);
	}
	return kind;
}

void session__hint_at_jit(struct session *session, const struct dso *jit)
{
	if (session->has_hinted_at_runtime)
		return;

	const enum runtime_kind kind = runtime_of(session, jit);

	if (kind == RUNTIME_HOTSPOT)
		hint_at_unwinding(session, "Java's methods");
	else if (kind == RUNTIME_NODE)
		hint(session, "to see JavaScript's functions by name, start it as "
			      "'node --perf-basic-prof --interpreted-frames-native-stack'");
	else
		hint(session, "have the runtime write a perf map for names, or a jitdump for lines "
			      "and unwind tables too");
}
