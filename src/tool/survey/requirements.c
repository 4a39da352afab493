/* All the asm goes into one module, a function for each case of each wrapper, and ptxas reads that module
 * once for each GPU. Its errors have line numbers, which say whose they are. Under a version of PTX that is
 * too old, they also say which version each line needs. */
#include "survey/requirements.h"

#include "catalog/json.h"
#include "catalog/value.h"
#include "ptx/template.h"
#include "toolchain/ptxas.h"
#include "util/name_set.h"

#include <stdlib.h>
#include <string.h>

#define NEEDS_VERSION "requires PTX ISA .version "

enum { HEADER_LINES = 3 };
enum { FIRST_VERSION = 40 }; /* the first that has OLDEST_ARCH */

/* One asm of a subject. */
typedef struct {
    size_t last_line;
    int min_arch, version; /* 0 until known */
    const char *error;     /* from the last run */
} Piece;

/* The asm of one case. Its steps may share registers and blocks, so they cannot be assembled apart. */
typedef struct {
    Strings code; /* of each step */
    Piece *pieces;
    Strings archs;       /* for which ptxas took it */
    const char *refusal; /* ptxas's words for the GPU that the call was compiled for, or else for the first */
    bool is_unreadable;  /* ptxas stops at it, so it is left out from then on */
    bool is_open;        /* it is in the module */
    bool was_taken;      /* for the last plain GPU that ptxas knows */
} Subject;

typedef struct {
    Arena *arena;
    const Toolchain *toolchain;
    const char *help; /* ptxas's, which names the GPUs that it knows */
    int version;      /* the newest that it reads */
    Catalog shipped;  /* read only if ptxas refuses one of texprobe's own probes */
    LIST(Subject *) subjects;
    NameSet by_code;
} Inquiry;

static const char *step_code(Arena *arena, const Step *step, const Instruction *instruction, size_t number) {
    Text code = {.arena = arena};
    Strings operands = {0};
    size_t outputs = strlen(instruction->outputs);
    for (size_t i = 0; i < outputs + step->inputs.count; i++) {
        Machine machine = i < outputs ? machine_of_constraint(instruction->outputs[i])
                                      : instruction_input_machine(instruction, i - outputs);
        const char *operand = machine == MACHINE_COUNT
                                  ? value_immediate(arena, &step->inputs.items[i - outputs])
                                  : format(arena, "%%tp_%zu_%zu", number, i);
        if (machine != MACHINE_COUNT)
            text_add(&code, ".reg .%c%u %s; ", machines[machine].is_float ? 'f' : 'b', machines[machine].bits,
                     operand);
        list_add(arena, &operands, operand);
    }
    text_add(&code, "%s\n",
             template_fill_copy(arena, instruction->template, operands, format(arena, "%zu", number)));
    return code.bytes;
}

/* Many wrappers run the same asm, and share a subject. */
static Subject *subject_of(Inquiry *inquiry, const Wrapper *wrapper, size_t index) {
    Arena *arena = inquiry->arena;
    Strings code = {0};
    FOR_EACH(step, wrapper->steps)
    list_add(arena, &code, step_code(arena, step, step->instructions.items[index], code.count));
    Subject *subject = arena_new(arena, Subject, 1);
    const void *known = name_set_claim(arena, &inquiry->by_code, join(arena, code, ""), subject);
    if (known) return (Subject *)known;
    *subject = (Subject){.code = code, .pieces = arena_new(arena, Piece, code.count), .is_open = true};
    list_add(arena, &inquiry->subjects, subject);
    return subject;
}

/* A function's last line also starts the next one, so that a brace too many or too few is its own error. */
static Text module_text(const Inquiry *inquiry, int version, const char *arch) {
    Text text = {.arena = inquiry->arena};
    text_add(&text, ".version %d.%d\n.target %s\n.address_size 64 .func first() {\n", version / 10,
             version % 10, arch);
    size_t line = HEADER_LINES;
    FOR_EACH(at, inquiry->subjects) {
        Subject *subject = *at;
        for (size_t i = 0; i < subject->code.count; i++) {
            const char *code = subject->is_open ? subject->code.items[i] : "";
            text_add_bytes(&text, code, strlen(code));
            for (; *code; code++) line += *code == '\n';
            subject->pieces[i].last_line = line + (subject->is_open && i + 1 == subject->code.count);
            subject->pieces[i].error = NULL;
        }
        if (subject->is_open) text_add(&text, "} .func after_%zu() {\n", line++);
    }
    text_add(&text, "}\n");
    return text;
}

