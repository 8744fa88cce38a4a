#include "util/system/privilege.h"

#include "util/base/output.h"

const char *permissions__capability(const struct permissions *permissions)
{
	return permissions->paranoid > LEVEL_USER_SPACE ? "SYS_ADMIN" : "PERFMON";
}

static void add_sysctl(const struct permissions *permissions, struct need need, struct output *out)
{
	const int level = permissions->perfmon ? LEVEL_USER_SPACE : need.level;

	if (permissions->paranoid <= level || permissions->sys_admin)
		return;
	output__printf(out, "sysctl kernel.perf_event_paranoid=%d", level);
	if (need.samples && level <= LEVEL_KERNEL && permissions->kptr_restrict)
		output__text(out, " kernel.kptr_restrict=0");
}

struct error *permissions__advise(const struct permissions *permissions, struct error *error,
				  struct need need)
{
	SCRATCH(sysctl);

	add_sysctl(permissions, need, &sysctl);
	if (permissions->in_user_namespace && sysctl.length)
		return error__hint(
			error,
			"capabilities inside a user namespace do not count: on the host, run "
			"'%s'%s",
			output__string(&sysctl),
			need.tracefs_command ? ", and pass in a tracefs that you may read" : "");
	if (permissions->is_root && sysctl.length)
		return error__hint(
			error,
			"root lacks CAP_%s here: start the container or service with it, as in "
			"'docker run --cap-add %s%s'",
			permissions__capability(permissions), permissions__capability(permissions),
			need.tracefs_command ? " -v /sys/kernel/tracing:/sys/kernel/tracing:ro"
					     : "");
	if (permissions->is_root)
		return error;
	return error__hint(error, "run as root, or allow it: 'sudo %s%s%s'",
			   output__string(&sysctl),
			   sysctl.length && need.tracefs_command ? " && sudo " : "",
			   need.tracefs_command ?: "");
}
