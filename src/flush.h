/* Writes the memstore out as segments. */
#ifndef HB_FLUSH_H
#define HB_FLUSH_H

#include "run_writer.h"

/* Adds a run of one segment to a family, if the memstore has anything for it. */
int hb_flush_family(const hb_job *job, hb_memstore *memstore, size_t index);

#endif
