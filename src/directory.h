/* The directory of segment files beside a database, and the names in it. Names are made of numbers
 * alone, so nothing stored in a database can point elsewhere. */
#ifndef HB_DIRECTORY_H
#define HB_DIRECTORY_H

#include "catalog.h"
#include "os.h"

typedef struct {
  char *database; /* NULL where there is no file to stand beside */
  char *path;
  bool writable; /* not so for a read-only or encrypted database */
} hb_directory;

/* `owner` is 0 for a file that has a mirror. Otherwise the file is the only copy, and `owner`
 * stands for the database file that made it. */
typedef struct {
  uint64_t table, segment;
  uint32_t owner;
  bool temporary;
} hb_file_name;

#define HB_FILE_NAME_SIZE 48

/* Finds the directory of an open database, or of any file. Close it even after a failure. */
int hb_directory_open(hb_directory *directory, hb_catalog *catalog);
int hb_directory_beside(hb_directory *directory, const char *database);
void hb_directory_close(hb_directory *directory);

void hb_file_name_format(hb_file_name name, char text[HB_FILE_NAME_SIZE]);
bool hb_file_name_parse(const char *text, hb_file_name *name);

/* Release it with sqlite3_free; NULL if out of memory. */
char *hb_directory_path(const hb_directory *directory, hb_file_name name);

/* Best effort, as hb_os_remove. */
void hb_directory_remove(const hb_directory *directory, hb_file_name name);

/* The `owner` of the only copies that this database file makes. */
int hb_directory_owner(const hb_directory *directory, uint32_t *owner, char **error);

int hb_directory_create(const hb_directory *directory, const char *path, int *fd, char **error);

/* Makes durable the directory's entries, and its own entry beside the database. */
int hb_directory_sync(const hb_directory *directory, char **error);

/* Makes durable the end of the rollback journal, which is what commits a transaction. */
int hb_directory_sync_journal(const hb_directory *directory);

/* A random id for a table or a segment: positive as a signed number. */
uint64_t hb_random_id(void);

#endif
