/* Any command line or compile_commands.json gives flags or a message, and a word that is quoted reads back.
 */
#include "jobs/inspect/build_commands.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char *flag_file;

/* The linker puts this in place of file_read, so that the flags can name no real file. */
bool read_flag_file(Arena *arena, const char *path, size_t limit, Text *contents,
                    Error *error) __asm__("__wrap_file_read");
bool read_flag_file(Arena *arena, const char *path, size_t limit, Text *contents, Error *error) {
    (void)limit;
    *contents = (Text){.arena = arena};
    text_add(contents, "%s", flag_file);
    return ends_with(path, ".rsp") || fail(error, "there is no %s", path);
}

static void check_quoting(Arena *arena, Strings words) {
    Text line = {.arena = arena};
    FOR_EACH(word, words) text_add(&line, " '%s'", replace_all(arena, *word, "'", "'\\''"));
    Strings again = split_command(arena, text_string(&line));
    if (again.count != words.count || !equal(join(arena, again, "\n"), join(arena, words, "\n"))) abort();
}

/* What follows a form feed is the text of each .rsp file. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    char *text = copy_bytes(&arena, bytes, size), *rest = strchr(text, '\f');
    flag_file = rest ? rest + 1 : "";
    if (rest) *rest = '\0';
    Flags flags = {0};
    Error error = {0};
    Strings words = split_command(&arena, text);
    check_quoting(&arena, words);
    bool ok = *text == '[' ? add_listed_flags(&arena, "compile_commands.json", text, ".", &flags, &error)
                           : flags_add(&arena, words, size % 2 ? "build" : NULL, &flags, &error);
    if (ok == (*error.message != '\0') || flags.open_files) abort();
    arena_free(&arena);
    return 0;
}
