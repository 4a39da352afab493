#include "jobs/audit/verdict.h"

#include "jobs/audit/inputs.h"

#include <math.h>
#include <string.h>

enum {
    CALL_TRIALS = 200,
    SEQUENCE_TRIALS = 24,
    ROUNDING_ULPS = 2, /* what another rounding, or a constant folded by the compiler, can account for */
};

const char *const harm_names[HARM_NONE] = {"values", "effects", "precision", "missing", "speed", "unchecked"};

/* One input through both compilers' code. */
typedef struct {
    Arena *arena;
    const Comparison *comparison;
    Program *programs;
    ProbeKind probe;
    Inputs inputs;
    Outcome outcomes[SIDE_COUNT];
} Trial;

/* A value that a call leaves behind: its result, or what an argument points to. */
typedef struct {
    const char *verb;
    Layout layout;
    const uint8_t *bytes[SIDE_COUNT];
    size_t count;
} Observed;

static bool run_both(Trial *trial, Arithmetic arithmetic) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const PtxFunction *probe = trial->comparison->code[side]->probes[trial->probe];
        Program *program = &trial->programs[side];
        if (!probe) return false;
        machine_run(program, decode_routine(program, probe->name), &trial->inputs, arithmetic,
                    &trial->outcomes[side]);
        if (!trial->outcomes[side].is_finished) return false;
    }
    return true;
}

/* In steps between neighbouring floats. All NaNs are alike, the two zeros are one step apart, and integers
 * that differ are as far apart as can be. */
static uint64_t distance(uint64_t a, uint64_t b, LaneType type) {
    if (a == b) return 0;
    if (!is_floating(type)) return UINT64_MAX;
    bool a_is_nan = isnan(float_decode(a, type)), b_is_nan = isnan(float_decode(b, type));
    if (a_is_nan || b_is_nan) return a_is_nan == b_is_nan ? 0 : UINT64_MAX;
    uint64_t x = low_bits(a, type.bits - 1), y = low_bits(b, type.bits - 1);
    return (a ^ b) & sign_bit(type) ? x + y + 1 : x > y ? x - y : y - x;
}

static uint64_t farthest(const Observed *observed) {
    uint64_t most = 0;
    for (size_t i = 0; i < observed->count; i++) {
        uint64_t apart = distance(element_at(observed->bytes[SIDE_SUBJECT], observed->layout, i),
                                  element_at(observed->bytes[SIDE_REFERENCE], observed->layout, i),
                                  element_type(observed->layout));
        if (apart > most) most = apart;
    }
    return most;
}

static Observed in_memory(const Trial *trial, const char *verb, Layout layout, size_t offset) {
    return (Observed){verb,
                      layout,
                      {trial->outcomes[0].memory + offset, trial->outcomes[1].memory + offset},
                      SLOT_BYTES * 8 / element_type(layout).bits};
}

/* The one in which the two compilers are farthest apart. */
static Observed worst_value(const Trial *trial) {
    const DeviceFunction *function = trial->comparison->function;
    Layout result = function->result.layout;
    if (result.is_address && trial->probe == PROBE_CALL) result = (Layout){ELEMENT_UNSIGNED, 8, .bytes = 8};
    Observed worst = {
        "returns", result, {trial->outcomes[0].result, trial->outcomes[1].result}, element_count(result)};
    if (trial->probe == PROBE_SEQUENCE)
        worst = in_memory(trial, "returns", result, MEMORY_BYTES - SLOT_BYTES);
    if (!memcmp(trial->outcomes[0].memory, trial->outcomes[1].memory, MEMORY_BYTES)) return worst;
    for (size_t i = 0; i < function->parameters.count; i++) {
        Layout layout = function->parameters.items[i].type.layout;
        Observed stored = in_memory(trial, "stores", layout, slot_offset(function, i));
        if (layout.is_address && farthest(&stored) > farthest(&worst)) worst = stored;
    }
    return worst;
}

static const char *example_of(const Trial *trial, const Observed *observed) {
    Arena *arena = trial->arena;
    return format(arena, "%s %s %s with %s and %s with %s",
                  call_to_text(arena, trial->comparison->function, &trial->inputs), observed->verb,
                  value_to_text(arena, observed->bytes[SIDE_SUBJECT], observed->layout),
                  trial->comparison->names[SIDE_SUBJECT],
                  value_to_text(arena, observed->bytes[SIDE_REFERENCE], observed->layout),
                  trial->comparison->names[SIDE_REFERENCE]);
}

static bool is_approximate(const char *opcode) {
    return strstr(opcode, ".approx") || strstr(opcode, ".full") || strstr(opcode, ".ftz");
}

