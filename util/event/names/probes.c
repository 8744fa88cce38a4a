#include "util/event/names/probes.h"

#include "util/probe/markers.h"
#include "util/probe/returns.h"

#include <strings.h>

/* The fields of both PMUs, which the kernel's documentation fixes. */
enum { ON_RETURN = 1, SEMAPHORE_SHIFT = 32 };

struct finder {
	struct probe_sites *sites;
	const struct syntax *syntax;
	const struct event_syntax *event;
	uint32_t type;
	bool on_return;
	char *function; /* without its offset */
	uint64_t offset;
};

void probe_sites__deinit(struct probe_sites *sites)
{
	vector__for_each (site, sites) {
		free(site->name);
		free(site->subject);
	}
	vector__deinit(sites);
}

static void add_site(const struct finder *finder, const char *point, const char *subject,
		     uint64_t offset, uint64_t config)
{
	const struct event_syntax *event = finder->event;
	char *name = xasprintf("%s%s%s:%s%s", event->name.text, event->path.text ? ":" : "",
			       event->path.text ?: "", point, strchr(event->point.text, '+') ?: "");

	vector__push(
		finder->sites,
		(struct probe_site){ { .type = finder->type, .config = config, .config2 = offset },
				     name,
				     xstrdup(subject) });
}

static struct error *find_in_kernel(const struct finder *finder)
{
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};

	kernel__find_symbols(finder->function, true, &functions);
	vector__for_each (function, &functions)
		add_site(finder, function->name, function->name, finder->offset, finder->on_return);
	return functions.count ? NULL
			       : error__hint(error__new("the kernel has no function '%s'",
							finder->function),
					     "'perf probe -F' lists them");
}

static struct error *find_markers(const struct finder *finder, const struct program *program)
{
	AUTO_VECTOR struct markers markers = {};
	char *colon = strchr(finder->function, ':');

	if (colon)
		*colon = '\0';
	TRY(program__require_markers(program, colon ? finder->function : "*",
				     colon ? colon + 1 : finder->function, &markers));
	vector__for_each (marker, &markers) {
		AUTO_FREE char *point = xasprintf("%s:%s", marker->provider, marker->name);

		add_site(finder, point, program->path, marker->offset,
			 marker->semaphore << SEMAPHORE_SHIFT);
	}
	return NULL;
}

/* Where exceptions fly, the function's own instructions stand in for a return probe. */
static struct error *add_returns(const struct finder *finder, const struct program *program,
				 const struct program_symbol *function)
{
	OWNED(error) unsafe = program__refuse_exceptions(program, function->name);
	AUTO_VECTOR struct u64_vector returns = {};

	if (!unsafe)
		add_site(finder, function->name, program->path,
			 program__offset(program, function->address), ON_RETURN);
	else if (!program__find_returns(program, function, false, &returns) || !returns.count)
		return STEAL(unsafe);
	vector__for_each (address, &returns)
		add_site(finder, function->name, program->path, program__offset(program, *address),
			 0);
	return NULL;
}

static struct error *find_functions(const struct finder *finder, const struct program *program)
{
	CLEANUP(program_symbols__deinit) struct program_symbols functions = {};

	TRY(finder->on_return ? program__refuse_go(program) : NULL);
	TRY(program__require_functions(program, finder->function, &functions));
	vector__for_each (function, &functions) {
		TRY(program__check_instruction(program, function, finder->offset));
		if (finder->on_return)
			TRY(add_returns(finder, program, function));
		else
			add_site(finder, function->name, program->path,
				 program__offset(program, function->address + finder->offset), 0);
	}
	return NULL;
}

static struct error *find_sites(struct finder *finder)
{
	const struct event_syntax *event = finder->event;
	OWNED(program) program = NULL;

	if (!event->path.text)
		return syntax__point(finder->syntax, event->point.offset, find_in_kernel(finder));
	TRY(syntax__point(finder->syntax, event->path.offset,
			  program__open(event->path.text, &program)));
	return syntax__point(finder->syntax, event->point.offset,
			     strcasecmp(event->name.text, "usdt") ? find_functions(finder, program)
								  : find_markers(finder, program));
}

struct error *probe_sites__find(struct probe_sites *sites, const struct syntax *syntax,
				const struct event_syntax *event, const struct pmu_table *pmus)
{
	const char *pmu_name = event->path.text ? "uprobe" : "kprobe";
	const size_t length = strcspn(event->point.text, "+");
	AUTO_FREE char *function = xstrndup(event->point.text, length);
	struct finder finder = { sites, syntax, event,
				 .on_return = strcasestr(event->name.text, "ret"), function };

	if (event->point.text[length])
		TRY(syntax__point(syntax, event->point.offset + length + 1,
				  finder.on_return ? error__usage("a return probe takes no offset")
						   : text__to_u64(event->point.text + length + 1,
								  &finder.offset)));
	vector__for_each (pmu, &pmus->pmus) {
		finder.type = pmu->type;
		if (strcmp(pmu->name, pmu_name) == 0)
			return find_sites(&finder);
	}
	return error__hint(error__new("this kernel has no %ss", pmu_name),
			   "they need one that was built with CONFIG_%cPROBE_EVENTS",
			   event->path.text ? 'U' : 'K');
}
