#include "clients.h"
#include "settings.h"

#include <stdlib.h>

/* The build gives the absolute path. */
#ifndef PYTHON_CLIENT
#define PYTHON_CLIENT "test/bench/client.py"
#endif

/* Creates the store's empty table, and beside it a file of the load. Returns the file's path. */
static char *prepare_tsv(engine *store, dataset *data) {
  engine_open(store);
  if (store->kind == ENGINE_HBLOOM) {
    sql_execute(store, "CREATE VIRTUAL TABLE triples USING hbloom_view(t, cells)");
  } else {
    /* The shell wants a field for every column. */
    sql_execute(store, "ALTER TABLE t DROP COLUMN ts");
  }
  engine_close(store);
  char *path = text("%s/cells.tsv", store->directory);
  FILE *file = create_file(path);
  batch work = {0};
  for (size_t first = 0; first < data->cells; first += TRANSACTION_CELLS) {
    build_load(&work, data, first, TRANSACTION_CELLS);
    for (size_t i = 0; i < work.request_count; i++) {
      for (int field = 0; field < 3; field++) {
        datum value = batch_parameter(&work, &work.requests[i], field);
        fwrite(value.data, 1, value.size, file);
        fputc(field < 2 ? '\t' : '\n', file);
      }
    }
  }
  batch_free(&work);
  close_file(file);
  return path;
}

/* One argument of a dot-command, in double quotes. */
static char *shell_quoted(const char *argument) {
  char *quoted = resize(NULL, 2 * strlen(argument) + 3, 1), *out = quoted;
  *out++ = '"';
  for (; *argument; argument++) {
    if (*argument == '"' || *argument == '\\') *out++ = '\\';
    *out++ = *argument;
  }
  memcpy(out, "\"", 2);
  return quoted;
}

double time_shell_import(engine *store, dataset *data) {
  bool hbloom = store->kind == ENGINE_HBLOOM;
  char *tsv = prepare_tsv(store, data), *quoted_tsv = shell_quoted(tsv);
  char *quoted_extension = shell_quoted(settings.extension);
  char *setup = hbloom ? text(".load %s", quoted_extension) : text("%s", store->setup);
  char *import = text(".import %s %s", quoted_tsv, hbloom ? "triples" : "t");
  double start = now_ns();
  run_program((const char *[]){"sqlite3", "-bail", "-init", "/dev/null", "-batch", store->database,
                               setup, "PRAGMA synchronous=NORMAL", ".mode tabs", import, NULL},
              "/dev/null");
  double ns = now_ns() - start;
  engine_open(store);
  scan_all(store, data);
  free(tsv), free(quoted_tsv), free(quoted_extension), free(setup), free(import);
  return ns / (double)data->cells;
}

void time_python(engine *store, dataset *data, double *load_ns, double *lookup_ns) {
  char *tsv = prepare_tsv(store, data), *output = text("%s/times", store->directory);
  bool hbloom = store->kind == ENGINE_HBLOOM;
  run_program((const char *[]){settings.python, PYTHON_CLIENT, store->database, tsv,
                               hbloom ? "--extension" : "--setup",
                               hbloom ? settings.extension : store->setup, NULL},
              output);
  FILE *times = fopen(output, "r");
  if (!times || fscanf(times, "%lf %lf", load_ns, lookup_ns) != 2) die("cannot read %s", output);
  close_file(times);
  engine_open(store);
  scan_all(store, data);
  free(tsv), free(output);
}

double time_hfile_export(engine *store, dataset *data) {
  char *export =
      sqlite3_mprintf("SELECT count(*) FROM hfile_export('t', '%q/hfiles')", store->directory);
  char *matches = sqlite3_mprintf("SELECT count(*) FROM hfile_scan('%q/hfiles') AS h CROSS JOIN t"
                                  " WHERE t.row = h.row AND t.qualifier = h.qualifier"
                                  " AND t.value = CAST(h.value AS TEXT)",
                                  store->directory);
  double start = now_ns();
  sql_number(store, export);
  double ns = now_ns() - start;
  if (sql_number(store, matches) != (double)data->cells) die("the exported cells differ");
  sqlite3_free(export);
  sqlite3_free(matches);
  return ns / (double)data->cells;
}
