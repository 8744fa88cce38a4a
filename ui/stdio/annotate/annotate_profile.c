#include "ui/stdio/annotate/annotate_profile.h"

#include "util/symbol/spellings.h"

/* The functions of one dso that were left out. */
struct omission {
	struct error *reason; /* the first one's */
	size_t functions;
};

struct listing {
	const struct annotate_request *request;
	struct session *session;
	struct output *out;
	size_t printed, below_limit;
	struct suggestion suggestion;
	VECTOR(struct omission) omissions; /* hottest first */
	struct id_map omission_by_dso;
};

static void listing__deinit(struct listing *listing)
{
	vector__for_each (omission, &listing->omissions)
		error__delete(omission->reason);
	vector__deinit(&listing->omissions);
	id_map__deinit(&listing->omission_by_dso);
}

static bool is_named(const struct symbol *symbol, const struct name *name, const char *typed)
{
	CLEANUP(text_list__deinit) struct text_list spellings = {};

	symbol__spellings(symbol, name, &spellings);
	vector__for_each (spelling, &spellings) {
		if (strcmp(*spelling, typed) == 0)
			return true;
	}
	return false;
}

static bool is_wanted(struct listing *listing, const struct hist_row *row)
{
	const struct annotate_request *request = listing->request;
	struct frames *frames = &listing->session->resolver.frames;
	const struct symbol *symbol = frames__bounds(frames, row->frame);

	if (!symbol)
		return false;
	if (request->symbol) {
		const struct name *name = frames__function_name(frames, row->frame);

		suggestion__consider(&listing->suggestion, name->raw);
		if (!is_named(symbol, name, request->symbol))
			return false;
	}
	if (hist_row__share(row) >= request->percent_limit)
		return true;
	listing->below_limit++;
	return false;
}

static void omit(struct listing *listing, const struct dso *dso, struct error *reason)
{
	if (id_map__get(&listing->omission_by_dso, dso->id) == ID_NONE) {
		id_map__set(&listing->omission_by_dso, dso->id, listing->omissions.count);
		vector__push(&listing->omissions, (struct omission){ 0 });
	}

	struct omission *omission =
		&listing->omissions.items[id_map__get(&listing->omission_by_dso, dso->id)];

	omission->reason = error__first(omission->reason, reason);
	omission->functions++;
}

static void print_function(struct listing *listing, const struct annotation_samples *samples,
			   frame_id frame)
{
	const struct annotate_request *request = listing->request;
	OWNED(annotation) annotation = NULL;
	struct error *error =
		annotation__new(listing->session, frame, &request->options, &annotation);

	if (error) {
		omit(listing, frames__get(&listing->session->resolver.frames, frame)->dso, error);
		return;
	}
	annotation__count(annotation, samples);
	annotate__print(annotation, samples->hists, &request->style, listing->out);
	listing->printed++;
}

static void print_functions(struct listing *listing, const struct hists *hists)
{
	OWNED(annotation_samples) samples = annotation_samples__new(hists);

	for (const struct hist_row *row = hist_tree__first(&hists->rows);
	     row && !listing->out->write_error; row = hist_row__next(row)) {
		if (is_wanted(listing, row))
			print_function(listing, samples, row->frame);
	}
}

static struct error *explain_empty_listing(const struct listing *listing)
{
	const char *symbol = listing->request->symbol;

	if (listing->below_limit)
		return error__new("no function reaches the limit of %g%%",
				  listing->request->percent_limit);
	if (!symbol)
		return error__new("no sample fell in a known function");

	struct error *error = error__new("no sample fell in a function named '%s'", symbol);

	if (listing->suggestion.best)
		return error__hint(error, "did you mean '%s'?", listing->suggestion.best);
	return error__hint(error, "'perf report -s symbol' lists the functions; the samples of an "
				  "inlined one are in its caller");
}

static struct error *conclude(struct listing *listing)
{
	struct error *failure = NULL;

	vector__for_each (omission, &listing->omissions) {
		struct error *error =
			error__wrap(STEAL(omission->reason), "cannot annotate %zu function%s",
				    omission->functions, omission->functions == 1 ? "" : "s");

		if (listing->printed || failure)
			log__warn_error(listing->session->log, error);
		else
			failure = error;
	}
	return listing->printed || failure ? failure : explain_empty_listing(listing);
}

struct error *annotate_profile__print(const struct hist_view *view,
				      const struct annotate_request *request, struct output *out)
{
	CLEANUP(listing__deinit)
	struct listing listing = {
		.request = request,
		.session = view->session,
		.out = out,
		.suggestion.word = request->symbol,
	};

	vector__for_each (hists, &view->hists)
		print_functions(&listing, hists);
	TRY(output__flush(out));
	return conclude(&listing);
}
