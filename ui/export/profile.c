#include "ui/export/profile.h"

#include "util/hist/unresolved.h"

#include "ui/cli/progress.h"

#include <strings.h>

void profile__deinit(struct profile *profile)
{
	tally__deinit(&profile->tally);
	filter__delete(profile->filter);
	session__delete(profile->session);
	*profile = (struct profile){};
}

struct error *profile__open(struct profile *profile, struct read_options *options,
			    struct command *command)
{
	TRY(read_options__open(options, command, &profile->session));
	return filter__new(&options->filter, profile->session, &profile->filter);
}

static struct error *read_samples(struct profile *profile, uint32_t attributes)
{
	CLEANUP(tally_options__deinit)
	struct tally_options options = { .stacks = true, .spare_moments = profile->spare_moments };

	for (enum attribute_id id = 0; id < ATTRIBUTE_COUNT; id++) {
		if (attributes >> id & 1 && profile__has(profile, id))
			tally_options__add(&options, attribute__get(id));
	}
	tally_options__add_filter(&options, profile->filter);
	if (profile->by_function)
		options.grain = tally__function_grain(profile->session, profile->filter);
	tally__init(&profile->tally, profile->session, &options);
	return progress__read(&profile->tally, profile->filter);
}

static void drop_unwanted(struct profile *profile)
{
	struct tally *tally = &profile->tally;
	AUTO_VECTOR struct u32_vector new_index = {};
	size_t kept = 0;

	vector__for_each (entry, &tally->entries) {
		const struct resolved_sample sample = tally__sample(tally, entry);
		const bool is_wanted = filter__matches(profile->filter, &sample);

		vector__push(&new_index, is_wanted ? kept : ID_NONE);
		if (is_wanted)
			tally->entries.items[kept++] = *entry;
	}
	tally->entries.count = kept;
	kept = 0;
	vector__for_each (moment, &tally->moments.all) {
		moment->entry = new_index.items[moment->entry];
		if (moment->entry != ID_NONE)
			tally->moments.all.items[kept++] = *moment;
	}
	tally->moments.all.count = kept;
	tally__finish(tally);
}

struct error *profile__count(struct profile *profile, uint32_t attributes)
{
	struct session *session = profile->session;
	struct error *error = read_samples(profile, attributes);

	if (!error) {
		drop_unwanted(profile);
		filter__warn_unmatched(profile->filter);
		unresolved__hint_at_runtime(&profile->tally);
		error = session__conclude(session);
	}
	if (error)
		return error->hint ? error
				   : error__hint(error, "'perf data repair' copies the records "
							"that are whole");
	if (profile->tally.entries.count)
		return NULL;
	error = error__new(session->totals.samples ? "no sample of %s passes the filters"
						   : "%s holds no samples",
			   session->name);
	if (!profile->may_be_empty || session->totals.samples)
		return error;
	log__warn_error(session->log, error);
	return NULL;
}

/* By event index. To be freed. */
static bool *find_sampled_events(const struct profile *profile)
{
	bool *sampled = xcalloc(profile->session->recording->events.count, sizeof(*sampled));

	vector__for_each (entry, &profile->tally.entries)
		sampled[profile__context(profile, entry)->event->index] = true;
	return sampled;
}

/* 2 for the whole name, 1 for the name without its modifiers or terms, otherwise 0. */
static int match_event_name(const char *recorded, const char *typed)
{
	const size_t length = strlen(typed);

	if (strncasecmp(recorded, typed, length) != 0)
		return 0;
	if (!recorded[length])
		return 2;
	return recorded[length] == ':' || recorded[length] == '/' || text__ends_with(typed, "/");
}

static void list_events(const struct profile *profile, const bool *wanted, struct output *list)
{
	vector__for_each (event, &profile->session->recording->events) {
		if (wanted[(*event)->index])
			output__printf(list, "%s'%s'", list->length ? ", " : "",
				       session__event_name(profile->session, *event)->raw);
	}
}

struct error *profile__find_event(const struct profile *profile, const char *name,
				  const struct recorded_event **found)
{
	AUTO_FREE bool *sampled = find_sampled_events(profile);
	AUTO_FREE char *copy = xstrdup(name ? name : "");
	const char *typed = text__trim(copy);
	int best = 0;

	vector__for_each (event, &profile->session->recording->events) {
		const char *recorded = session__event_name(profile->session, *event)->raw;
		const int match = name ? match_event_name(recorded, typed) : 1;

		if ((sampled[(*event)->index] || !profile->tally.entries.count) && match > best) {
			best = match;
			*found = *event;
		}
	}
	if (best)
		return NULL;

	SCRATCH(list);

	list_events(profile, sampled, &list);
	return error__hint(
		error__new("%s holds no samples of an event '%s'", profile->session->name, typed),
		"it has samples of %s", output__string(&list));
}

void profile__warn_of_other_events(const struct profile *profile,
				   const struct recorded_event *chosen)
{
	SCRATCH(list);
	AUTO_FREE bool *sampled = find_sampled_events(profile);

	sampled[chosen->index] = false;
	list_events(profile, sampled, &list);
	if (!list.length)
		return;
	log__warn(profile->session->log, "only the samples of '%s' are written, not those of %s",
		  session__event_name(profile->session, chosen)->raw, output__string(&list));
	log__hint(profile->session->log, "choose the event with -e");
}

const struct name *profile__describe(const struct profile *profile, uint32_t context,
				     enum attribute_id id)
{
	const struct attribute *attribute = attribute__get(id);

	return attribute__describe(attribute, &profile->session->resolver,
				   tally__value(&profile->tally, attribute, context, ID_NONE));
}

struct frame_list profile__frames(const struct profile *profile, const struct tally_entry *entry)
{
	const struct tally_path path = tally__path(&profile->tally, entry);

	/* The instruction pointer's frame stands just before the stack. */
	return path.depth ? (struct frame_list){ path.stack, path.depth }
			  : (struct frame_list){ path.stack - 1, 1 };
}
