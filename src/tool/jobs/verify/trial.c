/* The arguments are random, but for the integers that the code may branch on. Each of those also takes every
 * number that nvcc's code for the source compares anything with, and that number's neighbours. They come from
 * the source and not from the catalog, so a case that the scan has missed is tried too. */
#include "jobs/verify/trial.h"

#include "jobs/verify/contexts.h"
#include "jobs/verify/run/execute.h"

#include <inttypes.h>
#include <string.h>

#define IN AREA_HARNESS
#define OUT (AREA_HARNESS + 0x100000)
#define FLAGS (AREA_HARNESS + 0x200000)    /* all but the second are set */
#define NO_FLAGS (AREA_HARNESS + 0x300000) /* none is */

enum { POINTEES = 0x10000000, POINTEE_SPACING = 0x1000, ROUNDS = 3, RANDOM_TRIALS = 6, MOST_LINES = 12 };

typedef LIST(uint64_t) Numbers;

typedef struct {
    Arena *arena, *scratch;
    const Wrapper *wrapper;
    const Case *const *kernels;
    Functions *functions;
    Program programs[CONTEXT_COUNT][SIDE_COUNT];
    bool has_source;
    size_t trial_count, compared;
    Difference *difference;
} Trials;

/* One set of arguments. */
typedef struct {
    uint64_t seed;
    bool has_equal_pointers;
    int parameter; /* which takes `value`; or -1 */
    uint64_t value;
} Trial;

static unsigned field_size(Type type) {
    return machines[type_field_machine(type)].bits / 8;
}

/* Every other trial has small numbers, which any conversion can hold. */
static void write_random(Ram *ram, uint64_t address, Type type, uint64_t seed) {
    const MachineInfo *machine = &machines[type.scalar->machine];
    for (unsigned i = 0; i < type_field_count(type); i++, address += field_size(type)) {
        uint64_t bits = tame_bits(mix(seed, address), (PtxType){machine->bits, false, machine->is_float});
        if (machine->is_float && seed % 2) bits |= (mix(bits, 0) & 1) << (machine->bits - 1);
        if (!machine->is_float && seed % 2 == 0) bits %= 100;
        ram_write(ram, address, field_size(type), type.scalar->kind == SCALAR_BOOL ? bits & 1 : bits);
    }
}

/* Only pointers to one type are made equal, because a compiler may assume that others are not. */
static uint64_t pointee_address(const Wrapper *wrapper, size_t index, bool is_equal) {
    const Parameter *parameters = wrapper->parameters.items;
    for (size_t i = 0; is_equal && i < index; i++)
        if (parameters[i].type.is_pointer && parameters[i].type.scalar == parameters[index].type.scalar)
            index = i;
    return POINTEES + index * POINTEE_SPACING;
}

static Ram arguments_of(Arena *arena, const Wrapper *wrapper, Trial trial) {
    Ram ram = {.arena = arena};
    for (unsigned i = 0; i < ROUNDS; i++) {
        ram_write(&ram, FLAGS + i * sizeof(int), sizeof(int), i != 1);
        ram_write(&ram, NO_FLAGS + i * sizeof(int), sizeof(int), 0);
    }
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        Type type = wrapper->parameters.items[i].type;
        uint64_t slot = IN + i * SLOT_BYTES, pointee = pointee_address(wrapper, i, trial.has_equal_pointers);
        write_random(&ram, type.is_pointer ? pointee : slot, type_pointee(type), trial.seed);
        if (type.is_pointer) ram_write(&ram, slot, 8, pointee);
        if ((int)i == wrapper->selector)
            ram_write(&ram, slot, field_size(type),
                      (uint64_t)wrapper->cases.items[trial.seed / 2 % wrapper->cases.count]);
        if ((int)i == trial.parameter) ram_write(&ram, slot, field_size(type), trial.value);
    }
    return ram;
}

static const char *arguments_text(Arena *arena, const Wrapper *wrapper, Ram *ram) {
    Strings parts = {0};
    FOR_EACH(parameter, wrapper->parameters) {
        uint64_t slot = IN + (uint64_t)(parameter - wrapper->parameters.items) * SLOT_BYTES;
        for (unsigned i = 0, size = field_size(parameter->type); i < type_field_count(parameter->type); i++)
            list_add(arena, &parts,
                     format(arena, "%s = 0x%" PRIx64,
                            type_field_of(arena, parameter->type, parameter->name, i),
                            ram_read(ram, slot + (uint64_t)i * size, size)));
    }
    return join(arena, parts, ", ");
}

