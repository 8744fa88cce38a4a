#include "ui/export/diff_json.h"

#include "util/base/json.h"

static void put_keys(struct json *json, const struct hist_row *row)
{
	const struct hist_view *view = row->hists->view;
	const struct hist_key_list *keys = &view->options.keys.distinct;

	for (const struct hist_key *key = keys->items; key < keys->items + keys->count; key++) {
		const uint64_t value = row->values[key->slot];

		json__key(json, key->attribute->name);
		if (key->kind == HIST_KEY_THREAD || key->attribute->is_number)
			json__signed(json, NULL,
				     (int64_t)value >> (key->kind == HIST_KEY_THREAD ? 32 : 0));
		else if (key->attribute->id == ATTRIBUTE_SYMBOL &&
			 !frames__symbol(&view->session->resolver.frames, row->frame))
			json__text(json, NULL, "[unknown]");
		else
			json__text(
				json, NULL,
				attribute__describe(key->attribute, &view->session->resolver, value)
					->raw);
	}
}

static void put_side(struct json *json, const char *key, const struct comparison *comparison,
		     const struct compared_row *row, uint32_t side)
{
	json__open(json, key, '{');
	json__unsigned(json, "period", row->sides[side].amount.period);
	json__unsigned(json, "samples", row->sides[side].amount.samples);
	output__printf(json__value(json, "share"), "%.2f",
		       comparison__share(comparison, row, side));
	json__close(json, '}');
}

void diff_json__print(const struct comparison *comparison, const char *const *files,
		      struct output *out)
{
	const struct hists *baseline = comparison->sides.items[0];

	vector__for_each (item, &comparison->rows) {
		const struct compared_row *row = *item;

		for (uint32_t side = 1; side < comparison->sides.count; side++) {
			struct json json = { out };

			if (!comparison->sides.items[side])
				continue;
			json__open(&json, NULL, '{');
			json__text(&json, "event",
				   session__event_name(baseline->view->session,
						       baseline->members.items[0].event)
					   ->raw);
			json__text(&json, "recording", files[side]);
			put_keys(&json, compared_row__spelling(row));
			put_side(&json, "base", comparison, row, 0);
			put_side(&json, "new", comparison, row, side);
			json__signed(&json, "change",
				     (int64_t)(row->sides[side].amount.period -
					       row->sides[0].amount.period));
			output__text(json__value(&json, "significant"),
				     compared_row__exceeds_noise(row, side, comparison->rows.count)
					     ? "true"
					     : "false");
			output__text(out, "}\n");
		}
	}
}
