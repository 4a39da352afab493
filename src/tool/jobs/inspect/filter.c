#include "jobs/inspect/filter.h"

#include "ptx/instruction.h"

#include <string.h>

/* Removes the items of a list for which `condition` does not hold. */
#define KEEP_IF(item, list, condition)                                                                       \
    do {                                                                                                     \
        size_t kept = 0;                                                                                     \
        FOR_EACH(item, list) {                                                                               \
            if (condition) (list).items[kept++] = *(item);                                                   \
        }                                                                                                    \
        (list).count = kept;                                                                                 \
    } while (0)

/* A glob must match a whole name, and people leave out the result, the namespace and the parameters. */
static bool name_matches(Arena *arena, const char *pattern, const char *name) {
    const char *head = copy_bytes(arena, name, strcspn(name, "<(")), *space = strrchr(head, ' '),
               *colon = strrchr(head, ':');
    if (!strpbrk(pattern, "*?[<(")) return matches_pattern(pattern, head);
    return matches_pattern(pattern, name) || matches_pattern(pattern, space ? space + 1 : head) ||
           (colon && matches_pattern(pattern, colon + 1));
}

static bool has_function(const FileReport *report, const char *name) {
    FOR_EACH(function, report->functions) {
        if (equal(function->name, name)) return true;
    }
    return false;
}

void report_keep_functions(Arena *arena, FileReport *report, const char *pattern) {
    KEEP_IF(function, report->functions,
            name_matches(arena, pattern, function->name) || equal(pattern, function->symbol));
    KEEP_IF(warning, report->warnings, !warning->function || has_function(report, warning->function));
}

static bool is_texture_use(const Tally *tally) {
    static const char nvvm[] = "llvm.nvvm.";
    static const char *const machine_codes[] = {"TEX",  "TLD",  "TXQ",   "TXD",    "TMML", "FOOTPRINT",
                                                "SULD", "SUST", "SURED", "SUATOM", "SUQ"};
    for (size_t i = 0; tally->kind == USE_SASS && i < COUNT(machine_codes); i++)
        if (starts_with(tally->name, machine_codes[i])) return true;
    if (tally->kind == USE_INTRINSIC) return ptx_operation(tally->name + strlen(nvvm));
    return (tally->kind == USE_ASM || tally->kind == USE_PTX) && ptx_operation(tally->name);
}

void report_keep_textures(FileReport *report) {
    FOR_EACH(function, report->functions) {
        KEEP_IF(tally, function->uses, is_texture_use(tally));
        KEEP_IF(tally, function->ptx, is_texture_use(tally));
        function->other_uses.count = 0;
    }
    KEEP_IF(function, report->functions, function->uses.count || function->ptx.count);
}