static const Routine *kernel_of(Trials *trials, Context context, Side side) {
    Program *program = &trials->programs[context][side];
    const Case *item = trials->kernels[context];
    const Build *build = &item->builds[side];
    if (!program->arena) {
        const char *text = strstr(build->ptx, "call")
                               ? format(trials->scratch, "%s%s", build->rest_of_module, build->ptx)
                               : build->ptx;
        *program = (Program){trials->scratch, ptx_read_module(trials->scratch, text), {0}, 0};
    }
    return program_routine(program, item->kernel);
}

static Run run_kernel(Trials *trials, Ram *arguments, Context context, Side side, unsigned rounds,
                      uint64_t flags) {
    Run run = {.ram = ram_launch(arguments->arena, arguments), .watched = FLAGS};
    const Routine *routine = kernel_of(trials, context, side);
    execute(&trials->programs[context][side], routine, (uint64_t[]){IN, OUT, flags, rounds}, 0, &run);
    return run;
}

/* Does what the kernels do in one round. */
static Run run_function(Trials *trials, Ram *arguments, Language language) {
    const Wrapper *wrapper = trials->wrapper;
    Run run = {.ram = ram_launch(arguments->arena, arguments)};
    Numbers fields = {0};
    FOR_EACH(parameter, wrapper->parameters) {
        uint64_t slot = IN + (uint64_t)(parameter - wrapper->parameters.items) * SLOT_BYTES;
        for (unsigned i = 0; i < type_field_count(parameter->type); i++)
            list_add(arguments->arena, &fields,
                     ram_read(arguments, slot + (uint64_t)i * field_size(parameter->type), 8));
    }
    Program *program = &trials->functions->programs[language];
    unsigned size = field_size(wrapper->result);
    const Routine *routine = program_routine(program, wrapper->name);
    if (!routine)
        return (Run){.is_endless = true}; /* the output leaves it out, so there is nothing to compare */
    execute(program, routine, fields.items, size, &run);
    for (unsigned i = 0; i < type_field_count(wrapper->result) && !run.has_stopped; i++)
        ram_write(&run.ram, OUT + (uint64_t)i * size, size, run.results[i]);
    return run;
}

static const char *event_text(Arena *arena, const Event *event) {
    return event ? format(arena, "%s", event->code->statement->opcode) : "nothing";
}

static bool note(Trials *trials, const char *part, const Event *expected, const Event *found) {
    Arena *arena = trials->arena;
    Mismatch *mismatch = &trials->difference->mismatch;
    *mismatch = (Mismatch){part, event_text(arena, expected), event_text(arena, found)};
    if (equal(mismatch->expected, mismatch->found))
        mismatch->found = format(arena, "%s, on other operands or memory", mismatch->found);
    return true;
}

static const Event *next_effect(Events events, const Event *after) {
    for (const Event *at = after ? after + 1 : events.items; at && at < events.items + events.count; at++)
        if (at->code->is_effect) return at;
    return NULL;
}

/* A fence before a store is not one after it. But C lets a plain store pass a volatile load or store. */
static bool is_same_effect(const Event *expected, const Event *found) {
    const Code *code = expected->code;
    bool is_barrier = code->action == DO_OTHER || code->statement->is_inline_asm;
    return expected->digest == found->digest && (!is_barrier || expected->memory == found->memory);
}

static bool effects_differ(Trials *trials, const Run *expected, const Run *found) {
    for (const Event *theirs = NULL, *ours = NULL;;) {
        theirs = next_effect(expected->events, theirs);
        ours = next_effect(found->events, ours);
        if (!theirs && !ours) return false;
        if (!theirs || !ours || !is_same_effect(theirs, ours))
            return note(trials, "the next effect", theirs, ours);
    }
}

/* The first event of `run` that `other` lacks; or NULL. */
static const Event *first_missing(const Run *run, const Run *other, bool only_accesses) {
    FOR_EACH(event, run->events) {
        bool is_there = only_accesses && !event->code->is_access;
        FOR_EACH(candidate, other->events) is_there |= candidate->digest == event->digest;
        if (!is_there) return event;
    }
    return NULL;
}

static bool memory_differs(Trials *trials, Run *expected, Run *found) {
    Arena *arena = trials->arena;
    const Wrapper *wrapper = trials->wrapper;
    uint64_t address;
    if (expected->has_stopped || !ram_differs(&expected->ram, &found->ram, &address)) return false;
    size_t index = (address - POINTEES) / POINTEE_SPACING;
    const Parameter *pointer = index < wrapper->parameters.count ? &wrapper->parameters.items[index] : NULL;
    bool is_result = address - OUT < (uint64_t)ROUNDS * SLOT_BYTES;
    unsigned size = is_result ? field_size(wrapper->result)
                    : pointer ? field_size(type_pointee(pointer->type))
                              : 1;
    address -= address % size;
    const char *part = is_result ? type_field_of(arena, wrapper->result, "result",
                                                 (unsigned)(address % SLOT_BYTES / size % 4))
                       : pointer ? format(arena, "*%s", pointer->name)
                                 : format(arena, "the byte at 0x%" PRIx64, address);
    trials->difference->mismatch =
        (Mismatch){part, format(arena, "0x%" PRIx64, ram_read(&expected->ram, address, size)),
                   format(arena, "0x%" PRIx64, ram_read(&found->ram, address, size))};
    return true;
}

