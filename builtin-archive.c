/* perf archive: packs the binaries that a recording's samples fell in, for another machine. */
#include "builtin.h"

#include "ui/export/destination.h"
#include "ui/export/tarball.h"
#include "util/symbol/build_id_text.h"
#include "util/symbol/dso_files.h"

/* As in a cache. Upstream finds a binary only through a link. */
static struct error *add_files(struct tarball *tarball, const struct elf_file *binary,
			       const char *item, const struct elf_file *debug)
{
	char id[BUILD_ID_TEXT_SIZE];
	AUTO_FREE char *target =
		xasprintf("../../perf-ng/build-id/%s", build_id__format(&binary->build_id, id));
	AUTO_FREE char *link = xasprintf(".build-id/%.2s/%s", id, id + 2);
	AUTO_FREE char *name = xasprintf("perf-ng/build-id/%s/%s", id, item);
	AUTO_FREE char *debug_name = xasprintf("perf-ng/build-id/%s/debug", id);

	tarball__add_link(tarball, link, target);
	TRY(tarball__add(tarball, name, binary));
	return debug && debug != binary ? tarball__add(tarball, debug_name, debug) : NULL;
}

static struct error *add_sampled(struct tarball *tarball, struct session *session)
{
	CLEANUP(id_map__deinit) struct id_map seen = {};

	vector__for_each (frame, &session->resolver.frames.all) {
		struct dso *dso = frame->dso;

		if (!dso || (dso->kind != DSO_FILE && dso->kind != DSO_VDSO) ||
		    id_map__get(&seen, dso->id) != ID_NONE)
			continue;
		id_map__set(&seen, dso->id, true);

		const struct elf_file *binary = dso_table__binary(session->dsos, dso),
				      *debug = dso_table__debug_file(session->dsos, dso);

		if (!binary || !binary->build_id.size) {
			log__warn(session->log, "'%s' is left out: %s", dso->path->raw,
				  binary ? "it has no build-id"
					 : "the recorded file is gone, and is not in the cache");
			continue;
		}
		TRY(add_files(tarball, binary, dso->kind == DSO_VDSO ? "vdso" : "elf", debug));
	}
	return NULL;
}

struct error *cmd_archive(struct command *command, int argc, char **argv)
{
	CLEANUP(read_options__deinit) struct read_options input = {};
	CLEANUP(replacement__deinit) struct replacement file = {};
	OWNED(tarball) tarball = NULL;
	OWNED(session) session = NULL;
	struct session_item item = {};

	read_options__add_input(&input, command);
	TRY(command__parse(command, "[<options>] [<recording>]", &argc, &argv));
	if (argc + input.inputs.count > 1)
		return error__usage("name one recording");
	input.session.reader.path = argc ? argv[0] : input.session.reader.path;
	TRY(read_options__open(&input, command, &session));
	session->resolver.frames.grain = GRAIN_OBJECT;
	while (item.kind != SESSION_END) {
		TRY(session__next(session, &item));
		if (item.kind == SESSION_SAMPLE)
			resolver__calls(&session->resolver, item.sample);
	}

	const char *source = input.session.reader.path;
	AUTO_FREE char *path = destination__beside(source, "tar.bz2");

	TRY(destination__open(&file, path, source, DESTINATION_BINARY));
	tarball = tarball__new(&file.out);
	TRY(add_sampled(tarball, session));
	tarball__finish(tarball);
	TRY(destination__commit(&file, "the binaries", &command->log));
	log__note(&command->log, "On the other machine: mkdir -p ~/.debug && tar xf %s -C ~/.debug",
		  basename(path));
	return NULL;
}
