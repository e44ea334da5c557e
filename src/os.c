#include "os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_SAFE_FD 3

static int write_failure(int otherwise) {
  return errno == ENOSPC || errno == EDQUOT ? SQLITE_FULL : otherwise;
}

static int open_failure(void) {
  if (errno == ENOMEM) return SQLITE_NOMEM;
  return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? SQLITE_NOTFOUND : SQLITE_CANTOPEN;
}

static void close_keeping_errno(int fd) {
  int cause = errno;
  close(fd);
  errno = cause;
}

/* Avoids the standard streams' numbers, or the host's output could land in a segment. */
static int open_descriptor(const char *path, int flags, mode_t mode) {
  int fd;
  do {
    fd = open(path, flags | O_CLOEXEC, mode);
  } while (fd < 0 && errno == EINTR);
  if (fd < 0 || fd >= FIRST_SAFE_FD) return fd;
  int moved = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_SAFE_FD);
  close_keeping_errno(fd);
  return moved;
}

static int describe(const struct stat *status, hb_file_info *info) {
  *info = (hb_file_info){(uint64_t)status->st_size, (uint64_t)status->st_dev, status->st_ino,
                         status->st_mode,           status->st_uid,           status->st_gid};
  return S_ISREG(status->st_mode) ? SQLITE_OK : SQLITE_NOTFOUND;
}

int hb_os_inspect(const char *path, hb_file_info *info) {
  struct stat status;
  return stat(path, &status) ? open_failure() : describe(&status, info);
}

uint64_t hb_os_birth_time(const char *path) {
#ifdef STATX_BTIME
  struct statx status;
  if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) == 0 && status.stx_mask & STATX_BTIME)
    return (uint64_t)status.stx_btime.tv_sec * 1000000000 + status.stx_btime.tv_nsec;
#else
  (void)path;
#endif
  return 0;
}

int hb_os_open(const char *path, int *fd, hb_file_info *info) {
  *fd = open_descriptor(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
  if (*fd < 0) return open_failure();
  struct stat status;
  int rc = fstat(*fd, &status) ? SQLITE_IOERR_FSTAT : describe(&status, info);
  if (rc != SQLITE_OK) {
    close_keeping_errno(*fd);
    *fd = -1;
  }
  return rc;
}

/* Widens a private file to the owner and mode of `like`. File systems without owners or modes
 * refuse, and then it stays as it is. */
static void share_like(int fd, const hb_file_info *like, mode_t mode) {
  if (fchown(fd, geteuid() == 0 ? like->user : (uid_t)-1, like->group)) mode &= ~(mode_t)S_IRWXG;
  (void)fchmod(fd, mode);
}

int hb_os_create(const char *path, const hb_file_info *like, int *fd) {
  *fd = open_descriptor(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (*fd < 0) return write_failure(SQLITE_CANTOPEN);
  share_like(*fd, like, (like->mode & 0666) | 0600);
  return SQLITE_OK;
}

int hb_os_make_directory(const char *path, const hb_file_info *like) {
  if (mkdir(path, 0700)) return errno == EEXIST ? SQLITE_OK : write_failure(SQLITE_CANTOPEN);
  int fd = open_descriptor(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0);
  if (fd < 0) return SQLITE_CANTOPEN;
  share_like(fd, like, (like->mode & 0666) | (like->mode & 0444) >> 2 | 0700);
  close(fd);
  return SQLITE_OK;
}

int hb_os_read(int fd, uint64_t offset, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
    if (count == 0) return SQLITE_CORRUPT_VTAB;
    if (count < 0 && errno != EINTR) return SQLITE_IOERR_READ;
    if (count > 0) done += (size_t)count;
  }
  return SQLITE_OK;
}

int hb_os_write(int fd, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = write(fd, (const char *)data + done, size - done);
    if (count == 0) errno = ENOSPC;
    if (count <= 0 && errno != EINTR) return write_failure(SQLITE_IOERR_WRITE);
    if (count > 0) done += (size_t)count;
  }
  return SQLITE_OK;
}

void hb_os_start_writeback(int fd) {
#ifdef SYNC_FILE_RANGE_WRITE
  (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
  (void)fd;
#endif
}

int hb_os_close(int fd) {
  return close(fd) && errno != EINTR ? write_failure(SQLITE_IOERR_CLOSE) : SQLITE_OK;
}

int hb_os_sync(const char *path) {
  int fd = open_descriptor(path, O_RDONLY | O_NONBLOCK, 0);
  if (fd < 0) return open_failure();
  /* EINVAL: the file system has no way to sync a directory. */
  int rc = fsync(fd) && errno != EINVAL ? write_failure(SQLITE_IOERR_FSYNC) : SQLITE_OK;
  close_keeping_errno(fd);
  return rc;
}

int hb_os_rename(const char *from, const char *to) {
  return rename(from, to) ? write_failure(SQLITE_IOERR) : SQLITE_OK;
}

void hb_os_remove(const char *path) {
  (void)unlink(path);
}

void hb_os_remove_joined(const char *start, const char *end) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s%s", start, end) < PATH_MAX) hb_os_remove(path);
}

void hb_os_remove_empty_directory(const char *path) {
  (void)rmdir(path);
}

int hb_os_list(const char *path, int (*visit)(void *context, const char *name), void *context) {
  DIR *directory = opendir(path);
  if (!directory) return open_failure() == SQLITE_NOTFOUND ? SQLITE_OK : open_failure();
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK) {
    errno = 0;
    const struct dirent *entry = readdir(directory);
    if (!entry) {
      if (errno) rc = SQLITE_IOERR_READ;
      break;
    }
    rc = visit(context, entry->d_name);
  }
  int cause = errno;
  closedir(directory);
  errno = cause;
  return rc;
}

static int map(int fd, size_t size, int protection, int flags, uint8_t **memory) {
  void *address = mmap(NULL, size, protection, flags, fd, 0);
  *memory = address == MAP_FAILED ? NULL : address;
  if (*memory) return SQLITE_OK;
  return errno == ENOMEM ? SQLITE_NOMEM : SQLITE_IOERR_MMAP;
}

int hb_os_map(int fd, size_t size, uint8_t **memory) {
  return map(fd, size, PROT_READ, MAP_SHARED, memory);
}

int hb_os_map_anonymous(size_t size, uint8_t **memory) {
  return map(-1, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, memory);
}

void hb_os_unmap(uint8_t *memory, size_t size) {
  if (memory) (void)munmap(memory, size);
}

int hb_os_populate(const uint8_t *memory, size_t size) {
#ifdef MADV_POPULATE_READ
  size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
  if (madvise((void *)(memory - lead), lead + size, MADV_POPULATE_READ) && errno == EFAULT)
    return SQLITE_CORRUPT_VTAB;
#else
  (void)memory, (void)size;
#endif
  return SQLITE_OK;
}

int hb_os_fail(char **error, int rc, const char *action, const char *path) {
  if (rc == SQLITE_OK || rc == SQLITE_NOMEM) return rc;
  return hb_fail(error, rc == SQLITE_NOTFOUND ? SQLITE_CANTOPEN : rc, "cannot %s %s: %s", action,
                 path, strerror(errno));
}
