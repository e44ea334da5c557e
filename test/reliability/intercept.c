/* A program's own definitions come before libc's, for its shared libraries too. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "intercept.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const call_names[CALL_KINDS] = {"open",     "create", "close", "read", "write",
                                            "truncate", "sync",   "stat",  "map",  "list",
                                            "rename",   "unlink", "mkdir", "rmdir"};

int (*intercept_hook)(const intercepted_call *call);

static int consult(call_kind kind, const char *path, int fd) {
  static _Thread_local bool in_hook;
  if (!intercept_hook || in_hook) return CALL_PROCEED;
  in_hook = true;
  int cause = errno;
  int verdict = intercept_hook(&(intercepted_call){kind, path, fd});
  errno = verdict > 0 ? verdict : cause;
  in_hook = false;
  return verdict;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)

#define FIND_REAL(name)                                                                            \
  static __typeof__(name) *real;                                                                   \
  if (!real) real = dlsym(RTLD_NEXT, #name)

#define INTERCEPT(type, name, parameters, arguments, kind, path, fd, failure)                      \
  type name parameters {                                                                           \
    FIND_REAL(name);                                                                               \
    int verdict = consult(kind, path, fd);                                                         \
    if (verdict == CALL_PROCEED) return real arguments;                                            \
    return verdict == CALL_SKIP ? 0 : failure;                                                     \
  }

#define ON_PATH(name, parameters, arguments, kind)                                                 \
  INTERCEPT(int, name, parameters, arguments, kind, path, -1, -1)
#define ON_FD(type, name, parameters, arguments, kind)                                             \
  INTERCEPT(type, name, parameters, arguments, kind, NULL, fd, -1)

/* Large-file builds, SQLite's among them, call a second set of names that end in 64. */
#define INTERCEPT_SIZED(bits)                                                                      \
  int open##bits(const char *path, int flags, ...) {                                               \
    FIND_REAL(open##bits);                                                                         \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;                                      \
    va_end(rest);                                                                                  \
    return consult(flags & O_CREAT ? CALL_CREATE : CALL_OPEN, path, -1) ? -1                       \
                                                                        : real(path, flags, mode); \
  }                                                                                                \
  ON_FD(ssize_t, pread##bits, (int fd, void *data, size_t size, off##bits##_t at),                 \
        (fd, data, size, at), CALL_READ)                                                           \
  ON_FD(ssize_t, pwrite##bits, (int fd, const void *data, size_t size, off##bits##_t at),          \
        (fd, data, size, at), CALL_WRITE)                                                          \
  ON_FD(int, ftruncate##bits, (int fd, off##bits##_t size), (fd, size), CALL_TRUNCATE)             \
  ON_FD(int, fstat##bits, (int fd, struct stat##bits *status), (fd, status), CALL_STAT)            \
  ON_PATH(stat##bits, (const char *path, struct stat##bits *status), (path, status), CALL_STAT)    \
  INTERCEPT(void *, mmap##bits,                                                                    \
            (void *hint, size_t size, int protection, int flags, int fd, off##bits##_t at),        \
            (hint, size, protection, flags, fd, at), CALL_MAP, NULL, fd, MAP_FAILED)

INTERCEPT_SIZED()
INTERCEPT_SIZED(64)
ON_FD(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size), CALL_WRITE)
ON_FD(int, fsync, (int fd), (fd), CALL_SYNC)
ON_FD(int, fdatasync, (int fd), (fd), CALL_SYNC)
ON_PATH(rename, (const char *path, const char *to), (path, to), CALL_RENAME)
ON_PATH(unlink, (const char *path), (path), CALL_UNLINK)
ON_PATH(mkdir, (const char *path, mode_t mode), (path, mode), CALL_MKDIR)
ON_PATH(rmdir, (const char *path), (path), CALL_RMDIR)
INTERCEPT(DIR *, opendir, (const char *path), (path), CALL_LIST, path, -1, NULL)

int close(int fd) {
  FIND_REAL(close);
  int verdict = consult(CALL_CLOSE, NULL, fd);
  int result = real(fd);
  return verdict > 0 ? -1 : result;
}

#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

static call_fault planned;
static long counted;

static int fail_as_planned(const intercepted_call *call) {
  if (planned.kinds >> call->kind & 1) {
    counted++;
    bool due = planned.persistent ? counted >= planned.nth : counted == planned.nth;
    if (planned.nth && due) return planned.error;
  }
  return call->kind == CALL_SYNC ? CALL_SKIP : CALL_PROCEED;
}

void intercept_fail(call_fault fault) {
  planned = fault;
  counted = 0;
  intercept_hook = fail_as_planned;
}

long intercept_stop_failing(void) {
  planned.kinds = 0;
  return counted;
}
