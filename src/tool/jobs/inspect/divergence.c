#include "jobs/inspect/divergence.h"

#include "util/file.h"
#include "util/limits.h"

#include <string.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Both define __GNUC__, so it matters only where its number does. clang includes cuda.h by itself, so
 * CUDA_VERSION matters only if the user's files do not. `rest` is what follows the word. */
static bool differs(const char *word, const char *rest, bool includes_cuda_h) {
    static const char *const starts[] = {"__CUDACC_VER",
                                         "__CUDACC_RELAXED",
                                         "__CUDACC_EXTENDED",
                                         "__CUDACC_DEVICE",
                                         "__CUDA_API_VER",
                                         "__NVCC",
                                         "__clang",
                                         "__llvm__",
                                         "__CUDA__",
                                         "__NVPTX__",
                                         "__GNUC_MINOR__",
                                         "__CUDA_ARCH_LIST__",
                                         "__CUDA_ARCH_SPECIFIC__",
                                         "__CUDA_ARCH_FAMILY",
                                         "__CUDA_ARCH_HAS_FEATURE__"};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (starts_with(word, starts[i])) return !equal(word, "__clang_analyzer__");
    rest += strspn(rest, " \t");
    return (equal(word, "__GNUC__") && *rest && strchr("<>=*", *rest)) ||
           (equal(word, "CUDA_VERSION") && !includes_cuda_h);
}

/* Past the comment, string or word that starts at `at`; else past one character. */
static const char *skip_token(const char *at) {
    if (starts_with(at, "//")) return at + strcspn(at, "\n");
    if (starts_with(at, "/*")) return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    if (*at != '"') return at + (strspn(at, WORD) ? strspn(at, WORD) : 1);
    for (at++; *at && *at != '"' && *at != '\n'; at++) at += *at == '\\' && at[1];
    return at + (*at == '"');
}

static void search(Arena *arena, const char *path, const char *text, bool includes_cuda_h,
                   Divergence *found) {
    for (const char *at = text, *end; *at; at = end) {
        end = skip_token(at);
        if (!starts_with(at, "__") && !starts_with(at, "CUDA_")) continue;
        const char *word = copy_bytes(arena, at, (size_t)(end - at));
        if (!differs(word, end, includes_cuda_h) || strings_contain(found->macros, word)) continue;
        list_add(arena, &found->macros, word);
        if (found->place.line) continue;
        found->place = (Place){path, 1, 1};
        for (const char *before = text; before < at; before++) found->place.line += *before == '\n';
    }
}

Divergence find_divergence(Arena *arena, const char *path, const char *source, Strings headers) {
    Strings paths = {0}, texts = {0};
    list_add(arena, &paths, path);
    list_add(arena, &texts, source);
    FOR_EACH(header, headers) {
        Text text;
        Error unread;
        if (!is_file(*header) || !file_read(arena, *header, LIMIT_SOURCE_BYTES, &text, &unread)) continue;
        list_add(arena, &paths, *header);
        list_add(arena, &texts, text_string(&text));
    }
    bool includes_cuda_h = false;
    FOR_EACH(text, texts) includes_cuda_h |= strstr(*text, "<cuda.h>") || strstr(*text, "\"cuda.h\"");
    Divergence found = {0};
    for (size_t i = 0; i < texts.count; i++)
        search(arena, paths.items[i], texts.items[i], includes_cuda_h, &found);
    return found;
}

const char *redefine_macros(Arena *arena, Strings macros, const char *definitions) {
    Strings lines = split(arena, definitions, "\n");
    Text text = {.arena = arena};
    FOR_EACH(macro, macros) {
        const char *start = format(arena, "#define %s", *macro);
        text_add(&text, "#undef %s\n", *macro);
        FOR_EACH(line, lines) {
            if (has_stem(*line, start, ' ') || has_stem(*line, start, '(')) text_add(&text, "%s\n", *line);
        }
    }
    return text_string(&text);
}
