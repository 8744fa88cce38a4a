/*
 * Sorts the rows of a histogram. A row's place is first reduced to a few words, so that sorting
 * touches no row and no name. Private to util/hist.
 */
#pragma once

#include "util/hist/hists.h"

/* Lists 'by_arrival' again as 'by_place'. Rows that nothing else tells apart keep their order. */
void hist_order__sort(struct hists *hists);
