/* hbloom for programs that link it statically:
 *
 *   sqlite3_auto_extension((void (*)(void))sqlite3_hbloom_init);
 *
 * Every connection opened after that call has the extension. */
#ifndef HBLOOM_H
#define HBLOOM_H

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Registers hbloom's modules and functions on `db`. Returns an SQLite result code; on failure
 * *error may hold a message, which the caller releases with sqlite3_free. */
__attribute__((visibility("default"))) int sqlite3_hbloom_init(sqlite3 *db, char **error,
                                                               const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
