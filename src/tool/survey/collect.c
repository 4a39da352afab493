#include "survey/collect.h"

static const char *asm_key(Arena *arena, const Instruction *instruction) {
    return format(arena, "%d %s %s", instruction->is_volatile, instruction_constraints(arena, instruction),
                  instruction->template);
}

static void add_instruction(Collector *collector, Instruction *instruction) {
    Arena *arena = collector->arena;
    name_set_claim(arena, &collector->ids, instruction->id, instruction);
    name_set_claim(arena, &collector->asms, asm_key(arena, instruction), instruction);
    list_add(arena, &collector->catalog->instructions, instruction);
}

Collector collector_open(Arena *arena, Catalog *catalog) {
    Collector collector = {.arena = arena, .catalog = catalog};
    Catalog before = *catalog;
    *catalog = (Catalog){.provenance = before.provenance, .enumerations = before.enumerations};
    FOR_EACH(instruction, before.instructions) add_instruction(&collector, *instruction);
    FOR_EACH(wrapper, before.wrappers) list_add(arena, &catalog->wrappers, *wrapper);
    FOR_EACH(entry, before.unlowered) list_add(arena, &catalog->unlowered, *entry);
    return collector;
}

/* Returns the catalog's copy of the instruction, which it adds if there is none. */
static Instruction *share(Collector *collector, const Wrapper *wrapper, const Instruction *instruction) {
    Arena *arena = collector->arena;
    const void *known = name_set_find(&collector->asms, asm_key(arena, instruction));
    if (known) return (Instruction *)known;
    Instruction *copy = arena_new(arena, Instruction, 1);
    *copy = *instruction;
    if (!copy->id || name_set_find(&collector->ids, copy->id)) copy->id = wrapper->name;
    for (int number = 2; name_set_find(&collector->ids, copy->id); number++)
        copy->id = format(arena, "%s.%d", wrapper->name, number);
    add_instruction(collector, copy);
    return copy;
}

static Wrapper with_shared_instructions(Collector *collector, const Wrapper *wrapper) {
    Arena *arena = collector->arena;
    Wrapper copy = *wrapper;
    copy.steps.items = NULL;
    copy.steps.count = 0;
    FOR_EACH(step, wrapper->steps) {
        Step shared = {.inputs = step->inputs};
        FOR_EACH(instruction, step->instructions)
        list_add(arena, &shared.instructions, share(collector, wrapper, *instruction));
        list_add(arena, &copy.steps, shared);
    }
    if (!wrapper->older) return copy;
    Wrapper *older = arena_new(arena, Wrapper, 1);
    *older = with_shared_instructions(collector, wrapper->older);
    copy.older = older;
    return copy;
}

void collector_add(Collector *collector, const Wrapper *wrapper) {
    list_add(collector->arena, &collector->catalog->wrappers, with_shared_instructions(collector, wrapper));
}
