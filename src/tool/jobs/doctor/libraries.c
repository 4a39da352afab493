#include "jobs/doctor/libraries.h"

#include "util/file.h"
#include "util/limits.h"

#include <ctype.h>

/* The headers of a library start with its prefix too. */
static const char *const prefixes[] = {"cublas",   "cudnn",    "cufft", "curand",
                                       "cusolver", "cusparse", "nppi",  "npps"};

static bool has_prefix(const char *name, const char *prefix) {
    return starts_with(name, prefix) && isupper((unsigned char)name[strlen(prefix)]);
}

bool has_library_prefix(Token name) {
    /* Every name in the tree comes through here. */
    if (*name.start == 'c' ? name.start[1] != 'u' : *name.start != 'n' || name.start[1] != 'p') return false;
    for (size_t index = 0; index < COUNT(prefixes); index++)
        if (has_prefix(name.start, prefixes[index])) return true;
    return false;
}

static void add_names(Arena *arena, const char *header, const char *prefix, NameSet *names) {
    Text contents = {0};
    Error ignored;
    if (!file_read(arena, header, LIMIT_IR_BYTES, &contents, &ignored)) return;
    for (Lexer lexer = {.at = text_string(&contents)}; *lexer.at;) {
        Token token = next_token(&lexer);
        if (token.kind == TOKEN_NAME && has_prefix(token.start, prefix))
            name_set_add(arena, names, copy_bytes(arena, token.start, token.size));
    }
}

static NameSet declared_names(Arena *arena, Strings folders, const char *prefix) {
    NameSet names = {0};
    FOR_EACH(folder, folders) {
        Strings headers = find_paths(arena, *folder, format(arena, "%s*.h", prefix));
        FOR_EACH(header, headers) add_names(arena, *header, prefix, &names);
    }
    return names;
}

void strike_out_library_names(Sightings *sightings, Strings folders) {
    const Removal *removal = removal_with_id("library-name");
    for (size_t index = 0; index < COUNT(prefixes); index++) {
        Arena scratch = {0};
        NameSet declared = {0};
        bool is_read = false;
        FOR_EACH(sighting, sightings->seen) {
            if (sighting->removal != removal || !has_prefix(sighting->name, prefixes[index])) continue;
            if (!is_read) declared = declared_names(&scratch, folders, prefixes[index]);
            is_read = true;
            if (!declared.count || name_set_find(&declared, sighting->name))
                note_present(sightings, sighting->name);
        }
        arena_free(&scratch);
    }
}
