#include "jobs/doctor/tree.h"

#include "jobs/doctor/libraries.h"
#include "jobs/doctor/readers.h"
#include "toolchain/process.h"
#include "util/file.h"
#include "util/limits.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef enum { KIND_SOURCE, KIND_BUILD_FILE, KIND_OBJECT, KIND_OTHER } Kind;

static Kind kind_of(const char *name) {
    static const char *const patterns[] = {
        [KIND_SOURCE] = "*.@(cu|cuh|c|cc|cpp|cxx|c++|h|hh|hpp|hxx|h++|inl|ipp|tpp|tcc|txx|cu.*|inc)?(.in)",
        [KIND_BUILD_FILE] = ("@(?(gnu)makefile*|make.*|cmakelists.txt|configure.@(ac|in)|scons@(truct|cript)|"
                             "meson.build|*.@(mk|mak|make|cmake|m4|am|sh|py|pro|config|conf)?(.in))"),
        [KIND_OBJECT] = "*.@(o|a|cu_o|so|so.[0-9]*)",
    };
    /* Makefile.inc is a build file, and kernel.cu.o an object. */
    static const Kind order[] = {KIND_OBJECT, KIND_BUILD_FILE, KIND_SOURCE};
    for (size_t index = 0; index < COUNT(order); index++)
        if (fnmatch(patterns[order[index]], name, FNM_EXTMATCH | FNM_CASEFOLD) == 0) return order[index];
    return KIND_OTHER;
}

static bool mentions(Text contents, const char *text) {
    return contents.size && memmem(contents.bytes, contents.size, text, strlen(text));
}

/* With legacy.h a file has a function of that name too, and beside it the anchor kernel. Old CUDA runtimes
 * have the function itself. */
static bool is_old_object(const char *name, Text contents) {
    return (mentions(contents, "__cudaRegisterTexture") || mentions(contents, "__cudaRegisterSurface")) &&
           !mentions(contents, "tp_legacy_") && !starts_with(name, "libcudart");
}

/* To gcc a carriage return alone ends a line too. */
static void end_lines_with_newlines(char *text) {
    for (; text && (text = strchr(text, '\r')); text++)
        if (text[1] != '\n') *text = '\n';
}

/* Gives whether it was a source or build file. */
static bool read_file(Sightings *sightings, const char *path, Kind kind) {
    Arena scratch = {0};
    Text contents = {0};
    Error error;
    bool is_read = file_read(&scratch, path, LIMIT_IR_BYTES, &contents, &error);
    bool is_text = is_read && kind != KIND_OBJECT && strlen(text_string(&contents)) == contents.size;
    if (is_text) end_lines_with_newlines(contents.bytes);
    sightings_start_file(sightings, format(sightings->arena, "%s", path), skip_bom(text_string(&contents)));
    if (!is_read && kind != KIND_OBJECT)
        sight(sightings, removal_with_id("unreadable"), "a file", NULL);
    else if (kind == KIND_OBJECT && is_old_object(path_name(path), contents))
        sight(sightings, removal_with_id("old-object"), "compiled code", NULL);
    else if (is_text)
        (kind == KIND_SOURCE ? read_source : read_build_file)(sightings);
    else if (kind == KIND_SOURCE && *path_name(path) != '.') /* macOS leaves a binary ._NAME beside files */
        sight(sightings, removal_with_id("not-text"), "a source with zero bytes", NULL);
    arena_free(&scratch);
    return is_text;
}

static void note_own_header(Sightings *sightings, const char *name) {
    const Entry *entry = find_entry(sightings, (Token){.start = name, .size = (unsigned)strlen(name)}, NULL);
    if (entry && entry->removal->form == FORM_HEADER) note_present(sightings, entry->name);
}

/* A tree with its own copy of Thrust or CUB has the names that the copy has. */
static void note_own_library(Sightings *sightings, const char *folder) {
    const char *name = path_name(folder);
    if (!equal(name, "thrust") && !equal(name, "cub")) return;
    Arena *arena = sightings->arena;
    if (!is_file(format(arena, "%s/version.h", folder)) && !is_file(format(arena, "%s/cub.cuh", folder)))
        return;
    for (const Removal *removal = removals; removal < removals + removal_count; removal++) {
        if (removal->form != FORM_QUALIFIED || !starts_with(removal->names, name)) continue;
        Strings names = split(arena, removal->names, " ");
        FOR_EACH(own, names) note_present(sightings, *own);
    }
}

