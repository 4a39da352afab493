/* An entry is a checksum of the rest, a list of "stamp\0path\0" that an empty stamp ends, and the result. */
#include "toolchain/cache.h"

#include "util/file.h"
#include "util/limits.h"

#include <llvm-c/blake3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_SUFFIX ".file"

enum { HASH_BYTES = 16, HASH_DIGITS = 2 * HASH_BYTES, KEEP_SECONDS = 30 * 24 * 3600, KEEP_FILES = 16 };

static const char *hash(Arena *arena, const void *bytes, size_t size) {
    llvm_blake3_hasher hasher;
    uint8_t digest[HASH_BYTES];
    llvm_blake3_hasher_init(&hasher);
    llvm_blake3_hasher_update(&hasher, bytes, size);
    llvm_blake3_hasher_finalize(&hasher, digest, sizeof digest);
    Text digits = {.arena = arena};
    for (size_t i = 0; i < sizeof digest; i++) text_add(&digits, "%02x", digest[i]);
    return digits.bytes;
}

/* The change time moves on every write, even one that keeps the size and sets the modification time back. */
static const char *stamp(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return "absent";
    return format(arena, "%lu %ld %ld.%ld", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                  status.st_ctim.tv_nsec);
}

static void add_word(Text *text, const char *word) {
    text_add_bytes(text, word ? word : "", word ? strlen(word) + 1 : 1);
}

CacheEntry cache_open(Arena *arena, const Toolchain *toolchain, Strings words) {
    CacheEntry entry = {0};
    const char *base = cache_home(arena);
    if (!base || !toolchain->use_cache) return entry;
    clock_gettime(CLOCK_REALTIME_COARSE, &entry.opened);

    const char *setting[] = {
        stamp(arena, "/proc/self/exe"),
        stamp(arena, toolchain->clang),
        toolchain->clang,
        toolchain->toolkit.clang_root,
        path_resolve(arena, toolchain->toolkit.include),
        toolchain->probes,
        toolchain->arch,
        getenv("CPATH"),
        getenv("CPLUS_INCLUDE_PATH"),
        getenv("CCC_OVERRIDE_OPTIONS"),
    };
    Text key = {.arena = arena};
    for (size_t i = 0; i < COUNT(setting); i++) add_word(&key, setting[i]);
    FOR_EACH(word, words) add_word(&key, *word);
    entry.path = format(arena, "%s/texprobe/%s", base, hash(arena, key.bytes, key.size));
    list_add(arena, &entry.files, toolchain->toolkit.include); /* it changes when a header is added */
    return entry;
}

bool cache_read(Arena *arena, const CacheEntry *entry, Text *result) {
    Text file;
    Error unread;
    if (!entry->path || !file_read(arena, entry->path, LIMIT_IR_BYTES, &file, &unread)) return false;
    if (file.size <= HASH_DIGITS) return false;
    char *at = file.bytes + HASH_DIGITS;
    if (!starts_with(file.bytes, hash(arena, at, file.size - HASH_DIGITS))) return false;
    while (*at) {
        char *path = at + strlen(at) + 1;
        if (!equal(at, stamp(arena, path))) return false;
        at = path + strlen(path) + 1;
    }
    *result = (Text){.arena = arena, .bytes = at + 1, .size = file.size - (size_t)(at + 1 - file.bytes)};
    return true;
}

/* Whether the file may have changed after the compiler read it. Some file systems keep whole seconds only. */
static bool changed_since(const char *path, struct timespec time) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    struct timespec changed = status.st_ctim;
    if (!changed.tv_nsec) changed.tv_sec += 2;
    return changed.tv_sec > time.tv_sec || (changed.tv_sec == time.tv_sec && changed.tv_nsec >= time.tv_nsec);
}

static void remove_old_entries(Arena *arena, const char *folder, time_t now) {
    Strings paths = find_paths(arena, folder, "*");
    FOR_EACH(path, paths) {
        struct stat status;
        bool is_ours = strspn(path_name(*path), "0123456789abcdef") == HASH_DIGITS;
        if (is_ours && stat(*path, &status) == 0 && status.st_mtime < now - KEEP_SECONDS) unlink(*path);
    }
}

void cache_write(Arena *arena, const CacheEntry *entry, const Text *result) {
    if (!entry->path) return;
    Text file = {.arena = arena};
    text_add(&file, "%*s", HASH_DIGITS, "");
    FOR_EACH(path, entry->files) {
        add_word(&file, stamp(arena, *path));
        add_word(&file, *path);
        if (changed_since(*path, entry->opened)) return;
    }
    add_word(&file, "");
    text_add_bytes(&file, result->bytes, result->size);
    memcpy(file.bytes, hash(arena, file.bytes + HASH_DIGITS, file.size - HASH_DIGITS), HASH_DIGITS);

    Error unwritten;
    const char *folder = path_parent(arena, entry->path);
    if (make_directories(arena, folder, &unwritten))
        file_replace(arena, entry->path, file.bytes, file.size, &unwritten);
    remove_old_entries(arena, folder, entry->opened.tv_sec);
}

/* A large file is not checksummed, since reading it would cost what the cache saves. Its entry records its
 * stamp instead, which any write to it changes. */
const char *cache_read_file(Arena *arena, const CacheEntry *entry) {
    Text recorded;
    if (!cache_read(arena, entry, &recorded)) return NULL;
    const char *path = format(arena, "%s" FILE_SUFFIX, entry->path);
    return equal(recorded.bytes, stamp(arena, path)) && is_file(path) ? path : NULL;
}

static void make_room_for_file(Arena *arena, const char *folder) {
    Strings paths = find_paths(arena, folder, "*" FILE_SUFFIX), by_age = {0};
    FOR_EACH(path, paths) {
        struct stat status;
        if (stat(*path, &status) == 0)
            list_add(arena, &by_age,
                     format(arena, "%020ld%09ld %s", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, *path));
    }
    strings_sort(&by_age);
    for (size_t i = 0; i + KEEP_FILES <= by_age.count; i++) unlink(strchr(by_age.items[i], ' ') + 1);
}

const char *cache_write_file(Arena *arena, const CacheEntry *entry, const Text *result) {
    if (!entry->path) return NULL;
    const char *folder = path_parent(arena, entry->path),
               *path = format(arena, "%s" FILE_SUFFIX, entry->path);
    Error unwritten;
    make_room_for_file(arena, folder);
    if (!make_directories(arena, folder, &unwritten) ||
        !file_replace(arena, path, result->bytes, result->size, &unwritten))
        return NULL;
    Text recorded = {.arena = arena};
    text_add(&recorded, "%s", stamp(arena, path));
    cache_write(arena, entry, &recorded);
    return path;
}
