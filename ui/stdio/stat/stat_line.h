/* One count as a line of stat's table, of its CSV or of its JSON. */
#pragma once

#include "util/stat/aggregation.h"
#include "util/stat/counts.h"
#include "util/stat/metrics.h"

enum stat_format { STAT_TABLE, STAT_CSV, STAT_JSON };

/* What all lines of one printing share. */
struct stat_style {
	enum stat_format format;
	const char *separator; /* of CSV */
	enum aggregation_mode aggregation;
	const char *time; /* of an interval, "summary", or NULL */
	bool group_digits;
	bool show_spread;
	int unit_width;
	int cgroup_width; /* 0 if no event has a cgroup */
};

struct stat_line {
	const struct aggregation_unit *where;
	const struct count_row *row;
	struct count count;
	struct metric metrics[MOST_METRICS];
	size_t metric_count;
	bool is_of_core; /* among single CPUs, it is for all that share this one's core */
};

void stat_line__print(const struct stat_line *line, const struct stat_style *style,
		      struct output *out);
/* The heading of the table's columns, for intervals. */
void stat_line__print_heading(const struct stat_style *style, struct output *out);

/* For --metric-only, a line has the metrics of all events side by side. */
struct metric_column {
	const char *heading;
	struct metric metric; /* without a unit if this line has none */
};

DEFINE_VECTOR(metric_columns, struct metric_column);

void metric_columns__print_heading(const struct metric_columns *columns,
				   const struct stat_style *style, struct output *out);
/* 'line' gives the place. */
void metric_columns__print(const struct metric_columns *columns, const struct stat_line *line,
			   const struct stat_style *style, struct output *out);
