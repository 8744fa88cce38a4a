/* The bulk of a page's data, as strings of numbers. model.js describes them. */
#pragma once

#include "ui/page/flame.h"
#include "util/base/json.h"

/* Adds the members "stacks", "moments" and "timeline". */
void flame__write_numbers(struct flame *flame, struct json *json);
