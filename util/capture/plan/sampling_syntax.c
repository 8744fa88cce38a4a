#include "util/capture/plan/sampling_syntax.h"

#include "util/base/output.h"
#include "util/base/text.h"

#include <ctype.h>

#define MAX_RING_SIZE (1ULL << 31)

struct keyword {
	const char *name;
	uint64_t value;
};

#define BRANCH(name, bit)                                                                          \
	{                                                                                          \
		name, PERF_SAMPLE_BRANCH_##bit                                                     \
	}
static const struct keyword branch_keywords[] = {
	BRANCH("any", ANY),
	BRANCH("any_call", ANY_CALL),
	BRANCH("any_ret", ANY_RETURN),
	BRANCH("ind_call", IND_CALL),
	BRANCH("ind_jmp", IND_JUMP),
	BRANCH("call", CALL),
	BRANCH("cond", COND),
	BRANCH("abort_tx", ABORT_TX),
	BRANCH("in_tx", IN_TX),
	BRANCH("no_tx", NO_TX),
	BRANCH("stack", CALL_STACK),
	BRANCH("u", USER),
	BRANCH("k", KERNEL),
	BRANCH("hv", HV),
	BRANCH("no_flags", NO_FLAGS),
	BRANCH("no_cycles", NO_CYCLES),
	BRANCH("save_type", TYPE_SAVE),
	BRANCH("hw_index", HW_INDEX),
	BRANCH("priv", PRIV_SAVE),
	{ "counter", BRANCH_SAMPLE_COUNTERS },
	{},
};

/* By their numbers in asm/perf_regs.h. */
static const struct keyword register_keywords[] = {
#if defined(__x86_64__)
	{ "ax", 0 },
	{ "bx", 1 },
	{ "cx", 2 },
	{ "dx", 3 },
	{ "si", 4 },
	{ "di", 5 },
	{ "bp", 6 },
	{ "sp", 7 },
	{ "ip", 8 },
	{ "flags", 9 },
	{ "cs", 10 },
	{ "ss", 11 },
	{ "r8", 16 },
	{ "r9", 17 },
	{ "r10", 18 },
	{ "r11", 19 },
	{ "r12", 20 },
	{ "r13", 21 },
	{ "r14", 22 },
	{ "r15", 23 },
#elif defined(__aarch64__)
#define X(number)                                                                                  \
	{                                                                                          \
		"x" #number, number                                                                \
	}
	X(0),  X(1),  X(2),  X(3),	   X(4),	 X(5),	       X(6),  X(7),  X(8),
	X(9),  X(10), X(11), X(12),	   X(13),	 X(14),	       X(15), X(16), X(17),
	X(18), X(19), X(20), X(21),	   X(22),	 X(23),	       X(24), X(25), X(26),
	X(27), X(28), X(29), { "lr", 30 }, { "sp", 31 }, { "pc", 32 },
#endif
	{},
};

static const struct keyword clock_keywords[] = {
	{ "monotonic", CLOCK_MONOTONIC },
	{ "mono", CLOCK_MONOTONIC },
	{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
	{ "raw", CLOCK_MONOTONIC_RAW },
	{ "realtime", CLOCK_REALTIME },
	{ "real", CLOCK_REALTIME },
	{ "boottime", CLOCK_BOOTTIME },
	{ "boot", CLOCK_BOOTTIME },
	{ "tai", CLOCK_TAI },
	{},
};

static const struct keyword method_keywords[] = {
	{ "auto", UID_METHOD_AUTO },
	{ "bpf", UID_METHOD_BPF },
	{ "filter", UID_METHOD_FILTER },
	{ "threads", UID_METHOD_THREADS },
	{},
};

static struct error *find_keyword(const struct keyword *table, const char *what, const char *text,
				  uint64_t *value)
{
	SCRATCH(choices);
	AUTO_FREE char *copy = xstrdup(text);
	const char *word = text__trim(copy);

	for (; table->name; table++) {
		if (strcasecmp(table->name, word) == 0) {
			*value = table->value;
			return NULL;
		}
		output__printf(&choices, "%s%s", choices.length ? ", " : "", table->name);
	}
	return error__hint(error__usage("'%s' is not a %s", word, what), "choose from: %s",
			   output__string(&choices));
}

static struct error *split_list(const char *text, struct text_list *words)
{
	text_list__split(words, text, ", \t");
	return words->count ? NULL : error__usage("the list is empty");
}

struct error *branch_filter__parse(const char *text, uint64_t *filter)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	TRY(split_list(text, &words));
	vector__for_each (word, &words) {
		uint64_t bit = 0;

		TRY(find_keyword(branch_keywords, "branch filter", *word, &bit));
		*filter |= bit;
	}
	if (!(*filter & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL))
		*filter |= PERF_SAMPLE_BRANCH_ANY;
	return NULL;
}

