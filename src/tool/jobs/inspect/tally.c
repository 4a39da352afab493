#include "jobs/inspect/tally.h"

#include "util/name_set.h"

#include <stdlib.h>

Use plain_use(UseKind kind, const char *name, Place place) {
    return (Use){.kind = kind, .name = name, .template = "", .constraints = "", .place = place};
}

/* By line, with unknown lines last, and else in the order of the code. */
static int compare_uses(const void *left, const void *right) {
    const Use *a = *(const Use *const *)left, *b = *(const Use *const *)right;
    if (a->place.line != b->place.line) return a->place.line - 1 < b->place.line - 1 ? -1 : 1;
    return (a > b) - (a < b);
}

Tallies tally_uses(Arena *arena, Uses uses) {
    const Use **sorted = arena_new(arena, const Use *, uses.count + 1);
    for (size_t i = 0; i < uses.count; i++) sorted[i] = &uses.items[i];
    qsort(sorted, uses.count, sizeof(const Use *), compare_uses);
    Tallies tallies = {.items = arena_new(arena, Tally, uses.count + 1)}; /* so that none moves */
    NameSet known = {0};
    for (size_t i = 0; i < uses.count; i++) {
        const Use *use = sorted[i];
        const char *key = format(arena, "%d %s %s %s", use->kind, use->name, use->constraints, use->template);
        Tally *tally = (Tally *)name_set_claim(arena, &known, key, &tallies.items[tallies.count]);
        if (!tally) {
            tally = &tallies.items[tallies.count++];
            *tally = (Tally){use->kind, use->name, use->template, .constraints = use->constraints};
        }
        tally->count++;
        unsigned last_line = tally->lines.count ? tally->lines.items[tally->lines.count - 1] : 0;
        if (use->place.line > last_line) list_add(arena, &tally->lines, use->place.line);
    }
    return tallies;
}
