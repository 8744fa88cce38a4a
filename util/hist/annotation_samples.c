#include "util/hist/annotation_samples.h"

#include "util/hist/row_map.h"

static bool is_in_view(const struct hist_view *view, const struct tally_entry *entry)
{
	const struct hist_view_options *options = &view->options;
	const struct resolved_sample sample = tally__sample(view->tally, entry);

	for (const struct hist_zoom *zoom = options->zooms;
	     zoom < options->zooms + options->zoom_count; zoom++) {
		if (tally__value(view->tally, zoom->attribute, entry->context, sample.frame) !=
		    zoom->value)
			return false;
	}
	return !options->filter || filter__matches(options->filter, &sample);
}

static void add_entry(struct annotation_samples *samples, const struct tally_entry *entry,
		      uint32_t column)
{
	const struct hist_view *view = samples->hists->view;
	struct frames *frames = &view->session->resolver.frames;
	const frame_id frame = tally__path(view->tally, entry).frame;
	const uintptr_t symbol = (uintptr_t)frames__bounds(frames, frame);

	vector__push(&samples->hits, (struct annotation_hit){
					     .offset = frames__get(frames, frame)->offset,
					     .samples = entry->samples,
					     .period = entry->period,
					     .column = column,
					     .next = id_map__get(&samples->first_by_symbol, symbol),
				     });
	id_map__set(&samples->first_by_symbol, symbol, samples->hits.count - 1);
}

struct annotation_samples *annotation_samples__new(const struct hists *hists)
{
	const struct hist_view *view = hists->view;
	struct annotation_samples *samples = xcalloc(1, sizeof(*samples));

	samples->hists = hists;
	vector__for_each (entry, &view->tally->entries) {
		const struct hist_slot slot = row_map__slot(view->index, entry);

		if (slot.hists == hists - view->hists.items && is_in_view(view, entry))
			add_entry(samples, entry, slot.member);
	}
	return samples;
}

void annotation_samples__delete(struct annotation_samples *samples)
{
	if (!samples)
		return;
	vector__deinit(&samples->hits);
	id_map__deinit(&samples->first_by_symbol);
	free(samples);
}

static const struct annotation_hit *hit_at(const struct annotation_samples *samples, uint32_t index)
{
	return index == ID_NONE ? NULL : &samples->hits.items[index];
}

const struct annotation_hit *annotation_samples__first(const struct annotation_samples *samples,
						       const struct symbol *symbol)
{
	return hit_at(samples, id_map__get(&samples->first_by_symbol, (uintptr_t)symbol));
}

const struct annotation_hit *annotation_samples__next(const struct annotation_samples *samples,
						      const struct annotation_hit *hit)
{
	return hit_at(samples, hit->next);
}
