/* Cuts one function out of the text of a module, for a person to paste. LLVM could print a pruned copy, but
 * that keeps clang's attribute groups and metadata, which are most of the text and none of the meaning. */
#include "survey/device/operations.h"

#include <regex.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

/* A type, a global, a declaration or a definition. */
typedef struct {
    const char *name; /* with its sign: "@f", "%struct.float2" */
    Strings lines;
    bool is_needed;
} Entity;

typedef LIST(Entity) Entities;

static size_t name_length(const char *name) {
    return name[1] == '"' ? 3 + strcspn(name + 2, "\"") : 1 + strspn(name + 1, NAME_CHARACTERS);
}

static Entities read_entities(Arena *arena, const char *ir) {
    Strings lines = split(arena, ir, "\n");
    Entities entities = {0};
    bool is_in_body = false;
    FOR_EACH(line, lines) {
        bool is_function = starts_with(*line, "define ") || starts_with(*line, "declare ");
        const char *name = is_function ? strchr(*line, '@') : strchr("%@", **line) ? *line : NULL;
        if (name && !is_in_body)
            list_add(arena, &entities, (Entity){.name = copy_bytes(arena, name, name_length(name))});
        bool is_hint = is_in_body && strstr(*line, "(metadata !");
        if ((name || is_in_body) && entities.count && !is_hint)
            list_add(arena, &entities.items[entities.count - 1].lines, *line);
        is_in_body = starts_with(*line, "define ") || (is_in_body && **line != '}');
    }
    return entities;
}

static void mark_needed(Entities entities, const char *name, size_t size) {
    FOR_EACH(entity, entities) {
        if (entity->is_needed || strlen(entity->name) != size || strncmp(entity->name, name, size) != 0)
            continue;
        entity->is_needed = true;
        FOR_EACH(line, entity->lines) {
            for (const char *at = strpbrk(*line, "%@"); at; at = strpbrk(at + 1, "%@"))
                mark_needed(entities, at, name_length(at));
        }
    }
}

static const char *without_matches(Arena *arena, const regex_t *pattern, const char *line) {
    Text kept = {.arena = arena};
    for (regmatch_t match; regexec(pattern, line, 1, &match, 0) == 0; line += match.rm_eo)
        text_add_bytes(&kept, line, (size_t)match.rm_so);
    text_add(&kept, "%s", line);
    return kept.bytes;
}

/* Two of the hints do carry meaning, and are written out in place: a load that is invariant becomes
 * ld.global.nc, and an asm that is not convergent may be moved into a branch. */
static const char *tidy(Arena *arena, const regex_t *hints, const char *line) {
    return format(arena, "%s%s%s", without_matches(arena, hints, line),
                  strstr(line, " asm ") ? " convergent" : "",
                  strstr(line, "!invariant.load") ? ", !invariant.load !{}" : "");
}

Strings ir_excerpt(Arena *arena, const char *ir, const char *symbol, const char *name) {
    static const char hint_pattern[] =
        ", ![a-z_.]+ ![0-9]+| #[0-9]+| +; preds = .*| "
        "comdat|\\<(tail|noundef|dso_local|local_unnamed_addr|dead_on_return|dead_on_unwind) "
        "| local_unnamed_addr| (captures|dereferenceable|range|nofpclass)\\([^)]*\\)| "
        "initializes\\(\\([^%]*\\)\\)";
    Strings lines = {0};
    regex_t hints;
    if (regcomp(&hints, hint_pattern, REG_EXTENDED) != 0) return lines;
    Entities entities = read_entities(arena, ir);
    const char *own = format(arena, "@%s", symbol);
    mark_needed(entities, own, strlen(own));
    for (int is_own = 0; is_own <= 1; is_own++) {
        FOR_EACH(entity, entities) {
            if (!entity->is_needed || equal(entity->name, own) != is_own) continue;
            FOR_EACH(line, entity->lines)
            list_add(arena, &lines, replace_all(arena, tidy(arena, &hints, *line), symbol, name));
        }
    }
    regfree(&hints);
    return lines;
}
