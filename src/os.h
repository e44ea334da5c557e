/* Every call that the engine makes to the file system. Results are SQLite's codes, and errno still
 * holds the cause after a failure. */
#ifndef HB_OS_H
#define HB_OS_H

#include "base.h"

#include <sys/types.h>

typedef struct {
  uint64_t size, device, inode;
  mode_t mode;
  uid_t user;
  gid_t group;
} hb_file_info;

/* These two give SQLITE_NOTFOUND unless there is a regular file at the path. Opening follows no
 * link. The database itself is never opened, since closing it would drop SQLite's locks. */
int hb_os_inspect(const char *path, hb_file_info *info);
int hb_os_open(const char *path, int *fd, hb_file_info *info);

/* When a file was made, in nanoseconds; 0 if the system does not say. */
uint64_t hb_os_birth_time(const char *path);

/* These create what no one can read who cannot read `like`. The file must be new. */
int hb_os_create(const char *path, const hb_file_info *like, int *fd);
int hb_os_make_directory(const char *path, const hb_file_info *like);

/* Gives SQLITE_CORRUPT_VTAB if the file ends too soon. */
int hb_os_read(int fd, uint64_t offset, void *data, size_t size);
int hb_os_write(int fd, const void *data, size_t size);
int hb_os_close(int fd);

/* Starts writing a file's new bytes to disk, where the system can, so that a sync waits less. */
void hb_os_start_writeback(int fd);

/* Makes a file's contents, or a directory's entries, durable. SQLITE_NOTFOUND if it is missing. */
int hb_os_sync(const char *path);

int hb_os_rename(const char *from, const char *to);

/* Best effort: what stays behind is found by a later sweep. */
void hb_os_remove(const char *path);
void hb_os_remove_joined(const char *start, const char *end); /* needs no memory */
void hb_os_remove_empty_directory(const char *path);

/* Calls `visit` with each name until it fails. A missing directory is empty. */
int hb_os_list(const char *path, int (*visit)(void *context, const char *name), void *context);

/* Maps a file for reading, or private zeroed memory for writing. */
int hb_os_map(int fd, size_t size, uint8_t **memory);
int hb_os_map_anonymous(size_t size, uint8_t **memory);
void hb_os_unmap(uint8_t *memory, size_t size);

/* Brings in part of a mapped file. Where the system allows, a file cut short or a bad sector gives
 * SQLITE_CORRUPT_VTAB here instead of a signal later. */
int hb_os_populate(const uint8_t *memory, size_t size);

/* Sets a message from the action, the path and errno, and returns `rc`. */
int hb_os_fail(char **error, int rc, const char *action, const char *path);

#endif
