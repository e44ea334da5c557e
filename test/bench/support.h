/* The benchmark's plumbing. Any failure ends the run. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Exits without running destructors: in a forked child, RocksDB's would wait for absent threads. */
__attribute__((noreturn)) void finish(int status);
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
void *resize(void *memory, size_t count, size_t size);

/* Formatted text, which the caller frees. */
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);

/* Whether a comma-separated list holds `name`. NULL holds every name. */
bool listed(const char *list, const char *name);

/* Ends the run if the list has a name that no entry of `table` has. Each entry starts with its
 * name. */
#define CHECK_NAMES(list, table) check_names(list, table, COUNT(table), sizeof((table)[0]))
void check_names(const char *list, const void *table, size_t count, size_t entry_size);

double now_ns(void);
double median(double *samples, size_t count);

/* Resident anonymous memory, after handing back what is free if `trim`. */
double anonymous_bytes(bool trim);

FILE *create_file(const char *path);
void close_file(FILE *file);
void make_directory(const char *path);
void remove_directory(const char *path);
double directory_bytes(const char *path);
void evict_directory(const char *path);

/* Runs a program to its end, with its output going to the file `output`. */
void run_program(const char *const *argv, const char *output);

/* Forks. Returns true in the child, and false in the parent once the child has succeeded. */
bool in_child_process(void);

#endif
