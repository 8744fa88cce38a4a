/* The colours of a flame graph, as 0xRRGGBB. All are light enough to carry dark text. */
#pragma once

#include "ui/page/flame.h"

enum {
	COLOR_OFF_CPU = 0x7fd6d0,
	COLOR_UNCHANGED = 0xdcdee3,
	COLOR_GROWN = 0xf2695c,
	COLOR_SHRUNK = 0x5b9cf0
};

const char *flame_kind__name(enum flame_kind kind);
uint32_t flame_kind__color(enum flame_kind kind);

uint32_t wait_state__color(enum wait_state state);

/* A shade of its kind's colour that depends on the name alone, so that it is the same next time. */
uint32_t flame_label__color(const struct flame_label *label);

/*
 * From unchanged to grown or shrunk, by the share of the larger amount that the change makes up.
 * What perf diff would take for noise, among so many functions, is no change.
 */
uint32_t flame_change__color(struct amount before, struct amount after, size_t functions);