/* Returns whether the error stopped ptxas, so that it has not read the rest. */
static bool note_error(Inquiry *inquiry, const PtxasError *found) {
    const char *version = strstr(found->words, NEEDS_VERSION);
    FOR_EACH(subject, inquiry->subjects) {
        for (Piece *piece = (*subject)->pieces; piece < (*subject)->pieces + (*subject)->code.count;
             piece++) {
            if (piece->last_line < found->line) continue;
            if (!piece->error) piece->error = found->words;
            char *end;
            long major = version ? strtol(version + strlen(NEEDS_VERSION), &end, 10) : 0;
            int needed = major ? (int)(major * 10 + strtol(end + 1, NULL, 10)) : 0;
            if (needed > piece->version) piece->version = needed;
            if (!found->is_fatal) return false;
            **subject = (Subject){(*subject)->code, (*subject)->pieces, .refusal = piece->error,
                                  .is_unreadable = true};
            return true;
        }
    }
    return false;
}

/* `host` is the GPU that ptxas is told of; it can be newer than the module's. */
static bool assemble(Inquiry *inquiry, int version, const char *arch, const char *host, Error *error) {
    Arena *arena = inquiry->arena;
    for (bool was_stopped = true; was_stopped;) {
        Job job = {.input = module_text(inquiry, version, arch)};
        /* For compute_NN it only parses. */
        strings_add(arena, &job.argv, inquiry->toolchain->toolkit.ptxas,
                    format(arena, "-arch=compute_%s", host + strlen("sm_")), "-m64", JOB_INPUT_PATH, "-o",
                    "/dev/null", NULL);
        if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
        PtxasErrors errors = ptxas_errors(arena, &job);
        bool has_lines = was_stopped = false;
        FOR_EACH(found, errors) {
            if (found->line <= HEADER_LINES) continue;
            has_lines = true;
            was_stopped |= note_error(inquiry, found);
        }
        if (job.status != 0 && !has_lines)
            return fail(error,
                        "ptxas cannot read a module for %s. `texprobe doctor` checks the toolchain.\n%.500s",
                        arch, text_string(&job.errors));
    }
    return true;
}

static bool knows(const Inquiry *inquiry, const char *arch) {
    return strstr(inquiry->help, format(inquiry->arena, "'%s'", arch)) != NULL;
}

static bool ask_about_itself(Inquiry *inquiry, Error *error) {
    Arena *arena = inquiry->arena;
    const char *ptxas = inquiry->toolchain->toolkit.ptxas;
    Job job = {.input = {.arena = arena}};
    strings_add(arena, &job.argv, ptxas, "--help", NULL);
    if (!ptxas_version(arena, ptxas, &inquiry->version, error) || !run_jobs(arena, &job, 1, 1, NULL, error))
        return false;
    inquiry->help = text_string(&job.output);
    return true;
}

static void note_answer(Inquiry *inquiry, Subject *subject, const char *arch) {
    const char *refusal = NULL;
    for (Piece *piece = subject->pieces; piece < subject->pieces + subject->code.count; piece++) {
        if (!piece->error && !piece->min_arch) piece->min_arch = arch_number(arch);
        if (!refusal) refusal = piece->error;
    }
    if (refusal && (!subject->refusal || equal(arch, inquiry->toolchain->arch))) subject->refusal = refusal;
    if (!refusal) list_add(inquiry->arena, &subject->archs, arch);
    if (!arch_is_specific(arch)) subject->was_taken = !refusal;
}

/* A GPU that is newer than ptxas is taken to be like the last that it knows. With `is_upward`, so is every
 * GPU after one that has the asm, which saves asking. */
