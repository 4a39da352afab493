#include "jobs/diff/toolkits.h"

#include "catalog/json.h"
#include "jobs/diff/device_functions.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/name_set.h"

#include <string.h>

/* A toolkit's headers, by the names under which they are included. A folder's name ends in a slash. */
typedef struct {
    Strings names;
    NameSet paths;
} HeaderTree;

/* Links may form a ring, which the limit on a name's length ends. */
static void add_folder(Arena *arena, const Toolkit *toolkit, const char *folder, const char *prefix,
                       HeaderTree *tree) {
    enum { LONGEST_NAME = 200 };
    Strings paths = find_paths(arena, folder, "*");
    FOR_EACH(path, paths) {
        bool is_folder = is_directory(*path);
        const char *name = format(arena, "%s%s%s", prefix, path_name(*path), is_folder ? "/" : "");
        if (strings_contain(toolkit->more_includes, *path) || strlen(name) > LONGEST_NAME) continue;
        if (!name_set_claim(arena, &tree->paths, name, *path)) list_add(arena, &tree->names, name);
        if (is_folder) add_folder(arena, toolkit, *path, name, tree);
    }
}

/* CUDA 13 moved CUB and Thrust to a folder that nvcc also searches, which changes no #include. */
static HeaderTree read_headers(Arena *arena, const Toolkit *toolkit) {
    HeaderTree tree = {0};
    add_folder(arena, toolkit, toolkit->include, "", &tree);
    FOR_EACH(folder, toolkit->more_includes) add_folder(arena, toolkit, *folder, "", &tree);
    strings_sort(&tree.names);
    return tree;
}

static bool is_about_textures(const char *name) {
    return !strchr(name, '/') && (strstr(name, "texture") || strstr(name, "surface"));
}

/* A folder that the other lacks stands for all that it holds. */
static void add_missing_headers(Arena *arena, ChangeKind kind, const HeaderTree *tree,
                                const HeaderTree *other, bool all, Changes *changes) {
    Change change = {.kind = kind, .subject = SUBJECT_HEADERS};
    FOR_EACH(name, tree->names) {
        const char *last = change.names.count ? change.names.items[change.names.count - 1] : "";
        bool is_covered = ends_with(last, "/") && starts_with(*name, last);
        if (!is_covered && !name_set_find(&other->paths, *name) && (all || is_about_textures(*name)))
            list_add(arena, &change.names, *name);
    }
    if (change.names.count) list_add(arena, changes, change);
}

/* Only those that device code reads by itself or for these functions: the libraries change in every release.
 */
static bool add_changed_headers(Arena *arena, const HeaderTree *old, const HeaderTree *new, Strings read,
                                Changes *changes, Error *error) {
    Change change = {.kind = CHANGE_CHANGED, .subject = SUBJECT_HEADERS};
    FOR_EACH(name, new->names) {
        const char *old_path = name_set_find(&old->paths, *name),
                   *new_path = name_set_find(&new->paths, *name);
        if (!old_path || !strings_contain(read, new_path)) continue;
        Text before, after;
        if (!file_read(arena, old_path, LIMIT_SOURCE_BYTES, &before, error) ||
            !file_read(arena, new_path, LIMIT_SOURCE_BYTES, &after, error))
            return false;
        if (!equal(before.bytes, after.bytes)) list_add(arena, &change.names, *name);
    }
    if (change.names.count) list_add(arena, changes, change);
    return true;
}

static bool is_toolkit(Arena *arena, const char *path) {
    return is_directory(path) && !is_file(format(arena, "%s/" CATALOG_FILE, path));
}

bool check_toolkits(Arena *arena, Strings paths, Error *error) {
    FOR_EACH(path, paths) {
        if (!is_toolkit(arena, *path))
            return fail(error,
                        "--all compares two toolkits, and %s is none: a catalog has only the texture calls. "
                        "Give the directory that holds bin/nvcc.",
                        *path);
    }
    return true;
}

bool compare_toolkits(Arena *arena, const char *old_path, const char *new_path, Settings settings, bool all,
                      Changes *changes, Error *error) {
    if (!is_toolkit(arena, old_path) || !is_toolkit(arena, new_path)) return true;
    DeviceLibrary libraries[2];
    HeaderTree trees[2];
    for (size_t i = 0; i < COUNT(libraries); i++) {
        settings.cuda_path = i ? new_path : old_path;
        if (!(all ? device_library_open(arena, &settings, &libraries[i], error)
                  : toolchain_find(arena, &settings, &libraries[i].toolchain, error)))
            return false;
        trees[i] = read_headers(arena, &libraries[i].toolchain.toolkit);
    }
    add_missing_headers(arena, CHANGE_REMOVED, &trees[0], &trees[1], all, changes);
    add_missing_headers(arena, CHANGE_ADDED, &trees[1], &trees[0], all, changes);
    return !all || (add_changed_headers(arena, &trees[0], &trees[1], libraries[1].declarations.files, changes,
                                        error) &&
                    compare_device_functions(arena, &libraries[0], &libraries[1], changes, error));
}
