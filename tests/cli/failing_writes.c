// Preloaded, it makes the calls that write in the folder $FAIL_IN fail with the error $FAIL_WITH, from call number
// $FAIL_FROM on, or only that one with $FAIL_ONCE. Each call is listed in the file $FAIL_LOG.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

static atomic_long calls;

static int fails_at(const char* call, const char* path) {
    const char* folder = getenv("FAIL_IN");
    if (strncmp(path, folder, strlen(folder)) != 0) return 0;
    const int log = REAL(open)(getenv("FAIL_LOG"), O_WRONLY | O_CREAT | O_APPEND, 0666);
    dprintf(log, "%s %s\n", call, path + strlen(folder));
    REAL(close)(log);
    const long number = calls++, first = atol(getenv("FAIL_FROM"));
    if (number < first || (number > first && getenv("FAIL_ONCE") != NULL)) return 0;
    const int cause = atoi(getenv("FAIL_WITH"));
    if (cause == EFBIG) raise(SIGXFSZ);  // as the kernel does
    errno = cause;
    return 1;
}

static int fails(const char* call, int file) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fails_at(call, path);
}

/// The last write that succeeds is cut short, as on a disk that fills up.
static size_t allowed(size_t size) { return calls == atol(getenv("FAIL_FROM")) && size >= 64 ? size / 16 * 8 : size; }

static int create(const char* path, int flags, va_list rest) {
    const int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    return flags & O_CREAT && fails_at("open", path) ? -1 : REAL(open)(path, flags, mode);
}

#define OPEN(name)                                  \
    int name(const char* path, int flags, ...) {    \
        va_list rest;                               \
        va_start(rest, flags);                      \
        const int file = create(path, flags, rest); \
        va_end(rest);                               \
        return file;                                \
    }
OPEN(open)
OPEN(open64)

ssize_t write(int file, const void* data, size_t size) {
    return fails("write", file) ? -1 : REAL(write)(file, data, size);
}

ssize_t pwrite(int file, const void* data, size_t size, off_t at) {
    return fails("write", file) ? -1 : REAL(pwrite)(file, data, allowed(size), at);
}

ssize_t pwrite64(int file, const void* data, size_t size, off64_t at) { return pwrite(file, data, size, at); }

ssize_t copy_file_range(int from, off64_t* start, int file, off64_t* at, size_t size, unsigned flags) {
    return fails("copy", file) ? -1 : REAL(copy_file_range)(from, start, file, at, allowed(size), flags);
}

int ftruncate(int file, off_t size) { return fails("resize", file) ? -1 : REAL(ftruncate)(file, size); }

int ftruncate64(int file, off64_t size) { return ftruncate(file, size); }

int fallocate(int file, int mode, off_t at, off_t size) {
    return fails("reserve", file) ? -1 : REAL(fallocate)(file, mode, at, size);
}

int fsync(int file) { return fails("sync", file) ? -1 : REAL(fsync)(file); }

int fdatasync(int file) { return fails("sync", file) ? -1 : REAL(fdatasync)(file); }

int rename(const char* from, const char* to) { return fails_at("rename", to) ? -1 : REAL(rename)(from, to); }

int close(int file) {
    const int has_failed = (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY && fails("close", file);
    const int cause = errno, outcome = REAL(close)(file);
    if (has_failed) errno = cause;
    return has_failed ? -1 : outcome;
}
