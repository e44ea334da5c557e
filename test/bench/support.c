#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <malloc.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void finish(int status) {
  fflush(stdout);
  _exit(status);
}

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("bench: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  finish(1);
}

void *resize(void *memory, size_t count, size_t size) {
  void *resized = reallocarray(memory, MAX(count, 1), size);
  if (!resized) die("out of memory");
  return resized;
}

char *text(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *result;
  if (vasprintf(&result, format, arguments) < 0) die("out of memory");
  va_end(arguments);
  return result;
}

bool listed(const char *list, const char *name) {
  if (!list) return true;
  while (*list) {
    size_t length = strcspn(list, ",");
    if (length == strlen(name) && memcmp(list, name, length) == 0) return true;
    list += length + (list[length] == ',');
  }
  return false;
}

void check_names(const char *list, const void *table, size_t count, size_t entry_size) {
  if (!list) return;
  char *copy = text("%s", list);
  for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
    bool known = false;
    for (size_t i = 0; i < count; i++)
      known |= strcmp(name, *(const char *const *)((const char *)table + i * entry_size)) == 0;
    if (!known) die("'%s' is not a choice in this build; try --help", name);
  }
  free(copy);
}

double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int compare_samples(const void *a, const void *b) {
  double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

double median(double *samples, size_t count) {
  qsort(samples, count, sizeof *samples, compare_samples);
  return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

double anonymous_bytes(bool trim) {
  if (trim) malloc_trim(0);
  FILE *file = fopen("/proc/self/statm", "r");
  double resident, file_backed;
  if (!file || fscanf(file, "%*f %lf %lf", &resident, &file_backed) != 2) {
    die("cannot read /proc/self/statm");
  }
  close_file(file);
  return (resident - file_backed) * (double)sysconf(_SC_PAGESIZE);
}

FILE *create_file(const char *path) {
  FILE *file = fopen(path, "w");
  if (!file) die("cannot create %s: %s", path, strerror(errno));
  return file;
}

void close_file(FILE *file) {
  if (ferror(file) || fclose(file) != 0) die("file error: %s", strerror(errno));
}

void make_directory(const char *path) {
  if (mkdir(path, 0777) != 0 && errno != EEXIST) die("cannot create %s: %s", path, strerror(errno));
}

typedef int visitor(const char *path, const struct stat *status, int type, struct FTW *place);

static void walk(const char *path, visitor *visit) {
  if (nftw(path, visit, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT) {
    die("%s: %s", path, strerror(errno));
  }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

void remove_directory(const char *path) {
  walk(path, remove_entry);
}

static double bytes_seen;

static int add_size(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)path, (void)place;
  if (type == FTW_F) bytes_seen += (double)status->st_size;
  return 0;
}

double directory_bytes(const char *path) {
  bytes_seen = 0;
  walk(path, add_size);
  return bytes_seen;
}

static int evict_file(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)place;
  if (type != FTW_F) return 0;
  int file = open(path, O_RDONLY);
  if (file < 0 || fsync(file) != 0 || posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0) {
    die("cannot drop %s from the page cache", path);
  }
  return close(file);
}

void evict_directory(const char *path) {
  walk(path, evict_file);
}

void run_program(const char *const *argv, const char *output) {
  posix_spawn_file_actions_t actions;
  pid_t child;
  int status;
  if (posix_spawn_file_actions_init(&actions) != 0 ||
      posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
                                       O_WRONLY | O_CREAT | O_TRUNC, 0666) != 0 ||
      posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) != 0 ||
      waitpid(child, &status, 0) < 0 || status != 0) {
    die("%s failed", argv[0]);
  }
  posix_spawn_file_actions_destroy(&actions);
}

bool in_child_process(void) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) return true;
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) die("a case failed");
  return false;
}
