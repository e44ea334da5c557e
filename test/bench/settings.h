/* What the command line chose. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include "support.h"

typedef struct {
  const char *sections, *engines, *cases, *operations; /* lists for `listed` */
  const char *table_options, *extension, *directory, *chart, *python;
  size_t cells, wide_cells, reads, rounds;
  bool share_btree, reuse;
} bench_settings;

extern bench_settings settings;

void section_main(void);
void section_growth(void);
void section_filters(void);
void section_wide(void);

#endif
