/* What perf inject adds to the copy of a recording. */
#pragma once

#include "util/data/write/repair.h"
#include "util/inject/jit_code.h"
#include "util/session/session.h"

enum build_id_choice { BUILD_IDS_NONE, BUILD_IDS_SAMPLED, BUILD_IDS_ALL };

struct injector {
	struct record_editor editor;
	struct session *session; /* whose reader is copied */
	enum build_id_choice build_ids;
	bool is_stream, converts_jit;
	struct jit_code jit;
	struct id_map listed; /* dsos */
	struct output section;
	struct sample sample;
};

void injector__init(struct injector *injector, struct session *session);
/* Accepts a zeroed injector. */
void injector__deinit(struct injector *injector);
