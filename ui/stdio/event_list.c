#include "ui/stdio/event_list.h"

#include "util/data/attr_text.h"

void event_list__print_group(const struct recording *recording, const struct recorded_event *leader,
			     struct output *out)
{
	if (leader->group_name && strcmp(leader->group_name, "{anon_group}") != 0)
		output__escaped(out, leader->group_name);
	for (uint32_t i = 0; i < leader->group_size; i++) {
		output__char(out, i ? ',' : '{');
		output__escaped(out, recording->events.items[leader->index + i]->name);
	}
	output__char(out, '}');
}
