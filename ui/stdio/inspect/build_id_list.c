#include "ui/stdio/inspect/build_id_list.h"

struct listed_object {
	const struct name *path;
	struct build_id id;
};

DEFINE_VECTOR(object_vector, struct listed_object);

static int compare_objects(const void *left, const void *right)
{
	const struct listed_object *a = left, *b = right;
	const int order = strcmp(a->path->raw, b->path->raw);

	return order ? order : memcmp(a->id.bytes, b->id.bytes, sizeof(a->id.bytes));
}

static void print_objects(struct object_vector *objects, struct output *out)
{
	vector__sort(objects, compare_objects);
	vector__for_each (object, objects) {
		if (object > objects->items && compare_objects(object - 1, object) == 0)
			continue;
		build_id__print(&object->id, out);
		output__repeat(out, ' ', 2 * (BUILD_ID_MAX_SIZE - object->id.size));
		output__printf(out, " %s\n", object->path->text);
	}
}

/* The dsos to list, by id; the others are NULL. */
DEFINE_VECTOR(dso_set, const struct dso *);

static void dso_set__add(struct dso_set *set, const struct dso *dso)
{
	if (dso && dso->kind != DSO_SOURCE) {
		vector__extend(set, dso->id + 1);
		set->items[dso->id] = dso;
	}
}

static struct error *add_hit(struct session *session, struct object_vector *objects)
{
	AUTO_VECTOR struct dso_set hit = {};
	struct session_item item;
	struct error *error;

	session->resolver.frames.grain = GRAIN_OBJECT;
	while (!(error = session__next(session, &item)) && item.kind != SESSION_END) {
		if (item.kind == SESSION_SAMPLE)
			resolver__stack(&session->resolver, item.sample);
	}
	vector__for_each (frame, &session->resolver.frames.all)
		dso_set__add(&hit, frame->dso);
	vector__for_each (dso, &hit) {
		if (*dso)
			vector__push(objects,
				     (struct listed_object){ (*dso)->path, (*dso)->build_id });
	}
	return error__first(error, session__conclude(session));
}

struct error *build_id_list__print(struct session *session, bool hits_only, struct output *out)
{
	const struct recording *recording = session->recording;
	AUTO_VECTOR struct object_vector objects = {};
	struct error *error = NULL;

	if (hits_only || !recording->features[FEATURE_BUILD_ID].present)
		error = add_hit(session, &objects);
	for (size_t i = 0; i < recording->build_ids.count && !hits_only; i++) {
		const struct recorded_build_id *entry = &recording->build_ids.items[i];

		vector__push(&objects,
			     (struct listed_object){ names__add(&session->names, entry->path),
						     entry->id });
	}
	print_objects(&objects, out);
	return error;
}
