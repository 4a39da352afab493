#include "jobs/inspect/precompiled.h"

#include "toolchain/cache.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>

/* Flags that bring in more flags, or change the list of files read, hide what the header depends on. */
static bool hides_dependencies(const char *flag) {
    static const char *const starts[] = {
        "@", "--config", "-M", "-Wp,", "-X", "-ivfsoverlay", "-include-pch", "-fmodule", "--write-"};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (starts_with(flag, starts[i])) return true;
    return false;
}

/* The folders on the include path, whether they exist or not, as `clang -v` names them. */
static Strings search_path(Arena *arena, const char *verbose) {
    static const char absent[] = "ignoring nonexistent directory \"";
    Strings lines = split(arena, verbose, "\n"), folders = {0};
    bool in_list = false;
    FOR_EACH(line, lines) {
        if (starts_with(*line, absent))
            list_add(arena, &folders,
                     copy_bytes(arena, *line + strlen(absent), strlen(*line) - strlen(absent) - 1));
        if (in_list && **line == ' ') list_add(arena, &folders, *line + 1);
        in_list = ends_with(*line, "search starts here:") || (in_list && **line == ' ');
    }
    return folders;
}

static void watch(Arena *arena, CacheEntry *entry, const char *path) {
    if (!strings_contain(entry->files, path)) list_add(arena, &entry->files, path);
}

/* A header that appears earlier on the include path hides one that was read. A folder's own stamp would show
 * that, but a user's folder changes with every save. So this watches each name under which `header` could
 * have been included, as far down as it is missing from the folder. */
static void watch_for_shadows(Arena *arena, CacheEntry *entry, const char *folder, const char *header) {
    for (const char *name = strchr(header, '/'); name; name = strchr(name + 1, '/')) {
        if (name[1] == '.') continue;
        for (const char *end = name; *end;) {
            end += 1 + strcspn(end + 1, "/");
            const char *path = format(arena, "%s%.*s", folder, (int)(end - name), name);
            if (is_directory(path)) continue;
            watch(arena, entry, path);
            break;
        }
    }
}

/* The folders of the toolkit, the compiler and the system seldom change, so their own stamps can be watched.
 * A user's folder that is taken for one costs only a header that is made again too often. */
static bool is_library_folder(Arena *arena, const char *path) {
    static const char *const landmarks[] = {"cuda_runtime_api.h", "__clang_cuda_runtime_wrapper.h",
                                            "features.h", "cstdio", "sparse_gather.cuh"};
    for (; !equal(path, path_parent(arena, path)); path = path_parent(arena, path))
        for (size_t i = 0; i < COUNT(landmarks); i++)
            if (is_file(format(arena, "%s/%s", path, landmarks[i]))) return true;
    return false;
}

static void add_dependencies(Arena *arena, const Job *job, Strings folders, CacheEntry *entry) {
    Strings headers = {0};
    clang_add_dependencies(arena, job, &headers);
    FOR_EACH(header, headers) {
        if (!equal(*header, "/dev/null")) watch(arena, entry, *header);
    }
    FOR_EACH(folder, folders) {
        if (!is_directory(*folder)) {
            watch(arena, entry, *folder);
        } else if (is_library_folder(arena, *folder)) {
            watch(arena, entry, *folder);
            /* A newer libstdc++ is installed beside the one in use. */
            if (is_file(format(arena, "%s/cstdio", *folder)))
                watch(arena, entry, path_parent(arena, *folder));
        } else {
            FOR_EACH(header, headers) watch_for_shadows(arena, entry, *folder, format(arena, "/%s", *header));
        }
    }
}

bool precompiled_header(Arena *arena, Toolchain *toolchain, Strings command, Strings user_flags,
                        const char **path, Error *error) {
    Strings key = {0};
    bool is_usable = true;
    FOR_EACH(flag, user_flags) is_usable &= !hides_dependencies(*flag);
    FOR_EACH(word, command) list_add(arena, &key, *word);
    /* Flags and these variables may hold relative paths. */
    bool is_local = user_flags.count || getenv("CPATH") || getenv("CPLUS_INCLUDE_PATH");
    if (is_local) list_add(arena, &key, path_resolve(arena, "."));
    CacheEntry entry = cache_open(arena, toolchain, key);
    *path = is_usable ? cache_read_file(arena, &entry) : NULL;
    if (*path) return true;
    if (!clang_check(arena, toolchain, error)) return false;
    if (!is_usable || !entry.path) return true;

    Job job = {0};
    FOR_EACH(word, command) list_add(arena, &job.argv, *word);
    strings_add(arena, &job.argv, "-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-Xclang",
                "-v", "-fpch-instantiate-templates", "-o", "-", "/dev/null", NULL);
    if (!run_jobs(arena, &job, 1, 1, "precompiling the toolkit's headers", error)) return false;
    if (job.status != 0 || !job.side.size) return true; /* compiling the file itself will say why */
    Strings folders = search_path(arena, text_string(&job.errors));
    if (user_flags.count) list_add(arena, &folders, "."); /* where -include looks first */
    add_dependencies(arena, &job, folders, &entry);
    *path = cache_write_file(arena, &entry, &job.output);
    return true;
}