static bool ask_for_archs(Inquiry *inquiry, Strings all, const char *oldest_known, bool is_upward,
                          Error *error) {
    FOR_EACH(arch, all) {
        const char *host = arch_number(*arch) < arch_number(oldest_known) ? oldest_known : *arch;
        bool has_question = false;
        FOR_EACH(at, inquiry->subjects) {
            (*at)->is_open =
                !(*at)->is_unreadable && knows(inquiry, host) && !(is_upward && (*at)->was_taken);
            has_question |= (*at)->is_open;
        }
        if (has_question && !assemble(inquiry, inquiry->version, *arch, host, error)) return false;
        FOR_EACH(at, inquiry->subjects) {
            if ((*at)->is_open)
                note_answer(inquiry, *at, *arch);
            else if ((*at)->was_taken)
                list_add(inquiry->arena, &(*at)->archs, *arch);
        }
    }
    return true;
}

/* An old ptxas cannot tell an instruction that came after it from a wrong one. For texprobe's own probes the
 * shipped catalog can, since a newer ptxas has answered there. So every toolkit gives the same wrappers. */
static bool take_later_answer(Inquiry *inquiry, const Call *call, size_t index) {
    Error unread;
    if (call->wrapper.origin != ORIGIN_PTX || call->wrapper.steps.count != 1 ||
        (!inquiry->shipped.instructions.count &&
         !catalog_read(inquiry->arena, NULL, &inquiry->shipped, &unread)))
        return false;
    Instruction *instruction = call->wrapper.steps.items[0].instructions.items[index];
    FOR_EACH(known, inquiry->shipped.instructions) {
        if ((*known)->ptx_version <= inquiry->version || (*known)->min_arch ||
            !equal((*known)->template, instruction->template))
            continue;
        instruction->ptx_version = (*known)->ptx_version;
        return true;
    }
    return false;
}

static void take_answer(Inquiry *inquiry, Call *call, size_t index, const Subject *subject) {
    if (!subject->archs.count && take_later_answer(inquiry, call, index)) return;
    Strings archs = {0};
    FOR_EACH(arch, call->archs) {
        if (strings_contain(subject->archs, *arch)) list_add(inquiry->arena, &archs, *arch);
    }
    if (!archs.count && !call->failure)
        call->failure = format(inquiry->arena, "ptxas says: %s",
                               subject->refusal ? subject->refusal : "nothing of its GPUs");
    call->archs = archs;
    for (size_t i = 0; i < subject->code.count; i++) {
        Instruction *instruction = call->wrapper.steps.items[i].instructions.items[index];
        const Piece *piece = &subject->pieces[i];
        instruction->min_arch = piece->min_arch > OLDEST_ARCH ? piece->min_arch : 0;
        instruction->ptx_version = piece->version ? piece->version : FIRST_VERSION;
    }
}

bool requirements_ask(Arena *arena, const Toolchain *toolchain, Strings all, CallPointers calls,
                      Error *error) {
    Inquiry inquiry = {.arena = arena, .toolchain = toolchain};
    LIST(Subject *) in_order = {0};
    CallPointers asked = {0};
    FOR_EACH(call, calls) {
        if ((*call)->failure || !toolchain->toolkit.ptxas) continue;
        list_add(arena, &asked, *call);
        for (size_t i = 0; i < wrapper_case_count(&(*call)->wrapper); i++)
            list_add(arena, &in_order, subject_of(&inquiry, &(*call)->wrapper, i));
    }
    if (!asked.count || !in_order.items) return true;
    if (!ask_about_itself(&inquiry, error)) return false;
    const char *const *oldest_known = all.items;
    while (oldest_known < all.items + all.count - 1 && !knows(&inquiry, *oldest_known)) oldest_known++;
    /* PTX has never taken a texture instruction away, but a user's asm may be for one GPU alone. */
    if (!ask_for_archs(&inquiry, all, *oldest_known, asked.items[0]->wrapper.origin != ORIGIN_USER, error))
        return false;
    FOR_EACH(subject, inquiry.subjects)(*subject)->is_open = !(*subject)->is_unreadable;
    if (!assemble(&inquiry, FIRST_VERSION, all.items[0], *oldest_known, error)) return false;
    Subject **next = in_order.items;
    FOR_EACH(call, asked) {
        for (size_t i = 0; i < wrapper_case_count(&(*call)->wrapper); i++)
            take_answer(&inquiry, *call, i, *next++);
    }
    return true;
}