/* A wrapper may be stricter than its source, as a volatile asm is than a builtin, but never looser. */
static bool is_looser(Trials *trials, Context context, const Run *expected, const Run *found) {
    const Event *dropped = context == CONTEXT_UNUSED ? first_missing(expected, found, false) : NULL;
    if (dropped) return note(trials, "what still runs", dropped, NULL);
    if (context != CONTEXT_TWICE || !next_effect(expected->events, NULL) || expected->has_stopped ||
        found->watched_stores >= expected->watched_stores)
        return false;
    trials->difference->mismatch = (Mismatch){"a store before the call", "kept", "dropped"};
    return true;
}

static Strings lines_of(Arena *arena, const Run *run) {
    Strings lines = {0};
    FOR_EACH(event, run->events) {
        if (lines.count < MOST_LINES)
            list_add(arena, &lines, format(arena, "%s;", event->code->statement->text));
    }
    return lines;
}

static bool describe(Trials *trials, Ram *arguments, Context context, Language language, const Run *expected,
                     const Run *found) {
    Arena *arena = trials->arena;
    *trials->difference = (Difference){context,
                                       language,
                                       arguments_text(arena, trials->wrapper, arguments),
                                       trials->difference->mismatch,
                                       lines_of(arena, expected),
                                       lines_of(arena, found)};
    return true;
}

/* Where C gives a conversion no result, compilers may differ. */
static bool runs_differ(Trials *trials, Ram *arguments, Context context, Language language, Run expected,
                        Run found) {
    if (expected.is_endless || found.is_endless) return false;
    bool differs = effects_differ(trials, &expected, &found) || memory_differs(trials, &expected, &found) ||
                   is_looser(trials, context, &expected, &found);
    if (differs && (expected.is_undefined || found.is_undefined)) return false;
    trials->compared += context == CONTEXT_ALONE && language == LANGUAGE_C;
    return differs && describe(trials, arguments, context, language, &expected, &found);
}

/* One round under a condition that holds is the call alone: no output can share an argument's register there.
 */
static bool differs_alone(Trials *trials, Ram *arguments) {
    Run expected = trials->has_source ? run_kernel(trials, arguments, CONTEXT_GUARD, SIDE_BUILTIN, 1, FLAGS)
                                      : run_function(trials, arguments, LANGUAGE_PTX);
    for (Language language = LANGUAGE_C; language < LANGUAGE_COUNT; language++) {
        Run found = language == LANGUAGE_C
                        ? run_kernel(trials, arguments, CONTEXT_GUARD, SIDE_WRAPPER, 1, FLAGS)
                        : run_function(trials, arguments, language);
        if (runs_differ(trials, arguments, CONTEXT_ALONE, language, expected, found)) return true;
    }
    return false;
}

/* `allowed` is what the source does with no call to make. */
static bool runs_uncalled(Trials *trials, Ram *arguments, const Run *allowed) {
    Run found = run_kernel(trials, arguments, CONTEXT_GUARD, SIDE_WRAPPER, ROUNDS, NO_FLAGS);
    const Event *lifted = first_missing(&found, allowed, true);
    return lifted && note(trials, "what runs while the condition is false", NULL, lifted) &&
           describe(trials, arguments, CONTEXT_GUARD, LANGUAGE_C, allowed, &found);
}

static bool differs_in_context(Trials *trials, Ram *arguments) {
    if (!trials->has_source) return false;
    Run uncalled = run_kernel(trials, arguments, CONTEXT_GUARD, SIDE_BUILTIN, ROUNDS, NO_FLAGS);
    if (runs_uncalled(trials, arguments, &uncalled)) return true;
    for (Context context = CONTEXT_FEEDBACK; context < CONTEXT_COUNT; context++) {
        Run expected = run_kernel(trials, arguments, context, SIDE_BUILTIN, ROUNDS, FLAGS);
        if (runs_differ(trials, arguments, context, LANGUAGE_C, expected,
                        run_kernel(trials, arguments, context, SIDE_WRAPPER, ROUNDS, FLAGS)))
            return true;
    }
    return false;
}

