#include "builtin.h"
#include "util/check/self_check.h"

static struct error *find_check(const char *word, const struct self_check **found)
{
	struct suggestion suggestion = { .word = word };
	uint64_t number = 0;
	OWNED(error) not_a_number = text__to_u64(word, &number);

	for (*found = self_checks; (*found)->name; ++*found) {
		if (not_a_number ? strcasecmp(word, (*found)->name) == 0
				 : number == (uint64_t)(*found - self_checks) + 1)
			return NULL;
		suggestion__consider(&suggestion, (*found)->name);
	}

	struct error *error = error__usage("there is no check '%s'", word);

	if (suggestion.best)
		return error__hint(error, "did you mean '%s'?", suggestion.best);
	return error__hint(error, "'perf test list' names them");
}

/* Sets a bit for each check that is named. */
static struct error *find_checks(char *const *words, size_t count, uint64_t *set)
{
	for (size_t i = 0; i < count; i++) {
		const struct self_check *check = NULL;

		TRY(find_check(words[i], &check));
		*set |= 1ULL << (check - self_checks);
	}
	return NULL;
}

static void print_remark(const char *label, const char *text, struct output *out)
{
	if (!text)
		return;

	/* What follows a message's first line points into a command line, and there is none. */
	output__printf(out, "%12s: ", label);
	output__escaped_bytes(out, text, strcspn(text, "\n"));
	output__char(out, '\n');
}

/* Whether the outcome is acceptable. */
static bool run_check(const struct self_check *check, bool is_required, struct output *out)
{
	OWNED(error) error = check->run();
	const bool is_wrong = error && error->code == WRONG_RESULT;

	output__color(out, !error ? COLOR_GREEN : is_wrong ? COLOR_RED : COLOR_YELLOW);
	output__text(out, !error ? "Ok" : is_wrong ? "FAILED" : "Unavailable");
	output__color(out, COLOR_RESET);
	output__char(out, '\n');
	if (!error)
		return true;
	print_remark("cause", error->message, out);
	print_remark("fix", error->hint, out);
	return !is_wrong && !is_required;
}

struct error *cmd_test(struct command *command, int argc, char **argv)
{
	CLEANUP(text_list__deinit) struct text_list skip = {};
	const struct option_spec table[] = {
		OPT_LIST('s', "skip", &skip, "checks", "leave out these checks"),
		OPT_IMPLIED('F', "dont-fork", NULL, "the checks always run in this process"),
		OPT_IMPLIED('S', "sequential", NULL, "they always run one after another"),
		OPT_END,
	};
	uint64_t named = 0;
	uint64_t skipped = 0;

	options__add(&command->options, table);
	TRY(command__parse(command, "[<options>] [list] [<check>...]", &argc, &argv));

	const bool only_list = argc && strcmp(argv[0], "list") == 0;

	TRY(find_checks(argv + only_list, argc - only_list, &named));
	TRY(find_checks(skip.items, skip.count, &skipped));
	for (size_t i = 0; self_checks[i].name; i++) {
		const struct self_check *check = &self_checks[i];

		if ((named && !(named >> i & 1)) || (skipped >> i & 1))
			continue;
		output__printf(&command->out,
			       only_list ? "%3zu: %-12s %s\n" : "%3zu: %-12s %-44s: ", i + 1,
			       check->name, check->ability);
		if (!only_list && !run_check(check, named || check->essential, &command->out))
			command->exit_status = EXIT_FAILURE;
		TRY(output__flush(&command->out));
	}
	return NULL;
}