static int by_name(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

/* Hidden folders, such as .git, are left out, and links to folders are not followed. */
static bool walk(Sightings *sightings, const char *path, size_t *file_count, Error *error) {
    struct stat status;
    FTS *tree = stat(path, &status) == 0 ? fts_open((char *[]){(char *)path, NULL},
                                                    FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name)
                                         : NULL;
    if (!tree) return fail(error, "cannot read %s: %s. Name the project's folder.", path, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        const char *name = entry->fts_name,
                   *shown = entry->fts_path + (starts_with(entry->fts_path, "./") ? 2 : 0);
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && *name == '.') fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_D) note_own_library(sightings, entry->fts_path);
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) {
            sightings_start_file(sightings, format(sightings->arena, "%s", entry->fts_path), "");
            sight(sightings, removal_with_id("unreadable"), "a folder", NULL);
        }
        bool is_regular = entry->fts_info == FTS_F || (entry->fts_info == FTS_SL && is_file(shown));
        Kind kind = is_regular ? kind_of(path_name(shown)) : KIND_OTHER;
        if (kind == KIND_SOURCE) note_own_header(sightings, name);
        if (kind != KIND_OTHER) *file_count += read_file(sightings, shown, kind);
    }
    fts_close(tree);
    return true;
}

/* nvcc is asked, since a later toolkit will drop more. pip's CUDA 12 has no nvcc. */
static int oldest_architecture(Arena *arena, const Toolkit *toolkit, int major) {
    Job job = {0};
    Error ignored;
    int oldest = 0;
    if (toolkit->nvcc) strings_add(arena, &job.argv, toolkit->nvcc, "--list-gpu-arch", NULL);
    if (toolkit->nvcc && run_jobs(arena, &job, 1, 1, NULL, &ignored)) {
        for (const char *at = text_string(&job.output); (at = strchr(at, '_')); at++) {
            int number = (int)strtol(at + 1, NULL, 10);
            if (!oldest || number < oldest) oldest = number;
        }
    }
    return oldest ? oldest : major >= 13 ? 75 : major == 12 ? 50 : 35;
}

static Obstacle gather(const Sightings *sightings, const Removal *removal) {
    Obstacle obstacle = {.removal = removal};
    if (!sightings->has[removal->needs]) return obstacle;
    FOR_EACH(sighting, sightings->seen) {
        if (sighting->removal != removal || name_set_find(&sightings->present, sighting->name)) continue;
        if (!strings_contain(obstacle.names, sighting->name))
            list_add(sightings->arena, &obstacle.names, sighting->name);
        const Sighting *last =
            obstacle.places.count ? &obstacle.places.items[obstacle.places.count - 1] : NULL;
        if (!last || last->file != sighting->file || last->line != sighting->line ||
            !equal(last->name, sighting->name))
            list_add(sightings->arena, &obstacle.places, *sighting);
    }
    return obstacle;
}

bool examine_tree(Arena *arena, const char *path, const Toolkit *toolkit, TreeReport *report, Error *error) {
    char *rest = NULL;
    Version version = {.major = (int)strtol(toolkit->version, &rest, 10)};
    version.minor = *rest ? (int)strtol(rest + 1, NULL, 10) : 0;
    Sightings *sightings = sightings_new(arena, version, oldest_architecture(arena, toolkit, version.major));
    *report = (TreeReport){0};
    if (!walk(sightings, path, &report->file_count, error)) return false;
    Strings folders = {0};
    list_add(arena, &folders, toolkit->include);
    FOR_EACH(folder, toolkit->more_includes) list_add(arena, &folders, *folder);
    strike_out_library_names(sightings, folders);
    for (Remedy remedy = REMEDY_EDIT; remedy <= REMEDY_NOTE; remedy++) {
        for (const Removal *removal = removals; removal < removals + removal_count; removal++) {
            Obstacle obstacle = removal->remedy == remedy ? gather(sightings, removal) : (Obstacle){0};
            if (obstacle.places.count) list_add(arena, &report->obstacles, obstacle);
        }
    }
    return report->file_count || report->obstacles.count ||
           fail(error, "%s has no C, C++, CUDA or build file. Name the project's folder.", path);
}
