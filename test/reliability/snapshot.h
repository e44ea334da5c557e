/* A copy in memory of everything under the working directory. */
#ifndef RELIABILITY_SNAPSHOT_H
#define RELIABILITY_SNAPSHOT_H

#include <stdint.h>

typedef struct snapshot snapshot;

snapshot *snapshot_take(void);
void snapshot_free(snapshot *copy);

/* A file that still exists keeps its inode, by which hbloom knows a database's own files. */
void snapshot_restore(const snapshot *copy);

/* Regular files, at any depth; 0 if the directory is missing. */
int64_t count_files_under(const char *directory);

/* Empties a directory. */
void remove_under(const char *directory);

#endif
