/* Results as Markdown tables on standard output, and as an SVG chart. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "support.h"

__attribute__((format(printf, 1, 2))) void print_heading(const char *format, ...);

/* The first `labels` columns are aligned left and the rest right. */
void print_columns(const char *const *names, size_t count, size_t labels);

/* `label` may span columns, joined by " | ". NAN prints as an empty cell. */
void print_row(const char *label, const double *figures, size_t count);

enum { CHART_SERIES = 4 };

/* One group of bars, on a scale of its own. */
typedef struct {
  const char *label;
  double ns[CHART_SERIES];
} chart_group;

void write_chart(const char *path, const char *title, const char *const series[CHART_SERIES],
                 const chart_group *groups, size_t count);

#endif
