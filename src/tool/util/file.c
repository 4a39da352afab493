#include "util/file.h"

#include "util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(Arena *arena, const char *path, size_t limit, Text *contents, Error *error) {
    *contents = (Text){.arena = arena};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return fail(error, "cannot read %s: %s. Check the path.", path, strerror(errno));
    struct stat status;
    size_t expected = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    ssize_t got = 0;
    if (expected <= limit) {
        contents->capacity = expected + 1;
        contents->bytes = arena_new(arena, char, contents->capacity);
        char block[65536];
        while (contents->size <= limit && (got = read(descriptor, block, sizeof block)) > 0)
            text_add_bytes(contents, block, (size_t)got);
    }
    int cause = errno;
    close(descriptor);
    if (got < 0) return fail(error, "cannot read %s: %s. Check the path.", path, strerror(cause));
    if (expected > limit || contents->size > limit)
        return fail(error, "%s is larger than %zu MiB, the limit for its kind. Split it, or check the path.",
                    path, limit / MEBIBYTE);
    return true;
}

bool write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(descriptor, (const char *)bytes + done, size - done);
        if (wrote < 0 && errno != EINTR) return false;
        if (wrote > 0) done += (size_t)wrote;
    }
    return true;
}

static bool cannot_write(const char *path, Error *error) {
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return fail(error, "cannot write %s: %s. %s", path, strerror(errno),
                full ? "Free some space, and run again." : "Choose a directory that you can write to.");
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) return cannot_write(path, error);
    bool wrote = write_all(descriptor, bytes, size) || cannot_write(path, error);
    if (close(descriptor) != 0 && wrote) return cannot_write(path, error);
    return wrote;
}

bool file_replace(Arena *arena, const char *path, const void *bytes, size_t size, Error *error) {
    const char *draft = format(arena, "%s.%ld.part", path, (long)getpid());
    if (file_write(draft, bytes, size, error) && (rename(draft, path) == 0 || cannot_write(path, error)))
        return true;
    unlink(draft);
    return false;
}

bool make_directories(Arena *arena, const char *path, Error *error) {
    if (is_directory(path)) return true;
    const char *parent = path_parent(arena, path);
    if (!equal(parent, path) && !make_directories(arena, parent, error)) return false;
    if (mkdir(path, 0777) == 0) return true;
    int cause = errno;
    if (is_directory(path)) return true;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return cannot_write(path, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

Strings find_paths(Arena *arena, const char *directory, const char *pattern) {
    Text full = {.arena = arena};
    for (const char *at = directory; *at; at++)
        text_add(&full, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    text_add(&full, "/%s", pattern);
    Strings paths = {0};
    glob_t found;
    if (glob(full.bytes, GLOB_NOSORT, NULL, &found) != 0) return paths;
    for (size_t i = 0; i < found.gl_pathc; i++)
        list_add(arena, &paths, format(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    strings_sort(&paths);
    return paths;
}

bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_parent(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return ".";
    return slash == path ? "/" : copy_bytes(arena, path, (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? format(arena, "%s", resolved) : NULL;
}

const char *cache_home(Arena *arena) {
    const char *folder = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (folder && *folder == '/') return folder;
    return home && *home ? format(arena, "%s/.cache", home) : NULL;
}

static Strings absolute_parts(Arena *arena, const char *path) {
    const char *resolved = path_resolve(arena, path), *parent = path_parent(arena, path);
    if (resolved || equal(parent, path)) return split(arena, resolved ? resolved : "", "/");
    Strings parts = absolute_parts(arena, parent);
    if (*path_name(path) && !equal(path_name(path), ".")) list_add(arena, &parts, path_name(path));
    return parts;
}

const char *path_relative(Arena *arena, const char *folder, const char *file) {
    Strings from = absolute_parts(arena, folder), to = absolute_parts(arena, path_parent(arena, file)),
            parts = {0};
    size_t shared = 0;
    while (shared < from.count && shared < to.count && equal(from.items[shared], to.items[shared])) shared++;
    for (size_t i = shared; i < from.count; i++) list_add(arena, &parts, "..");
    for (size_t i = shared; i < to.count; i++) list_add(arena, &parts, to.items[i]);
    list_add(arena, &parts, path_name(file));
    return join(arena, parts, "/");
}

bool data_path(Arena *arena, const char *name, const char **path, Error *error) {
    const char *program = path_resolve(arena, "/proc/self/exe");
    const char *folder = path_parent(arena, program ? program : ".");
    /* The build tree links its data in beside the program; an installed copy has it under the prefix. */
    *path = path_resolve(arena, format(arena, "%s/data/%s", folder, name));
    if (!*path) *path = path_resolve(arena, format(arena, "%s/%s/%s", folder, TEXPROBE_BIN_TO_DATA, name));
    return *path || fail(error, "%s/%s/%s is missing. Install texprobe again, with its share folder.", folder,
                         TEXPROBE_BIN_TO_DATA, name);
}
