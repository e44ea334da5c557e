#include "report.h"

#include <math.h>
#include <stdarg.h>

void print_heading(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printf("\n### ");
  vprintf(format, arguments);
  printf("\n\n");
  va_end(arguments);
}

enum { LABEL_WIDTH = 44, FIGURE_WIDTH = 9 };

void print_columns(const char *const *names, size_t count, size_t labels) {
  for (size_t i = 0; i < count; i++)
    printf("| %*s ", i < labels ? -LABEL_WIDTH / (int)labels : FIGURE_WIDTH, names[i]);
  printf("|\n");
  for (size_t i = 0; i < count; i++)
    printf(i < labels ? "|---" : "|--:");
  printf("|\n");
}

void print_row(const char *label, const double *figures, size_t count) {
  printf("| %-*s ", LABEL_WIDTH, label);
  for (size_t i = 0; i < count; i++) {
    if (isnan(figures[i])) {
      printf("| %*s ", FIGURE_WIDTH, "");
    } else {
      printf("| %*.*f ", FIGURE_WIDTH, (figures[i] < 10) + (figures[i] < 100), figures[i]);
    }
  }
  printf("|\n");
}

enum { PANEL_WIDTH = 400, PANEL_HEIGHT = 124, TOP = 44, BAR_LEFT = 130, LONGEST_BAR = 200 };

static void draw_group(FILE *svg, const chart_group *group, const char *const *series) {
  static const char *const colours[CHART_SERIES] = {"#0b6e99", "#9aa5b1", "#d9a441", "#d5dae0"};
  double longest = 0;
  for (int i = 0; i < CHART_SERIES; i++)
    longest = fmax(longest, group->ns[i]);
  fprintf(svg, "<text x='16' y='14' font-weight='bold'>");
  for (const char *letter = group->label; *letter; letter++) {
    if (*letter != '`') fputc(*letter, svg);
  }
  fprintf(svg, "</text>\n");
  for (int i = 0; i < CHART_SERIES; i++) {
    if (isnan(group->ns[i])) continue;
    int y = 24 + 21 * i;
    double width = LONGEST_BAR * group->ns[i] / longest;
    fprintf(svg, "<text x='%d' y='%d' text-anchor='end'>%s</text>", BAR_LEFT - 8, y + 13,
            series[i]);
    fprintf(svg, "<rect x='%d' y='%d' width='%.1f' height='17' fill='%s'/>", BAR_LEFT, y, width,
            colours[i]);
    fprintf(svg, "<text x='%.1f' y='%d'>%.0f</text>\n", BAR_LEFT + width + 6, y + 13, group->ns[i]);
  }
}

void write_chart(const char *path, const char *title, const char *const series[CHART_SERIES],
                 const chart_group *groups, size_t count) {
  FILE *svg = create_file(path);
  fprintf(svg,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' font-size='13'"
          " font-family='sans-serif' fill='#1f2933'>\n"
          "<rect width='100%%' height='100%%' fill='white'/>\n"
          "<text x='16' y='26' font-size='15'>%s</text>\n",
          2 * PANEL_WIDTH, TOP + (count + 1) / 2 * PANEL_HEIGHT, title);
  for (size_t i = 0; i < count; i++) {
    fprintf(svg, "<g transform='translate(%zu %zu)'>\n", i % 2 * PANEL_WIDTH,
            TOP + i / 2 * PANEL_HEIGHT);
    draw_group(svg, &groups[i], series);
    fprintf(svg, "</g>\n");
  }
  fprintf(svg, "</svg>\n");
  close_file(svg);
}