static bool trial_differs(Trials *trials, Trial trial, bool (*differs)(Trials *, Ram *)) {
    Arena scratch = {0};
    Ram arguments = arguments_of(&scratch, trials->wrapper, trial);
    bool result = differs(trials, &arguments);
    arena_free(&scratch);
    return result;
}

static void add_number(Arena *arena, Numbers *numbers, uint64_t number) {
    FOR_EACH(known, *numbers) {
        if (*known == number) return;
    }
    list_add(arena, numbers, number);
}

/* A switch may subtract its lowest case and then look the rest up in a table. */
static Numbers numbers_to_try(Trials *trials) {
    Arena *arena = trials->scratch;
    Numbers named = {0}, numbers = {0};
    uint64_t lowest = 0;
    add_number(arena, &named, 0);
    FOR_EACH(value, trials->wrapper->cases) add_number(arena, &named, (uint64_t)*value);
    const Routine *source =
        trials->has_source ? kernel_of(trials, CONTEXT_GUARD, SIDE_BUILTIN) : &(Routine){0};
    FOR_EACH(code, source->code) {
        const Term *last =
            code->action == DO_COMPUTE ? code->operands.items[code->operands.count - 1].terms.items : NULL;
        bool has_constant = last && last->kind == TERM_CONSTANT && !code->statement->is_inline_asm;
        if (has_constant && starts_with(code->statement->opcode, "setp"))
            add_number(arena, &named, last->bits);
        if (has_constant && starts_with(code->statement->opcode, "add")) lowest = -last->bits;
        for (size_t i = 0; code->targets.count > 1 && i < code->targets.count; i++)
            add_number(arena, &named, lowest + i);
    }
    FOR_EACH(number, named) {
        const uint64_t near[] = {*number,         *number - 1,       *number + 1,
                                 *number ^ 0x100, *number ^ 0x10000, *number ^ UINT64_C(1) << 32};
        for (size_t i = 0; i < COUNT(near); i++) add_number(arena, &numbers, near[i]);
    }
    return numbers;
}

static bool any_trial_differs(Trials *trials) {
    const Wrapper *wrapper = trials->wrapper;
    size_t count = 2 * wrapper->cases.count > RANDOM_TRIALS ? 2 * wrapper->cases.count : RANDOM_TRIALS;
    for (uint64_t seed = 0; seed < count; seed++)
        if (trial_differs(trials, (Trial){seed, seed % 4 == 1 || seed % 4 == 2, -1, 0}, differs_alone))
            return true;
    Numbers numbers = numbers_to_try(trials);
    for (int i = 0; i < (int)wrapper->parameters.count; i++) {
        Type type = wrapper->parameters.items[i].type;
        if (!type_may_be_enum(type) || type.scalar->kind == SCALAR_BOOL ||
            (i == wrapper->selector && wrapper->has_no_default))
            continue;
        for (size_t k = 0; k < numbers.count; k++)
            if (trial_differs(trials, (Trial){k, false, i, numbers.items[k]}, differs_alone)) return true;
    }
    for (uint64_t seed = 0; seed < count; seed++)
        if (trial_differs(trials, (Trial){seed, seed % 4 == 1 || seed % 4 == 2, -1, 0}, differs_in_context))
            return true;
    return false;
}

Outcome trial_user_wrapper(Arena *arena, const Case *const *kernels, Functions *functions,
                           Difference *difference) {
    Arena scratch = {0};
    Trials trials = {arena,     &scratch,           kernels[CONTEXT_GUARD]->wrapper, kernels,
                     functions, .has_source = true, .difference = difference};
    for (Context context = CONTEXT_FEEDBACK; context < CONTEXT_COUNT; context++)
        trials.has_source &= kernels[context]->builds[SIDE_BUILTIN].ptx != NULL;
    bool differs = any_trial_differs(&trials);
    arena_free(&scratch);
    return differs ? TRIALS_DIFFER : trials.compared ? TRIALS_AGREE : TRIALS_INCONCLUSIVE;
}

Outcome trial_guard(Arena *arena, const Case *item, Difference *difference) {
    Arena scratch = {0};
    const Case *kernels[CONTEXT_COUNT] = {[CONTEXT_GUARD] = item};
    Trials trials = {arena, &scratch, item->wrapper, kernels, .difference = difference};
    Ram arguments = arguments_of(&scratch, item->wrapper, (Trial){.seed = 2 * item->index, .parameter = -1});
    bool differs = runs_uncalled(&trials, &arguments, &(Run){0});
    arena_free(&scratch);
    return differs ? TRIALS_DIFFER : TRIALS_AGREE;
}