/* The first opcode of that kind that one compiler uses and the other does not; or NULL. */
static const char *own_opcode(const Trial *trial, Side side, bool (*is_wanted)(const char *)) {
    Strings own = compiled_opcodes(trial->arena, trial->comparison->code[side]),
            other = compiled_opcodes(trial->arena, trial->comparison->code[!side]);
    FOR_EACH(opcode, own) {
        if (is_wanted(*opcode) && !strings_contain(other, *opcode)) return *opcode;
    }
    return NULL;
}

static const char *cause_of_imprecision(const Trial *trial) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const char *opcode = own_opcode(trial, side, is_approximate);
        if (opcode) return format(trial->arena, "only %s uses %s", trial->comparison->names[side], opcode);
    }
    return "they round, or fuse a multiplication and an addition, differently";
}

static const char *instead_of(const Trial *trial, const char *subject, const char *reference) {
    return format(trial->arena, "%s has %s where %s has %s", trial->comparison->names[SIDE_SUBJECT],
                  *subject ? subject : "nothing", trial->comparison->names[SIDE_REFERENCE],
                  *reference ? reference : "nothing");
}

/* Where each compiler has one opcode that the other lacks, or one atomic, that is the likely cause. */
static bool is_telling(const char *opcode) {
    return !starts_with(opcode, "ld.") && !starts_with(opcode, "st.") && !starts_with(opcode, "cvt") &&
           !starts_with(opcode, "call");
}

static const char *cause_of_other_values(const Trial *trial) {
    const char *subject = own_opcode(trial, SIDE_SUBJECT, is_telling),
               *reference = own_opcode(trial, SIDE_REFERENCE, is_telling);
    bool is_short = compiled_opcodes(trial->arena, trial->comparison->code[SIDE_SUBJECT]).count <= 2;
    return subject && reference && is_short ? instead_of(trial, subject, reference) : NULL;
}

static Verdict judge_values(Trial *trial, Harm known) {
    Observed observed = worst_value(trial);
    if (!farthest(&observed)) return (Verdict){.harm = HARM_NONE};
    Trial levelled = *trial;
    bool is_finished = run_both(&levelled, ARITHMETIC_LEVELLED);
    Observed again = worst_value(&levelled);
    bool is_precision =
        farthest(&observed) <= ROUNDING_ULPS || (is_finished && farthest(&again) <= ROUNDING_ULPS);
    if (trial->probe == PROBE_SEQUENCE)
        return (Verdict){is_precision ? HARM_NONE : HARM_EFFECTS,
                         "one call agrees, but beside other loads and stores the values differ",
                         .probe = PROBE_SEQUENCE};
    if (!is_precision)
        return (Verdict){HARM_VALUES, cause_of_other_values(trial), .example = example_of(trial, &observed)};
    if (known <= HARM_PRECISION) return (Verdict){.harm = HARM_NONE};
    const char *cause = cause_of_imprecision(trial);
    /* The emulator makes up the error of an approximate instruction, so its values would be no true example.
     */
    return (Verdict){HARM_PRECISION, cause,
                     .example = own_opcode(trial, SIDE_SUBJECT, is_approximate) ||
                                        own_opcode(trial, SIDE_REFERENCE, is_approximate)
                                    ? NULL
                                    : example_of(trial, &observed)};
}

/* The events of one kind, and of one name unless that is NULL. */
typedef struct {
    size_t count;
    uint64_t total, most, hash;
    Strings names;
} Summary;

static Summary summarise(const Trial *trial, Side side, EventKind kind, const char *name) {
    const Outcome *outcome = &trial->outcomes[side];
    Summary summary = {0};
    for (const Event *event = outcome->events; event < outcome->events + outcome->event_count; event++) {
        if (event->kind != kind || (name && !equal(event->name, name))) continue;
        summary.count++;
        summary.total += event->amount;
        summary.hash +=
            scramble(event->amount + 1); /* in any order, since the two halves of a shuffle have none */
        if (event->amount > summary.most) summary.most = event->amount;
        if (!strings_contain(summary.names, event->name)) list_add(trial->arena, &summary.names, event->name);
    }
    return summary;
}

static Verdict contrast(const Trial *trial, Harm harm, Summary subject, Summary reference) {
    Arena *arena = trial->arena;
    const char *ours = join(arena, subject.names, ", "), *theirs = join(arena, reference.names, ", ");
    const char *cause = instead_of(trial, ours, theirs);
    if (equal(ours, theirs)) cause = format(arena, "they give %s other operands", ours);
    if (equal(ours, theirs) && subject.count != reference.count)
        cause = format(
            arena, "%s%s runs %s %s often", trial->probe == PROBE_SEQUENCE ? "in repeated calls, " : "",
            trial->comparison->names[SIDE_SUBJECT], ours, subject.count < reference.count ? "less" : "more");
    return (Verdict){harm, cause, .probe = trial->probe};
}

/* A cache hint that is lost costs only time, unless it asks for a fresh value. Of a sequence's three loads
 * the first two may be merged, since nothing tells them apart. If the third goes too, it has crossed a store.
 */
