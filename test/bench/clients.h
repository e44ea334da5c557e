/* Work done by other programs, and file export. Each checks the data that results, and gives
 * nanoseconds per cell. */
#ifndef BENCH_CLIENTS_H
#define BENCH_CLIENTS_H

#include "measure.h"

/* These two fill a store that is placed and empty, and leave it open. */
double time_shell_import(engine *store, dataset *data);
void time_python(engine *store, dataset *data, double *load_ns, double *lookup_ns);

double time_hfile_export(engine *store, dataset *data);

#endif
