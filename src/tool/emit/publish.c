#include "emit/publish.h"

#include "catalog/json.h"
#include "util/file.h"
#include "util/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define MANIFEST ".texprobe-files"
#define STAGING ".texprobe-staging"
#define DRAFT_BESIDE ".texprobe-draft-" /* before the name of a file on another file system */

static const char *under(Arena *arena, const char *directory, const char *path) {
    return format(arena, "%s/%s", directory, path);
}

static bool is_same(const Text *a, const Text *b) {
    return a->size == b->size && memcmp(text_string(a), text_string(b), a->size) == 0;
}

/* Git may check text out with CRLF. */
static bool differs_in_line_ends(Arena *arena, const Text *old, const Text *new) {
    return equal(replace_all(arena, old->bytes, "\r\n", "\n"), text_string(new));
}

static Strings read_manifest(Arena *arena, const char *directory) {
    Text text;
    Error absent;
    Strings paths = {0};
    if (!file_read(arena, under(arena, directory, MANIFEST), LIMIT_SOURCE_BYTES, &text, &absent))
        return paths;
    Strings lines = split(arena, skip_bom(text.bytes), "\r\n");
    FOR_EACH(line, lines) {
        if (**line != '#' && **line != '/' && !strstr(*line, "..")) list_add(arena, &paths, *line);
    }
    return paths;
}

static Text manifest_text(Arena *arena, Strings paths) {
    Text text = {.arena = arena};
    strings_sort(&paths);
    text_add(&text,
             "# The files that `texprobe generate` wrote here. It replaces and deletes no others.\n%s\n",
             join(arena, paths, "\n"));
    return text;
}

/* What follows the provenance, in a catalog as catalog_write spells it. */
static const char *after_provenance(const Text *catalog) {
    return strstr(text_string(catalog), "\n\"unlowered\"");
}

/* From the key that says where the probe files are, if it has one. */
static const char *from_probe_files(const Text *catalog) {
    const char *key = strstr(text_string(catalog), "\"probe_files\"");
    return key && key < after_provenance(catalog) ? key : after_provenance(catalog);
}

/* A probe file that has moved does not make the output stale, but a run that writes notes its new place. */
static bool is_same_catalog(Arena *arena, const Text *old, const Text *new, bool is_writing) {
    Catalog catalog;
    Error unreadable;
    if (!catalog_parse(arena, CATALOG_FILE, old->bytes, old->size, &catalog, &unreadable)) return false;
    Text rewritten = catalog_write(arena, &catalog);
    const char *(*part)(const Text *) = is_writing ? from_probe_files : after_provenance;
    return equal(part(&rewritten), part(new)) &&
           equal(catalog_stated_roles(arena, old), catalog_stated_roles(arena, new));
}

/* `foreign` is set to the first changed file that texprobe may not have written. It is NULL if
 * nothing is to be written. */
static bool compare(Outputs *outputs, const char *directory, Staleness *staleness, const char **foreign,
                    Error *error) {
    Arena *arena = outputs->arena;
    Strings listed = read_manifest(arena, directory), current = {0};
    *staleness = (Staleness){0};
    FOR_EACH(file, outputs->files) {
        list_add(arena, &current, file->path);
        const char *path = under(arena, directory, file->path);
        if (access(path, F_OK) != 0) {
            list_add(arena, &staleness->missing, file->path);
            continue;
        }
        Text old;
        if (!file_read(arena, path, LIMIT_CATALOG_BYTES, &old, error)) return false;
        bool is_catalog = equal(file->path, CATALOG_FILE);
        if (is_same(&old, file->text) || differs_in_line_ends(arena, &old, file->text) ||
            (is_catalog && is_same_catalog(arena, &old, file->text, foreign != NULL)))
            continue;
        list_add(arena, &staleness->changed, file->path);

        long long version = is_catalog ? catalog_format(old.bytes, old.size) : 0;
        Catalog newer;
        if (version > CATALOG_FORMAT) return catalog_parse(arena, path, old.bytes, old.size, &newer, error);
        bool is_marked = is_catalog ? version && strstr(old.bytes, "\"wrappers\"")
                                    : strstr(copy_bytes(arena, old.bytes, strcspn(old.bytes, "\n")),
                                             OUTPUT_BANNER) != NULL;
        if (!is_marked && !strings_contain(listed, file->path) && foreign && !*foreign) *foreign = path;
    }
    FOR_EACH(path, listed) {
        if (!strings_contain(current, *path) && outputs_cover(outputs, *path) &&
            is_file(under(arena, directory, *path)))
            list_add(arena, &staleness->obsolete, *path);
    }
    return true;
}

