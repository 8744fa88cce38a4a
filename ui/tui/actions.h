/*
 * What the browser's keys do. Each action is handed the key that was pressed, and says on the
 * status line why, if it can do nothing.
 */
#pragma once

#include "ui/tui/browser.h"

typedef void browser_action(struct browser *browser, int key);

/* In the profile. */
browser_action action__toggle_fold, action__open_fold, action__close_fold, action__open_below;
browser_action action__fold_all, action__flip_calls, action__toggle_children;
browser_action action__toggle_hierarchy, action__toggle_relative, action__hide_mode;
browser_action action__switch_event, action__zoom, action__focus, action__back, action__annotate;
browser_action action__ask_search, action__ask_sort;

/* In a function's code. */
browser_action action__visit_hot, action__follow_jump, action__leave_code, action__toggle_source;
browser_action action__ask_find, action__find_next;

/* In both. */
browser_action action__freeze, action__zero, action__ask_delay;
browser_action action__show_messages, action__quit;

/* Takes the text of the open prompt, as it stands after an input. */
void action__answer_prompt(struct browser *browser, enum prompt_outcome outcome);
