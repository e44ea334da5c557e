#include "directory.h"

#include "hash.h"

#include <errno.h>
#include <stdlib.h>

#define CREATE_ATTEMPTS 4

/* Builds with a codec answer one of these pragmas. */
static int may_be_encrypted(hb_catalog *catalog, bool *encrypted) {
  int64_t sqlcipher, other;
  HB_TRY(hb_catalog_pragma(catalog, "cipher_version", &sqlcipher));
  HB_TRY(hb_catalog_pragma(catalog, "cipher", &other));
  *encrypted = sqlcipher >= 0 || other >= 0;
  return SQLITE_OK;
}

int hb_directory_beside(hb_directory *directory, const char *database) {
  directory->database = sqlite3_mprintf("%s", database);
  directory->path = sqlite3_mprintf("%s-hbloom", database);
  return directory->database && directory->path ? SQLITE_OK : SQLITE_NOMEM;
}

int hb_directory_open(hb_directory *directory, hb_catalog *catalog) {
  *directory = (hb_directory){0};
  const char *database = sqlite3_db_filename(catalog->db, catalog->schema);
  if (!database || !*database || catalog->deserialized) return SQLITE_OK;
  hb_file_info info;
  int rc = hb_os_inspect(database, &info);
  if (rc == SQLITE_NOTFOUND) return SQLITE_OK;
  HB_TRY(hb_os_fail(catalog->error, rc, "inspect", database));
  bool encrypted;
  HB_TRY(may_be_encrypted(catalog, &encrypted));
  directory->writable = !encrypted && sqlite3_db_readonly(catalog->db, catalog->schema) == 0;
  return hb_directory_beside(directory, database);
}

void hb_directory_close(hb_directory *directory) {
  sqlite3_free(directory->database);
  sqlite3_free(directory->path);
  *directory = (hb_directory){0};
}

void hb_file_name_format(hb_file_name name, char text[HB_FILE_NAME_SIZE]) {
  sqlite3_snprintf(HB_FILE_NAME_SIZE, text, "%016llx-%016llx-%08x.%s",
                   (unsigned long long)name.table, (unsigned long long)name.segment, name.owner,
                   name.temporary ? "tmp" : "seg");
}

bool hb_file_name_parse(const char *text, hb_file_name *name) {
  if (strlen(text) != 46) return false;
  *name = (hb_file_name){strtoull(text, NULL, 16), strtoull(text + 17, NULL, 16),
                         (uint32_t)strtoul(text + 34, NULL, 16), text[43] == 't'};
  char canonical[HB_FILE_NAME_SIZE];
  hb_file_name_format(*name, canonical);
  return strcmp(text, canonical) == 0;
}

char *hb_directory_path(const hb_directory *directory, hb_file_name name) {
  char text[HB_FILE_NAME_SIZE];
  hb_file_name_format(name, text);
  return sqlite3_mprintf("%s/%s", directory->path, text);
}

void hb_directory_remove(const hb_directory *directory, hb_file_name name) {
  char text[1 + HB_FILE_NAME_SIZE] = "/";
  hb_file_name_format(name, text + 1);
  hb_os_remove_joined(directory->path, text);
}

static int inspect_database(const hb_directory *directory, hb_file_info *info, char **error) {
  return hb_os_fail(error, hb_os_inspect(directory->database, info), "inspect",
                    directory->database);
}

int hb_directory_owner(const hb_directory *directory, uint32_t *owner, char **error) {
  hb_file_info info;
  HB_TRY(inspect_database(directory, &info, error));
  /* A new file often gets the inode of the one that was just removed. */
  uint64_t birth = hb_os_birth_time(directory->database);
  *owner = (uint32_t)hb_checksum((hb_slice){(const uint8_t *)&info.inode, 8}, birth) | 1;
  return SQLITE_OK;
}

int hb_directory_create(const hb_directory *directory, const char *path, int *fd, char **error) {
  hb_file_info like;
  HB_TRY(inspect_database(directory, &like, error));
  /* A connection that has dropped a table removes the empty directory after it has unlocked. */
  for (int attempt = 1;; attempt++) {
    int made = hb_os_make_directory(directory->path, &like);
    int rc = made == SQLITE_OK ? hb_os_create(path, &like, fd) : made;
    if (rc == SQLITE_OK || errno != ENOENT || attempt == CREATE_ATTEMPTS)
      return hb_os_fail(error, rc, "create", made == SQLITE_OK ? path : directory->path);
  }
}

static int sync_parent(const hb_directory *directory, char **error) {
  const char *slash = strrchr(directory->database, '/');
  char *parent =
      sqlite3_mprintf("%.*s.", slash ? (int)(slash + 1 - directory->database) : 0, directory->path);
  int rc = parent ? hb_os_fail(error, hb_os_sync(parent), "sync", parent) : SQLITE_NOMEM;
  sqlite3_free(parent);
  return rc;
}

int hb_directory_sync(const hb_directory *directory, char **error) {
  HB_TRY(hb_os_fail(error, hb_os_sync(directory->path), "sync", directory->path));
  return sync_parent(directory, error);
}

int hb_directory_sync_journal(const hb_directory *directory) {
  char *journal = sqlite3_mprintf("%s-journal", directory->database);
  int rc = journal ? hb_os_sync(journal) : SQLITE_NOMEM;
  sqlite3_free(journal);
  char *error = NULL;
  if (rc == SQLITE_OK || rc == SQLITE_NOTFOUND) rc = sync_parent(directory, &error);
  sqlite3_free(error);
  return rc;
}

uint64_t hb_random_id(void) {
  uint64_t id;
  sqlite3_randomness(sizeof id, &id);
  return id >> 1 | 1;
}