/* Returns the descriptor to close, or -1. A file system without locks is written without one. */
static int lock(const char *directory, int kind) {
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) flock(descriptor, kind);
    return descriptor;
}

bool publish_check(Outputs *outputs, const char *directory, Staleness *staleness, Error *error) {
    int descriptor = lock(directory, LOCK_SH);
    bool ok = compare(outputs, directory, staleness, NULL, error);
    if (descriptor >= 0) close(descriptor);
    return ok;
}

typedef struct {
    const char *draft, *target;
} Move;

typedef struct {
    Arena *arena;
    const char *directory;
    LIST(Move) moves;
} Stage;

/* A rename cannot leave its mount, and two mounts of one file system have one device number. So it is tried.
 */
static bool can_rename(Arena *arena, const char *staging, const char *folder) {
    const char *from = under(arena, staging, "absent"), *to = under(arena, folder, DRAFT_BESIDE);
    return rename(from, to) == 0 || errno != EXDEV;
}

static bool stage_file(Stage *stage, const char *path, const Text *text, Error *error) {
    Arena *arena = stage->arena;
    const char *staging = under(arena, stage->directory, STAGING);
    Move move = {format(arena, "%s/%zu", staging, stage->moves.count), under(arena, stage->directory, path)};
    const char *folder = path_parent(arena, move.target);
    if (!make_directories(arena, folder, error)) return false;
    if (access(folder, W_OK) != 0)
        return fail(error, "cannot write to %s: %s. Choose a directory that you can write to.", folder,
                    strerror(errno));
    if (!make_directories(arena, staging, error)) return false;
    if (!can_rename(arena, staging, folder))
        move.draft = format(arena, "%s/" DRAFT_BESIDE "%s", folder, path_name(path));
    list_add(arena, &stage->moves, move);
    return file_write(move.draft, text->bytes, text->size, error);
}

static void remove_with_empty_folders(Arena *arena, const char *directory, const char *path) {
    unlink(under(arena, directory, path));
    do path = path_parent(arena, path);
    while (!equal(path, ".") && rmdir(under(arena, directory, path)) == 0);
}

/* This run's files, and those that earlier runs wrote for outputs which this one leaves out. */
static Strings paths_afterwards(const Outputs *outputs, Strings earlier) {
    Strings paths = {0};
    FOR_EACH(file, outputs->files) list_add(outputs->arena, &paths, file->path);
    FOR_EACH(path, earlier) {
        if (!outputs_cover(outputs, *path) && !strings_contain(paths, *path))
            list_add(outputs->arena, &paths, *path);
    }
    return paths;
}

static bool update(Outputs *outputs, Stage *stage, Staleness *staleness, Error *error) {
    Arena *arena = outputs->arena;
    const char *directory = stage->directory;
    const char *foreign = NULL;
    if (!compare(outputs, directory, staleness, &foreign, error)) return false;
    if (foreign)
        return fail(error,
                    "%s was not written by texprobe, and is in the way. Move it, or pass another --out.",
                    foreign);

    /* Until the obsolete files are gone, the list names them too, so that a later run can finish the job. */
    Strings earlier = read_manifest(arena, directory), paths = paths_afterwards(outputs, earlier);
    Text final = manifest_text(arena, paths), listed = manifest_text(arena, earlier);
    FOR_EACH(path, staleness->obsolete) list_add(arena, &paths, *path);
    Text interim = manifest_text(arena, paths);

    if (!is_same(&listed, &interim) && !stage_file(stage, MANIFEST, &interim, error)) return false;
    FOR_EACH(file, outputs->files) {
        bool is_stale = strings_contain(staleness->changed, file->path) ||
                        strings_contain(staleness->missing, file->path);
        if (is_stale && !stage_file(stage, file->path, file->text, error)) return false;
    }
    FOR_EACH(move, stage->moves) {
        if (rename(move->draft, move->target) != 0)
            return fail(error, "cannot replace %s: %s. Mend that, and run again.", move->target,
                        strerror(errno));
    }
    FOR_EACH(path, staleness->obsolete) remove_with_empty_folders(arena, directory, *path);
    return !staleness->obsolete.count ||
           file_replace(arena, under(arena, directory, MANIFEST), final.bytes, final.size, error);
}

bool publish(Outputs *outputs, const char *directory, Staleness *staleness, Error *error) {
    if (!make_directories(outputs->arena, directory, error)) return false;
    int descriptor = lock(directory, LOCK_EX);
    Stage stage = {.arena = outputs->arena, .directory = directory};
    bool ok = update(outputs, &stage, staleness, error);
    FOR_EACH(move, stage.moves) unlink(move->draft);
    remove_tree(under(outputs->arena, directory, STAGING));
    if (descriptor >= 0) close(descriptor);
    return ok;
}
