/* Every call that the engine makes to the host database: a table's three shadow tables, the clock
 * and interrupts. */
#ifndef HB_CATALOG_H
#define HB_CATALOG_H

#include "base.h"

typedef enum {
  HB_READ_MANIFEST,  /* -> id, data */
  HB_WRITE_MANIFEST, /* id, data */
  HB_READ_LOG,       /* first position -> position, data */
  HB_WRITE_LOG,      /* position, data */
  HB_CLEAR_LOG,
  HB_READ_MIRROR,   /* segment, part -> part, data */
  HB_WRITE_MIRROR,  /* segment, part, data */
  HB_DELETE_MIRROR, /* segment */
  HB_MIRROR_BYTES,  /* -> bytes */
  HB_DO_NOTHING,
  HB_STATEMENT_COUNT
} hb_statement;

typedef struct {
  sqlite3 *db;
  sqlite3_vfs *vfs;
  char *schema, *name;
  const char *control_name; /* the schema's for file controls, which are quicker with NULL */
  bool deserialized;        /* when last asked */
  bool utf8;                /* otherwise SQLite holds and orders text differently than we do */
  char **error;
  /* Set while our SQL runs. A crafted shadow table could be a view that leads back to us. */
  bool running;
  sqlite3_stmt *statements[HB_STATEMENT_COUNT];
} hb_catalog;

/* Takes a result row's integer and blob, which last until it returns. */
typedef int (*hb_row_visitor)(void *context, int64_t number, hb_slice data);

/* A statement's parameters: as many of the numbers as it takes, then the data if it is given. */
typedef struct {
  int64_t numbers[2];
  hb_slice data;
} hb_parameters;

/* Whether the database stores its text as UTF-8. */
int hb_detect_utf8(sqlite3 *db, bool *utf8);

/* Close the catalog even after a failure. Messages go to *error. */
int hb_catalog_open(hb_catalog *catalog, sqlite3 *db, const char *schema, const char *name,
                    char **error);
void hb_catalog_close(hb_catalog *catalog);

void hb_catalog_forget_statements(hb_catalog *catalog);

/* Follows the table to a name that its shadow tables already have. */
int hb_catalog_set_name(hb_catalog *catalog, const char *name);

bool hb_catalog_is_shadow_suffix(const char *suffix);
int hb_catalog_create_tables(hb_catalog *catalog);
int hb_catalog_rename_tables(hb_catalog *catalog, const char *name);
int hb_catalog_drop_tables(hb_catalog *catalog);

int hb_catalog_run(hb_catalog *catalog, hb_statement which, hb_parameters parameters,
                   hb_row_visitor visit, void *context);

/* The id in a table's manifest; 0 if it has none. */
int hb_catalog_table_id(hb_catalog *catalog, const char *name, uint64_t *id);

/* Calls `visit` for each table in the schema that has a manifest. */
int hb_catalog_list_tables(hb_catalog *catalog,
                           int (*visit)(void *context, const char *name, uint64_t id),
                           void *context);

/* How many virtual tables have a log and a mirror, whatever has become of their manifests. */
int hb_catalog_count_tables(hb_catalog *catalog, int64_t *count);

/* The first column of a pragma's first row, as a number; -1 if it gives no row. */
int hb_catalog_pragma(hb_catalog *catalog, const char *pragma, int64_t *value);

/* Changes whenever the database file does. */
unsigned hb_catalog_data_version(const hb_catalog *catalog);

/* Whether the database is an image in memory. sqlite3_deserialize can put one in the place of any
 * database without disconnecting its tables, and data versions then begin again. */
bool hb_catalog_is_deserialized(hb_catalog *catalog);

/* Milliseconds since 1970, by the clock of the database's VFS. */
int hb_catalog_now(const hb_catalog *catalog, int64_t *now);

/* SQLITE_INTERRUPT if the host has asked for it. */
int hb_catalog_check_interrupt(hb_catalog *catalog);

#endif