static Verdict judge_accesses(const Trial *trial) {
    Summary all = summarise(trial, SIDE_REFERENCE, EVENT_ACCESS, NULL);
    FOR_EACH(name, all.names) {
        Summary subject = summarise(trial, SIDE_SUBJECT, EVENT_ACCESS, *name),
                reference = summarise(trial, SIDE_REFERENCE, EVENT_ACCESS, *name);
        if (subject.total * 2 > reference.total) continue;
        bool is_fresh = strstr(*name, ".cv") || strstr(*name, ".volatile") || strstr(*name, ".relaxed") ||
                        strstr(*name, ".acquire");
        if (subject.count && trial->probe == PROBE_SEQUENCE && !strstr(*name, ".nc"))
            return (Verdict){
                HARM_EFFECTS,
                format(trial->arena,
                       "%s merges two calls into one %s across a store, so the second gives a stale value",
                       trial->comparison->names[SIDE_SUBJECT], *name),
                .probe = trial->probe};
        if (!subject.count)
            return (Verdict){is_fresh ? HARM_EFFECTS : HARM_SPEED, instead_of(trial, "a plain access", *name),
                             .probe = trial->probe};
    }
    return (Verdict){.harm = HARM_NONE};
}

static Verdict worse(Verdict first, Verdict second) {
    return second.harm < first.harm ? second : first;
}

/* An atomic or a fence that reaches further than nvcc's is safe, and only slower. */
static Verdict judge_events(const Trial *trial) {
    Verdict verdict = judge_accesses(trial);
    for (EventKind kind = EVENT_UNKNOWN; kind <= EVENT_FENCE; kind++) {
        if (kind == EVENT_ACCESS) continue;
        Summary subject = summarise(trial, SIDE_SUBJECT, kind, NULL),
                reference = summarise(trial, SIDE_REFERENCE, kind, NULL);
        bool is_weaker =
            kind == EVENT_UNKNOWN
                ? subject.hash != reference.hash
                : subject.most < reference.most || (kind == EVENT_ATOMIC && subject.count < reference.count);
        if (is_weaker || subject.most > reference.most)
            verdict =
                worse(verdict, contrast(trial, is_weaker ? HARM_EFFECTS : HARM_SPEED, subject, reference));
    }
    return verdict;
}

/* The results of an unknown instruction are made up, so if those differ the values say nothing more. */
static Verdict judge_trial(Trial *trial, Harm known) {
    Verdict events = judge_events(trial);
    /* A sequence writes to what it reads, which a load through the read-only cache is promised will not
     * happen. */
    bool is_undefined =
        trial->probe == PROBE_SEQUENCE && summarise(trial, SIDE_REFERENCE, EVENT_ACCESS, "ld.nc").count;
    return events.harm == HARM_EFFECTS || is_undefined ? events : worse(events, judge_values(trial, known));
}

static Verdict run_trials(Arena *arena, const Comparison *comparison) {
    Program programs[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        programs[side] =
            (Program){arena, comparison->code[side]->module, .text = comparison->code[side]->build->ptx};
    Trial trial = {arena, comparison, .programs = programs};
    Verdict verdict = {.harm = HARM_NONE};
    size_t finished = 0, work[SIDE_COUNT] = {0};
    for (unsigned i = 0; i < CALL_TRIALS + SEQUENCE_TRIALS && verdict.harm > HARM_EFFECTS; i++) {
        trial.probe = i < CALL_TRIALS ? PROBE_CALL : PROBE_SEQUENCE;
        make_inputs(comparison->function, trial.probe, i % CALL_TRIALS, &trial.inputs);
        if (!run_both(&trial, ARITHMETIC_FAITHFUL)) continue;
        verdict = worse(verdict, judge_trial(&trial, verdict.harm));
        if (trial.probe != PROBE_CALL) continue;
        finished++;
        for (Side side = 0; side < SIDE_COUNT; side++) work[side] += trial.outcomes[side].work;
    }
    if (!finished) return (Verdict){HARM_UNCHECKED, .cause = "the emulator cannot run it to its end"};
    /* ptxas evens out small differences. */
    if (work[SIDE_SUBJECT] > 2 * work[SIDE_REFERENCE] + 8 * finished)
        verdict =
            worse(verdict, (Verdict){HARM_SPEED,
                                     .cause = format(arena, "%s runs over twice as many instructions of PTX",
                                                     comparison->names[SIDE_SUBJECT])});
    return verdict;
}

/* What the emulator decodes is many times the size of the PTX, so it is freed after each function. */
Verdict judge_function(Arena *arena, const Comparison *comparison) {
    Arena scratch = {0};
    Verdict verdict = run_trials(&scratch, comparison);
    if (verdict.cause) verdict.cause = format(arena, "%s", verdict.cause);
    if (verdict.example) verdict.example = format(arena, "%s", verdict.example);
    arena_free(&scratch);
    return verdict;
}
