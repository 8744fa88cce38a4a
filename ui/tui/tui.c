#include "ui/tui/tui.h"

#include "ui/cli/interrupt.h"
#include "ui/tui/bindings.h"
#include "ui/tui/draw.h"
#include "util/base/clock.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sys/mman.h>

#define FIRST_PROGRESS (200 * NSEC_PER_MSEC)
#define NEXT_PROGRESS (50 * NSEC_PER_MSEC)

struct tui {
	struct command *command;
	struct terminal *terminal; /* NULL until there is something to draw */

	FILE *real_log;
	FILE *kept_log; /* a file in memory, which any thread may write while this one reads it */
	off_t shown_log; /* how much of it the browser has been given */

	struct tally_observer observer;
	const char *reading; /* the recording's name */
	uint64_t next_progress;
};

struct error *tui__choose(const struct command *command, bool stdio, bool tui, bool *chosen)
{
	if (stdio && tui)
		return error__usage(
			"--tui cannot be used with --stdio, or an option for text alone");

	const bool is_interactive = command->stdout_is_terminal && isatty(STDIN_FILENO);

	*chosen = !stdio && is_interactive && terminal__is_capable();
	if (!tui || *chosen)
		return NULL;
	if (!is_interactive)
		return error__new("--tui needs a terminal on standard input and standard output");
	return error__new("--tui needs a better terminal than TERM='%s'", getenv("TERM") ?: "");
}

void tui__add_attributes(const struct recording *recording, struct tally_options *options)
{
	options->counts_cpus = true;
	for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
		const struct attribute *attribute = attribute__get(id);

		if (attribute__is_recorded(attribute, recording) &&
		    (attribute->source == FROM_TASK || id == ATTRIBUTE_CPU))
			tally_options__add(options, attribute);
	}
}

struct error *tui__new(struct command *command, struct tui **made)
{
	const int fd = memfd_create("warnings", MFD_CLOEXEC);
	FILE *kept_log = fd < 0 ? NULL : fdopen(fd, "a");

	if (!kept_log) {
		struct error *error = error__errno(errno, "cannot keep the browser's warnings");

		close_descriptor(&fd);
		return error;
	}
	setlocale(LC_CTYPE, "");
	interrupt__catch(false);
	*made = xmalloc(sizeof(**made));
	**made = (struct tui){ command, .real_log = command->log.stream, .kept_log = kept_log };
	command->log.stream = kept_log;
	return NULL;
}

/* The whole lines that were logged from an offset on. */
static void read_log(const struct tui *tui, off_t offset, struct output *lines)
{
	ssize_t got = 0;

	while ((got = pread(fileno(tui->kept_log), output__reserve(lines, BUFSIZ), BUFSIZ,
			    offset + (off_t)lines->length)) > 0)
		lines->length += got;
	while (lines->length && lines->data[lines->length - 1] != '\n')
		lines->length--;
}

void tui__delete(struct tui *tui)
{
	if (!tui)
		return;

	SCRATCH(lines);

	terminal__close(tui->terminal);
	read_log(tui, 0, &lines);
	fputs(output__string(&lines), tui->real_log);
	tui->command->log.stream = tui->real_log;
	fclose(tui->kept_log);
	free(tui);
}

static struct error *take_screen(struct tui *tui)
{
	return tui->terminal ? NULL : terminal__open(tui->command->out.color, &tui->terminal);
}

static struct error *show_progress(struct tally_observer *observer, uint64_t done, uint64_t total)
{
	struct tui *tui = CONTAINER_OF(observer, struct tui, observer);

	if (interrupt__is_pending())
		return error__exit(interrupt__exit_status());
	if (clock__now() < tui->next_progress)
		return NULL;
	tui->next_progress = clock__now() + NEXT_PROGRESS;
	TRY(take_screen(tui));
	interrupt__wait(NULL, 0, 0); /* lets a resize in */
	for (struct input input; (input = terminal__read(tui->terminal)).code != INPUT_NONE;) {
		if (input.code == 'q')
			return error__exit(0);
	}
	draw_progress(tui->terminal, tui->reading, done, total);
	return NULL;
}

struct error *tui__read(struct tui *tui, struct tally *tally, struct filter *filter)
{
	tui->observer.advance = show_progress;
	tui->reading = tally->session->name;
	tui->next_progress = clock__now() + FIRST_PROGRESS;
	return tally__read(tally, filter, &tui->observer);
}

/* This and the next two say whether the screen may have changed. */
static bool take_messages(struct tui *tui, struct browser *browser)
{
	SCRATCH(lines);

	read_log(tui, tui->shown_log, &lines);
	tui->shown_log += (off_t)lines.length;
	browser__add_messages(browser, output__string(&lines));
	return lines.length;
}

static bool take_input(struct tui *tui, struct browser *browser)
{
	bool any = false;

	for (struct input input;
	     !browser->is_done && (input = terminal__read(tui->terminal)).code != INPUT_NONE;) {
		bindings__handle(browser, input);
		any = true;
	}
	return any;
}

static bool take_refresh(struct live_profile *profile, struct browser *browser)
{
	if (!profile || clock__now() < live_profile__deadline(profile))
		return false;

	const bool has_changed = live_profile__refresh(profile);

	if (live_profile__needs_sweep(profile))
		browser__sweep(browser, profile);
	else if (has_changed)
		browser__reload(browser);
	return true;
}

static struct error *run(struct tui *tui, struct browser *browser, struct live_profile *profile,
			 const struct filter_options *filters)
{
	const struct title_facts facts = { tui->command->name, filters, profile };

	TRY(take_screen(tui));
	take_messages(tui, browser);
	draw_browser(tui->terminal, browser, &facts);
	while (!browser->is_done && !interrupt__is_pending()) {
		struct pollfd sources[] = {
			{ STDIN_FILENO, POLLIN },
			{ profile ? live_profile__fd(profile) : -1, POLLIN },
		};

		interrupt__wait(sources, ARRAY_SIZE(sources),
				profile ? live_profile__alarm(profile) : NO_DEADLINE);
		if (sources[0].revents & (POLLHUP | POLLERR | POLLNVAL))
			break;
		if (profile)
			TRY(live_profile__read(profile));

		bool has_changed = take_input(tui, browser);

		has_changed |= take_refresh(profile, browser);
		has_changed |= take_messages(tui, browser);
		if (has_changed)
			draw_browser(tui->terminal, browser, &facts);
	}
	tui->command->exit_status = interrupt__exit_status();
	return NULL;
}

struct error *tui__browse(struct tui *tui, const struct tally *tally,
			  const struct hist_options *options, const struct filter_options *filters)
{
	CLEANUP(browser__deinit) struct browser browser;

	browser__init(&browser, tally, options, NULL);
	return run(tui, &browser, NULL, filters);
}

struct error *tui__watch(struct tui *tui, struct live_profile *profile,
			 const struct hist_options *options, const struct filter_options *filters)
{
	CLEANUP(browser__deinit) struct browser browser;

	browser__init(&browser, &profile->shown, options, &profile->controls);
	return run(tui, &browser, profile, filters);
}
