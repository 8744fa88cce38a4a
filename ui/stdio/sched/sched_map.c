#include "ui/stdio/sched/sched_map.h"

#include "ui/stdio/sched/sched_text.h"

enum { LETTERS = 26, TIME_WIDTH = 12, CELL_SIZE = 23 };

/* A short name and the space after it, with any colour: ready to be copied into each row. */
struct cell {
	char text[CELL_SIZE];
	uint8_t length;
};

struct grid {
	const struct sched_map *map;
	const struct map_style *style;
	struct output *out;
	int name_width;
	struct cell *cells; /* by CPU */
	struct cell (*named_cells)[2]; /* by the number of a task, and whether it is blue */
	bool *has_column; /* by CPU */
	struct u32_vector columns; /* their CPUs */
	uint32_t *legends; /* by task: one more than the id of the comm that was last shown, or 0 */
	uint32_t idle_legend;
};

/* A letter, and as many digits as it takes. */
static int name_width(uint32_t tasks)
{
	int width = 2;

	for (uint64_t names = LETTERS * 10; names < tasks; names *= 10)
		width++;
	return width;
}

static const struct sched_task *task_at(const struct grid *grid, uint32_t index)
{
	return grid->map->scheduler->tasks.all.items[index];
}

/* Writes 'name_width' bytes: the task's name, or else the mark and spaces. */
static void write_short_name(const struct grid *grid, uint32_t number, char mark, char *to)
{
	memset(to, ' ', grid->name_width);
	to[0] = mark;
	if (!number)
		return;
	to[0] = (char)('A' + (number - 1) % LETTERS);
	number = (number - 1) / LETTERS;
	for (int i = grid->name_width - 1; i > 0; i--, number /= 10)
		to[i] = (char)('0' + number % 10);
}

static void draw_cell(const struct grid *grid, struct cell *cell, uint32_t number, char mark,
		      bool blue)
{
	char *at = blue ? stpcpy(cell->text, COLOR_BLUE) : cell->text;

	write_short_name(grid, number, mark, at);
	at += grid->name_width;
	*at++ = ' ';
	cell->length = (blue ? stpcpy(at, COLOR_RESET) : at) - cell->text;
}

static inline void set_cell(const struct grid *grid, uint32_t cpu, uint32_t number, char mark,
			    bool blue)
{
	if (number)
		grid->cells[cpu] = grid->named_cells[number][blue];
	else
		draw_cell(grid, &grid->cells[cpu], 0, mark, blue);
}

static void print_cells(const struct grid *grid, uint32_t switching_cpu)
{
	static const char red_star[] = COLOR_ON_RED "*" COLOR_RESET;
	struct output *out = grid->out;
	const bool is_red =
		out->color && cpu_map__has(&grid->style->highlighted_cpus, switching_cpu);
	char *at = output__reserve(out, 2 + sizeof(red_star) +
						grid->columns.count * (1 + sizeof(struct cell)));

	at = mempcpy(at, "  ", 2);
	vector__for_each (cpu, &grid->columns) {
		const struct cell *cell = &grid->cells[*cpu];

		if (UNLIKELY(is_red) && *cpu == switching_cpu)
			at = stpcpy(at, red_star);
		else
			*at++ = *cpu == switching_cpu ? '*' : ' ';
		memcpy(at, cell, sizeof(*cell));
		at += cell->length;
	}
	out->length = at - out->data;
}

static void print_legend(struct grid *grid, const struct map_switch *change, bool blue)
{
	const struct sched_task *task = task_at(grid, change->next);
	const bool is_idle = sched_task__is_idle(task);
	uint32_t *shown = is_idle ? &grid->idle_legend : &grid->legends[change->next];
	struct output *out = grid->out;

	if (*shown == change->comm + 1 && (is_idle || !grid->style->repeat_legends))
		return;
	*shown = change->comm + 1;
	if (blue)
		output__text(out, COLOR_BLUE);
	write_short_name(grid, grid->map->tasks.items[change->next].number, '.',
			 output__reserve(out, grid->name_width));
	out->length += grid->name_width;
	output__text(out, " => ");
	output__text(out, names__get(&grid->map->scheduler->session->names, change->comm)->text);
	output__char(out, ':');
	output__signed(out, task->tid, 0);
	if (blue)
		output__text(out, COLOR_RESET);
}

static void add_column(struct grid *grid, uint32_t cpu)
{
	grid->has_column[cpu] = true;
	vector__push(&grid->columns, cpu);
}

static void print_switch(struct grid *grid, const struct map_switch *change)
{
	const struct map_task *next = &grid->map->tasks.items[change->next];
	const bool is_idle = sched_task__is_idle(task_at(grid, change->next));
	const bool blue =
		grid->out->color && next->is_chosen && (next->is_highlighted || change->by_owner);
	const bool is_new_column = !grid->has_column[change->cpu];
	struct output *out = grid->out;

	/* The row on which a chosen task leaves has a dash, even if the CPU goes idle. */
	set_cell(grid, change->cpu, next->number, is_idle && next->is_chosen ? '.' : '-', blue);
	if ((next->is_chosen || grid->map->tasks.items[change->previous].is_chosen) &&
	    change->is_in_range) {
		if (is_new_column)
			add_column(grid, change->cpu);
		print_cells(grid, change->cpu);
		output__text(out, "  ");
		print_timestamp(out, change->time, TIME_WIDTH);
		output__text(out, " secs ");
		if (next->is_chosen)
			print_legend(grid, change, blue);
		if (is_new_column)
			output__printf(out, " (CPU %u)", change->cpu);
		output__char(out, '\n');
	}
	if (is_idle && !next->is_chosen)
		set_cell(grid, change->cpu, 0, '.', false);
}

void sched_map__print(const struct sched_map *map, const struct map_style *style,
		      struct output *out)
{
	const size_t cpus = map->scheduler->cpus.count;
	AUTO_FREE struct cell *cells = xcalloc(cpus, sizeof(*cells));
	AUTO_FREE struct cell(*named_cells)[2] =
		xcalloc(map->numbered_tasks + 1, sizeof(*named_cells));
	AUTO_FREE bool *has_column = xcalloc(cpus, sizeof(*has_column));
	AUTO_FREE uint32_t *legends = xcalloc(map->tasks.count, sizeof(*legends));
	struct grid grid = { map,   style,	 out,	     name_width(map->numbered_tasks),
			     cells, named_cells, has_column, .legends = legends };

	for (uint32_t number = 1; number <= map->numbered_tasks; number++) {
		draw_cell(&grid, &named_cells[number][false], number, ' ', false);
		draw_cell(&grid, &named_cells[number][true], number, ' ', true);
	}
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		set_cell(&grid, cpu, 0, ' ', false);
		if (!style->compact)
			add_column(&grid, cpu);
	}
	for (size_t i = 0; i < map->switches.count && !out->write_error; i++)
		print_switch(&grid, &map->switches.items[i]);
	vector__deinit(&grid.columns);
}
