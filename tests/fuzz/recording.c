/* A whole recording, in file or pipe mode, through the session and into script or why. */
#include "tests/fuzz/target.h"

#include "ui/export/script_json.h"
#include "ui/export/why_json.h"
#include "ui/live/trace_view.h"
#include "ui/stdio/why/why_text.h"

#include <sys/mman.h>

enum { MOST_ITEMS = 20000 };

/* Reading those of the running kernel would take a thousand times as long as the rest. */
static const char kernel_symbols[] = "ffffffff81000000 T _text\n"
				     "ffffffff81000100 T schedule\n"
				     "ffffffff82000000 T _etext\n"
				     "ffffffffc0000000 t module_function\t[module]\n";

static void print_item(struct script_text *text, struct script_json *json,
		       const struct session_item *item)
{
	/* Every field that the event samples. */
	const struct script_fields all = { .classes[0 ... CLASS_COUNT - 1].added =
						   ATTRIBUTE_FIELDS |
						   (FIELD_CODE_PAGE_SIZE * 2 - FIELD_IP) };
	const struct recorded_event *event = item->record->event;
	const uint64_t fields = event ? script_fields__for_event(&all, event) : 0;

	if (item->kind == SESSION_RECORD) {
		script_text__print_record(text, item->record, fields, item->record->time);
		return;
	}
	script_text__print_sample(text, item->sample, fields, item->sample->time);
	script_json__print_sample(json, item->sample, fields, 0);
}

static struct error *print_all(struct session *session)
{
	SCRATCH(out);
	CLEANUP(script_text__deinit) struct script_text text;
	CLEANUP(script_json__deinit) struct script_json json;

	script_text__init(&text, &session->resolver, (struct script_style){}, &out);
	script_json__init(&json, &session->resolver, text.style, text.out);
	for (int count = 0; count < MOST_ITEMS; count++) {
		struct session_item item;

		TRY(session__next(session, &item));
		if (item.kind == SESSION_END)
			break;
		print_item(&text, &json, &item);
		out.length = 0;
	}
	return session__conclude(session);
}

static struct error *account_for_all(struct session *session)
{
	SCRATCH(out);
	OWNED(filter) filter = NULL;
	CLEANUP(account__deinit) struct account account = {};

	TRY(filter__new(&(struct filter_options){}, session, &filter));
	TRY(account__read(&account, session, filter, NSEC_PER_MSEC));
	why__print(&account, false, &out);
	why__print_stalls(&account, &out);
	why__write_json(&account, &out);
	return NULL;
}

static struct error *trace_all(struct session *session, bool is_json)
{
	struct trace_view_options options = { { .has_system_calls = true },
					      .style.shows_owners = true,
					      .by = attribute__get(ATTRIBUTE_TID),
					      .most_lines = MOST_ITEMS,
					      .shows_lines = true,
					      .shows_summary = true,
					      .has_percentiles = true,
					      .shows_errors = true,
					      .is_json = is_json };
	AUTO_CLOSE const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	CLEANUP(output__deinit) struct output out;
	OWNED(filter) filter = NULL;
	CLEANUP(trace_view__deinit) struct trace_view view = {};

	output__init(&out, nowhere, "nowhere");
	TRY(filter__new(&(struct filter_options){}, session, &filter));
	trace_view__init(&view, &options, session, filter, &out);

	struct error *error = trace_view__read(&view, &(bool){ false });

	trace_view__print_summary(&view);
	call_choice__deinit(&options.choice);
	return error;
}

static int file_holding(const void *data, size_t size)
{
	const int fd = memfd_create("input", 0);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct log silence = {};
	AUTO_CLOSE const int fd = file_holding(data, size);
	AUTO_CLOSE const int symbols_fd = file_holding(kernel_symbols, strlen(kernel_symbols));
	AUTO_FREE char *kallsyms = xasprintf("/proc/self/fd/%d", symbols_fd);
	const struct session_options options = {
		.reader = { .path = "input", .use_fd = true, .fd = fd },
		/* A root without binaries keeps this machine's files out of it. */
		.symbols = { .symfs = "/proc/self/fdinfo", .kallsyms = kallsyms },
		.stacks.inlines = true,
		.gives_runs = size % 16,
	};
	OWNED(session) session = NULL;
	OWNED(error) error = session__open(&options, &silence, &session);

	if (!error && memmem(data, size, "calls", strlen("calls")))
		error = trace_all(session, size % 16);
	else if (!error)
		error = options.gives_runs && session->weights.off_cpu_event
				? account_for_all(session)
				: print_all(session);
	return 0;
}
