#include "util/probe/named_probes.h"

#include "util/base/file.h"
#include "util/probe/program.h"
#include "util/system/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>

enum { LARGEST_LIST = 64 << 20 };

void named_probes__deinit(struct named_probes *probes)
{
	vector__for_each (probe, probes) {
		free(probe->group);
		free(probe->event);
		free(probe->place);
		free(probe->arguments);
		free(probe->description);
	}
	vector__deinit(probes);
}

static bool is_in_kernel(const struct named_probe *probe)
{
	return !strchr(probe->place, '/');
}

/* A line is "p:GROUP/EVENT PLACE ARGUMENTS", where a return probe may have a number after its
 * letter. */
static void add_line(struct named_probes *probes, char *line)
{
	const char *kind = strsep(&line, ":"), *group = strsep(&line, "/"),
		   *event = strsep(&line, " ");

	if (line)
		vector__push(probes, (struct named_probe){ *kind, xstrdup(group), xstrdup(event),
							   xstrndup(line, strcspn(line, " ")),
							   xstrdup(line + strcspn(line, " ")) });
}

struct error *named_probes__read(struct named_probes *probes)
{
	AUTO_FREE char *tracefs = NULL;

	TRY(tracefs__find(&tracefs));
	for (const char *kind = "ku"; *kind; kind++) {
		AUTO_FREE char *path = xasprintf("%s/%cprobe_events", tracefs, *kind);
		SCRATCH(text);

		if (access(path, F_OK))
			continue;
		TRY(error__hint(file__read(path, LARGEST_LIST, &text), "run as root"));
		output__string(&text);
		for (char *rest = text.data; rest;)
			add_line(probes, strsep(&rest, "\n"));
	}
	return NULL;
}

char *named_probe__definition(const struct named_probe *probe)
{
	return xasprintf("%c:%s/%s %s%s", probe->kind, probe->group, probe->event, probe->place,
			 probe->arguments);
}

static void print_place(const struct named_probe *probe, struct output *out)
{
	const char *colon = strrchr(probe->place, ':'),
		   *suffix = probe->kind == 'r' ? "%return" : "";
	AUTO_FREE char *path =
		is_in_kernel(probe) || !colon ? NULL : xstrndup(probe->place, colon - probe->place);
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};
	OWNED(program) program = NULL;
	uint64_t address = 0;

	if (path)
		error__delete(program__open(path, &program));
	if (program && elf_file__address_of(program->file, strtoull(colon + 1, NULL, 0), &address))
		program__find_functions(program, "*", &functions);
	vector__for_each (function, &functions) {
		if (address - function->address >= MAX(function->size, 1U))
			continue;
		output__text(out, function->name);
		if (address > function->address)
			output__printf(out, "+%" PRIu64, address - function->address);
		output__printf(out, "%s in %s", suffix, path);
		return;
	}
	output__printf(out, "%s%s", probe->place, suffix);
}

char *named_probe__describe(const struct named_probe *probe)
{
	SCRATCH(text);

	if (probe->description)
		output__text(&text, probe->description);
	else
		print_place(probe, &text);
	for (const char *at = probe->arguments; *at; at += 1 + strcspn(at + 1, " "))
		output__printf(&text, "%s %.*s", at == probe->arguments ? " with" : "",
			       (int)strcspn(at + 1, "= "), at + 1);
	return xstrdup(output__string(&text));
}

bool named_probe__matches(const struct named_probe *probe, const char *pattern)
{
	AUTO_FREE char *name = xasprintf("%s:%s", probe->group, probe->event);

	return fnmatch(pattern, strchr(pattern, ':') ? name : probe->event, 0) == 0;
}

/* The last entry of its log has three lines: a message, the command, and a caret. */
static struct error *explain(const char *tracefs, const char *command, int code)
{
	AUTO_FREE char *path = xasprintf("%s/error_log", tracefs);
	SCRATCH(log);

	error__delete(file__read(path, LARGEST_LIST, &log));

	const char *message = NULL;

	for (const char *at = output__string(&log); (at = strstr(at, "error: ")); at++)
		message = at + strlen("error: ");

	const char *echo = message ? strstr(message, command) : NULL,
		   *caret = echo ? strrchr(echo, '^') : NULL;

	if (!caret)
		return error__errno(code, "the kernel refuses '%s'", command);

	const ptrdiff_t indent = echo - strchr(message, '\n'),
			column = caret - (echo + strlen(command));

	return text__point(command, MIN((size_t)MAX(column - indent, 0), strlen(command)),
			   error__new("the kernel refuses the probe: %.*s",
				      (int)strcspn(message, "\n"), message));
}

static struct error *send_command(const struct named_probe *probe, const char *command)
{
	AUTO_FREE char *tracefs = NULL;

	TRY(tracefs__find(&tracefs));

	AUTO_FREE char *path =
		xasprintf("%s/%cprobe_events", tracefs, is_in_kernel(probe) ? 'k' : 'u');
	AUTO_CLOSE const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		return error__new("this kernel has no %cprobes", is_in_kernel(probe) ? 'k' : 'u');
	if (fd < 0)
		return error__hint(error__errno(errno, "cannot write '%s'", path), "run as root");
	if (write(fd, command, strlen(command)) >= 0)
		return NULL;
	return errno == EBUSY ? error__new("'%s:%s' is in use", probe->group, probe->event)
			      : explain(tracefs, command, errno);
}

struct error *named_probe__add(const struct named_probe *probe)
{
	AUTO_FREE char *command = named_probe__definition(probe);

	return send_command(probe, command);
}

struct error *named_probe__remove(const struct named_probe *probe)
{
	AUTO_FREE char *command = xasprintf("-:%s/%s", probe->group, probe->event);

	return send_command(probe, command);
}
