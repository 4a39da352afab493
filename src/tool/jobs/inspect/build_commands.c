#include "jobs/inspect/build_commands.h"

#include "util/file.h"
#include "util/limits.h"

#include <jansson.h>

#define COMMANDS_FILE "compile_commands.json"

typedef struct {
    const char *directory, *file; /* the file is resolved, and NULL if it is gone */
    Strings words;
} BuildCommand;

static const char *resolve_from(Arena *arena, const char *directory, const char *path) {
    return path_resolve(arena, *path == '/' ? path : format(arena, "%s/%s", directory, path));
}

/* The words are read only for the file that is wanted, since a build may have thousands of long commands. */
static bool read_command(Arena *arena, json_t *entry, const char *folder, const char *wanted,
                         BuildCommand *command) {
    const char *directory, *file, *line = NULL;
    json_t *arguments = NULL;
    if (json_unpack(entry, "{ss ss s?s s?o}", "directory", &directory, "file", &file, "command", &line,
                    "arguments", &arguments) != 0)
        return false;
    *command = (BuildCommand){.directory = *directory == '/' ? format(arena, "%s", directory)
                                                             : format(arena, "%s/%s", folder, directory)};
    command->file = resolve_from(arena, command->directory, file);
    if (!equal(command->file, wanted)) return true;
    if (line && !arguments) command->words = split_command(arena, line);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word) return false;
        list_add(arena, &command->words, format(arena, "%s", word));
    }
    return command->words.count;
}

/* Without the compiler, any launcher before it, and the source itself. */
static Strings flags_of(Arena *arena, const BuildCommand *command) {
    Strings flags = {0};
    FOR_EACH(word, command->words) {
        bool is_flag = **word == '-' || **word == '@';
        if (is_flag || (flags.count && !equal(resolve_from(arena, command->directory, *word), command->file)))
            list_add(arena, &flags, *word);
    }
    return flags;
}

static bool find_command(Arena *arena, const char *database, const json_t *entries, const char *path,
                         BuildCommand *command, Error *error) {
    const char *wanted = path_resolve(arena, path), *namesake = NULL;
    for (size_t i = 0; wanted && i < json_array_size(entries); i++) {
        if (!read_command(arena, json_array_get(entries, i), path_parent(arena, database), wanted, command))
            return fail(error,
                        "entry %zu of %s lacks a \"directory\", a \"file\" or a command. Have the build "
                        "write it again.",
                        i + 1, database);
        if (equal(command->file, wanted)) return true;
        if (command->file && equal(path_name(command->file), path_name(wanted))) namesake = command->file;
    }
    if (namesake) return fail(error, "%s has no command for %s. Did you mean %s?", database, path, namesake);
    return fail(error,
                "%s has no command for %s. Name a file that the build compiles, or leave out -p and give the "
                "flags after \"--\".",
                database, path);
}

bool add_listed_flags(Arena *arena, const char *database, const char *text, const char *path, Flags *flags,
                      Error *error) {
    json_error_t fault;
    json_t *entries = json_loads(skip_bom(text), 0, &fault);
    if (!json_is_array(entries)) {
        error_set(error, "%s:%d: it is not a JSON list of commands%s%s. Have the build write it again.",
                  database, entries ? 1 : fault.line, entries ? "" : ": ", entries ? "" : fault.text);
        json_decref(entries);
        return false;
    }
    BuildCommand command;
    bool is_found = find_command(arena, database, entries, path, &command, error);
    json_decref(entries);
    return is_found && flags_add(arena, flags_of(arena, &command), command.directory, flags, error);
}

bool add_build_flags(Arena *arena, const char *build, const char *path, Flags *flags, Error *error) {
    const char *database = is_file(build) ? build : format(arena, "%s/" COMMANDS_FILE, build);
    if (!is_file(database))
        return fail(
            error,
            "%s has no " COMMANDS_FILE
            ". CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Bear for any other build.",
            build);
    Text text;
    return file_read(arena, database, LIMIT_IR_BYTES, &text, error) &&
           add_listed_flags(arena, database, text_string(&text), path, flags, error);
}