struct error *registers__parse(const char *text, uint64_t *mask)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	*mask = 0;
	if (!text) {
		for (const struct keyword *each = register_keywords; each->name; each++)
			*mask |= 1ULL << each->value;
		return NULL;
	}
	TRY(split_list(text, &words));
	vector__for_each (word, &words) {
		uint64_t number = 0;

		TRY(find_keyword(register_keywords, "register", *word, &number));
		*mask |= 1ULL << number;
	}
	return NULL;
}

struct error *clock__parse(const char *text, clockid_t *clock)
{
	uint64_t number = 0;
	OWNED(error) no_number = text__to_u64(text, &number);
	const char *name = text + strspn(text, " \t");

	if (no_number || number > CLOCK_TAI) {
		name += strncasecmp(name, "clock_", strlen("clock_")) == 0 ? strlen("clock_") : 0;
		TRY(find_keyword(clock_keywords, "clock", name, &number));
	}
	*clock = (clockid_t)number;
	return NULL;
}

struct error *uid_method__parse(const char *text, enum uid_method *method)
{
	uint64_t value = 0;

	TRY(find_keyword(method_keywords, "uid method", text, &value));
	*method = value;
	return NULL;
}

struct error *ring_pages__parse(const char *text, uint64_t *pages)
{
	const uint64_t page = getpagesize();
	uint64_t wanted = 0;
	OWNED(error) has_unit = text__to_u64(text, &wanted);

	if (strchr(text, ','))
		return error__usage("an AUX area is not supported: give one size");
	if (has_unit) {
		TRY(text__to_size(text, &wanted));
		wanted = wanted / page + (wanted % page != 0);
	}
	if (!wanted || wanted > MAX_RING_SIZE / page)
		return error__usage("'%s' is not between one page and 2G", text);
	for (*pages = 1; *pages < wanted;)
		*pages *= 2;
	return NULL;
}

static struct error *add_span(char *text, struct recorder_settings *settings)
{
	struct enabled_span span = { .end = UINT64_MAX };
	const size_t count = settings->span_count;

	TRY(text__to_duration(strsep(&text, "-"), NSEC_PER_MSEC, &span.start));
	if (text)
		TRY(text__to_duration(text, NSEC_PER_MSEC, &span.end));
	if (span.end <= span.start || (count && span.start < settings->spans[count - 1].end))
		return error__usage("spans must be in rising order, and must not overlap");
	if (count == MAX_ENABLED_SPANS)
		return error__usage("there are more than %d spans", MAX_ENABLED_SPANS);
	settings->spans[settings->span_count++] = span;
	return NULL;
}

struct error *delay__parse(const char *text, struct recorder_settings *settings)
{
	CLEANUP(text_list__deinit) struct text_list spans = {};
	int64_t number = 0;
	OWNED(error) no_number = text__to_i64(text, &number);

	settings->span_count = 0;
	settings->start_disabled = no_number || number != 0;
	if (!no_number && number <= 0)
		return NULL;
	text_list__split(&spans, text, ",");
	vector__for_each (span, &spans)
		TRY(add_span(*span, settings));
	return spans.count ? NULL : error__usage("the list is empty");
}

/* 'what' is all that the word might have been. */
static struct error *parse_size_or_time(const char *word, const char *what, uint64_t *size,
					uint64_t *time)
{
	const bool is_size = strchr("BbKkMGg", word[strlen(word) - 1]);
	uint64_t *limit = is_size ? size : time;

	if (!isalpha((unsigned char)word[strlen(word) - 1]) || !isdigit((unsigned char)word[0]))
		return error__hint(error__usage("'%s' is not %s", word, what),
				   "sizes end in B, K, M or G, and times in s, m, h or d");
	TRY(is_size ? text__to_size(word, limit) : text__to_duration(word, NSEC_PER_SEC, limit));
	return *limit ? NULL : error__usage("'%s' is zero", word);
}

static struct error *add_switch_trigger(const char *word, struct output_settings *settings)
{
	if (strcasecmp(word, "signal") != 0)
		return parse_size_or_time(word, "'signal', a size or a time",
					  &settings->switch_size, &settings->switch_interval);
	settings->switch_on_request = true;
	return NULL;
}

struct error *keep__parse(const char *text, struct output_settings *settings)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	text_list__split(&words, text, ",");
	settings->kept_size = settings->kept_age = 0;
	vector__for_each (word, &words)
		TRY(parse_size_or_time(*word, "a size or an age", &settings->kept_size,
				       &settings->kept_age));
	if (words.count > (size_t) !!settings->kept_size + !!settings->kept_age)
		return error__hint(error__usage("'%s' has two %s", text,
						settings->kept_size ? "sizes" : "ages"),
				   "'m' means minutes, and 'M' megabytes");
	return words.count ? NULL : error__usage("the list is empty");
}

struct error *switch_output__parse(const char *text, struct output_settings *settings)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	text_list__split(&words, text, ",");
	vector__for_each (word, &words)
		TRY(add_switch_trigger(*word, settings));
	settings->timestamp_names = true;
	return words.count ? NULL : error__usage("the list is empty");
}
