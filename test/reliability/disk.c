#include "disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECTOR 512
#define NODE_LIMIT 160
#define NAME_LIMIT 64
#define ROOT 1

enum { NOW, SAFE, VIEWS };

/* Never changed or freed, so states share them. */
typedef struct {
  size_t size;
  uint8_t bytes[];
} contents;

typedef struct {
  int fd; /* stays open, so that no other file gets the inode */
  ino_t inode;
  bool is_directory;
  const contents *held[VIEWS];
} node;

/* Nodes are numbered from 1; 0 is none. */
typedef struct {
  int directory;
  char name[NAME_LIMIT];
  int target[VIEWS];
} entry;

struct disk_state {
  const disk_state *previous;
  node nodes[NODE_LIMIT];
  entry entries[NODE_LIMIT];
  int node_count, entry_count;
};

static const contents empty;
static disk_state disk;

static int find_node(ino_t inode) {
  for (int i = ROOT; i <= disk.node_count; i++)
    if (disk.nodes[i].inode == inode) return i;
  return 0;
}

static int node_at(int directory_fd, const char *name) {
  struct stat status;
  REQUIRE(fstatat(directory_fd, name, &status, 0) == 0);
  int found = find_node(status.st_ino);
  if (found) return found;
  int fd = openat(directory_fd, name, O_RDONLY);
  REQUIRE(fd >= 0 && disk.node_count + 1 < NODE_LIMIT);
  disk.nodes[++disk.node_count] =
      (node){fd, status.st_ino, S_ISDIR(status.st_mode), {&empty, &empty}};
  return disk.node_count;
}

static entry *entry_named(int directory, const char *name) {
  for (entry *e = disk.entries; e < disk.entries + disk.entry_count; e++)
    if (e->directory == directory && strcmp(e->name, name) == 0) return e;
  REQUIRE(disk.entry_count < NODE_LIMIT && strlen(name) < NAME_LIMIT);
  entry *e = &disk.entries[disk.entry_count++];
  e->directory = directory;
  memcpy(e->name, name, strlen(name) + 1);
  return e;
}

static void read_file(node *file) {
  size_t size = (size_t)lseek(file->fd, 0, SEEK_END);
  contents *fresh = malloc(sizeof *fresh + size);
  REQUIRE(fresh && pread(file->fd, fresh->bytes, size, 0) == (ssize_t)size);
  fresh->size = size;
  if (size == file->held[NOW]->size && memcmp(fresh->bytes, file->held[NOW]->bytes, size) == 0) {
    free(fresh);
  } else {
    file->held[NOW] = fresh;
  }
}

/* SQLite makes its shared memory afresh after a crash, so that file is left out. */
static void read_directory(int directory) {
  DIR *listing = fdopendir(openat(disk.nodes[directory].fd, ".", O_RDONLY));
  REQUIRE(listing);
  for (const struct dirent *found; (found = readdir(listing));) {
    if (found->d_name[0] == '.' || strstr(found->d_name, "-shm")) continue;
    int target = node_at(dirfd(listing), found->d_name);
    entry_named(directory, found->d_name)->target[NOW] = target;
    if (disk.nodes[target].is_directory) {
      read_directory(target);
    } else {
      read_file(&disk.nodes[target]);
    }
  }
  closedir(listing);
}

const disk_state *disk_observe(void) {
  for (int i = 0; i < disk.entry_count; i++)
    disk.entries[i].target[NOW] = 0;
  read_directory(node_at(AT_FDCWD, "."));
  disk_state *copy = malloc(sizeof *copy);
  REQUIRE(copy);
  *copy = disk;
  disk.previous = copy;
  return copy;
}

static void sync_node(int number) {
  disk.nodes[number].held[SAFE] = disk.nodes[number].held[NOW];
  for (entry *e = disk.entries; e < disk.entries + disk.entry_count; e++)
    if (e->directory == number) e->target[SAFE] = e->target[NOW];
}

void disk_start(void) {
  disk_observe();
  for (int i = ROOT; i <= disk.node_count; i++)
    sync_node(i);
}

void disk_sync(int fd) {
  struct stat status;
  REQUIRE(fstat(fd, &status) == 0 && find_node(status.st_ino));
  sync_node(find_node(status.st_ino));
}

bool disk_same_outcome(const disk_state *a, const disk_state *b, disk_outcome outcome) {
  int view = outcome == DISK_KEEPS_ALL ? NOW : SAFE;
  for (int i = 0; i < NODE_LIMIT; i++) {
    int target = a->entries[i].target[view];
    if (target != b->entries[i].target[view]) return false;
    if (a->nodes[target].held[view] != b->nodes[target].held[view]) return false;
  }
  return outcome != DISK_KEEPS_SOME;
}

typedef struct {
  const disk_state *state;
  disk_outcome outcome;
  uint64_t *random;
} restoring;

static int choose_view(const restoring *r) {
  if (r->outcome == DISK_KEEPS_SOME) return (int)random_below(r->random, VIEWS);
  return r->outcome == DISK_KEEPS_ALL ? NOW : SAFE;
}

static void restore_file(const restoring *r, const node *file, int directory_fd, const char *name) {
  size_t size = file->held[choose_view(r)]->size;
  uint8_t *bytes = calloc(size + 1, 1);
  REQUIRE(bytes);
  /* If every file were torn, no unsynced commit would ever come through whole. */
  bool torn = random_below(r->random, 2);
  int view = choose_view(r);
  for (size_t at = 0; at < size; at += SECTOR) {
    const contents *source = file->held[torn ? choose_view(r) : view];
    /* A truncation that is lost leaves the old bytes, not a hole. */
    if (at >= file->held[NOW]->size) source = file->held[SAFE];
    size_t end = at + SECTOR < size ? at + SECTOR : size;
    if (end > source->size) end = source->size;
    if (end > at) memcpy(bytes + at, source->bytes + at, end - at);
  }
  int fd = openat(directory_fd, name, O_WRONLY | O_CREAT, 0600);
  REQUIRE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size && ftruncate(fd, (off_t)size) == 0);
  close(fd);
  free(bytes);
}

static void restore_directory(const restoring *r, int directory, int fd) {
  for (const entry *e = r->state->entries; e < r->state->entries + r->state->entry_count; e++) {
    int target = e->directory == directory ? e->target[choose_view(r)] : 0;
    if (!target) continue;
    if (!r->state->nodes[target].is_directory) {
      restore_file(r, &r->state->nodes[target], fd, e->name);
      continue;
    }
    REQUIRE(mkdirat(fd, e->name, 0700) == 0);
    int inner = openat(fd, e->name, O_RDONLY);
    restore_directory(r, target, inner);
    close(inner);
  }
}

static const char *spared;

static int remove_unless_spared(const char *path, const struct stat *status, int type,
                                struct FTW *place) {
  (void)status;
  if (place->level == 0 || strcmp(path + place->base, spared) == 0) return 0;
  return type == FTW_DP ? rmdir(path) : unlink(path);
}

void disk_restore(const disk_state *state, disk_outcome outcome, uint64_t *random,
                  const char *kept) {
  spared = kept;
  REQUIRE(nftw(".", remove_unless_spared, 4, FTW_DEPTH | FTW_PHYS) == 0);
  restore_directory(&(restoring){state, outcome, random}, ROOT, AT_FDCWD);
}
