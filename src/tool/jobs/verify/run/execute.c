#include "jobs/verify/run/execute.h"

#include "ptx/instruction.h"

#include <string.h>

enum { MOST_INSTRUCTIONS = 100000, MOST_DEPTH = 64, VISIBLE_BYTES = 16 };

typedef struct {
    Program *program;
    Run *run;
    size_t instruction_count, depth;
    uint64_t effect_count, carry;
} Thread;

typedef struct {
    Thread *thread;
    Ram *ram;
    uint64_t *registers;
} Frame;

uint64_t tame_bits(uint64_t bits, PtxType type) {
    if (!type.is_float || type.width < 32) return bits;
    unsigned fraction = type.width == 32 ? 23 : 52;
    uint64_t exponent = (type.width == 32 ? 127 : 1023) + (bits >> 56) % 7;
    return exponent << fraction | (bits & ((UINT64_C(1) << fraction) - 1));
}

static uint64_t term_value(const Frame *frame, const Term *term) {
    return term->kind == TERM_REGISTER ? frame->registers[term->bits] : term->bits;
}

static void assign(Frame *frame, const Term *term, uint64_t bits) {
    if (term->kind == TERM_REGISTER)
        frame->registers[term->bits] = extended(bits, (PtxType){.width = term->type.width});
}

/* An address is the sum of its terms. Braces pack theirs into `width` bits. */
static uint64_t operand_value(const Frame *frame, const Operand *operand, unsigned width) {
    uint64_t value = 0;
    PtxType part = {
        .width = operand->is_sum || operand->terms.count < 2 ? 0 : width / (unsigned)operand->terms.count};
    for (size_t i = 0; i < operand->terms.count; i++)
        value += extended(term_value(frame, &operand->terms.items[i]), part) << i * part.width;
    return value ^ operand->is_negated;
}

static void compute(Frame *frame, const Code *code) {
    const Operator *operator = &code->operator;
    uint64_t inputs[MOST_OPERATOR_INPUTS] = {0};
    for (size_t i = 1; i < code->operands.count; i++) {
        inputs[i - 1] = operand_value(frame, &code->operands.items[i], operator->type.width);
        /* A shift's distance has a type of its own, and so has what mad.wide adds. */
        if (i == 1 || (i == 2 && !starts_with(operator->opcode, "sh")))
            inputs[i - 1] = extended(inputs[i - 1], operator->type);
    }
    uint64_t result = operator->compute(operator, inputs, &frame->thread->run->is_undefined);
    const Operand *target = &code->operands.items[0];
    for (size_t i = 0; i < target->terms.count; i++)
        assign(frame, &target->terms.items[i],
               target->is_pair ? result ^ i : result >> i * (operator->type.width / target->terms.count));
}

static void add_event(Thread *thread, const Code *code, uint64_t digest) {
    Run *run = thread->run;
    list_add(run->ram.arena, &run->events, (Event){code, digest, run->ram.digest});
}

static void load(Frame *frame, const Code *code) {
    PtxType type = code->operator.type;
    uint64_t address = operand_value(frame, &code->operands.items[1], 64);
    bool is_stale = ptx_has_modifier(code->statement->opcode, "nc");
    if (code->is_effect || code->statement->is_inline_asm)
        add_event(frame->thread, code, mix(code->opcode_digest, address));
    FOR_EACH(term, code->operands.items[0].terms) {
        assign(frame, term,
               extended((is_stale ? ram_read_stale : ram_read)(frame->ram, address, type.width / 8), type));
        address += type.width / 8;
    }
}

static void store(Frame *frame, const Code *code) {
    Run *run = frame->thread->run;
    unsigned size = code->operator.type.width / 8;
    uint64_t start = operand_value(frame, &code->operands.items[0], 64), address = start;
    uint64_t digest = mix(code->opcode_digest, start);
    run->watched_stores += start == run->watched;
    FOR_EACH(term, code->operands.items[1].terms) {
        ram_write(frame->ram, address, size, term_value(frame, term));
        digest = mix(digest, ram_read(frame->ram, address, size));
        address += size;
    }
    if (code->is_effect) add_event(frame->thread, code, digest);
}

/* An immediate has no width, so -1 has to count as the 32 ones that a register would hold. */
static uint64_t operand_digest(const Frame *frame, const Operand *operand, PtxType type) {
    if (operand->is_address && (operand->is_sum || operand->terms.count == 1))
        return operand_value(frame, operand, 64);
    uint64_t digest = operand->is_negated;
    FOR_EACH(term, operand->terms) {
        uint64_t bits = extended(term_value(frame, term), type);
        digest = mix(digest, bits >> 31 == UINT64_MAX >> 31 ? (uint32_t)bits : bits);
    }
    return digest;
}

static bool is_commutative(const char *opcode) {
    static const char *const prefixes[] = {"add.", "mul.", "mul24.", "mad.", "fma.", "min.", "max."};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (starts_with(opcode, prefixes[i])) return true;
    return false;
}

static uint64_t inputs_digest(const Frame *frame, const Code *code) {
    const char *opcode = code->statement->opcode;
    uint64_t digest = code->opcode_digest, pair = 0;
    for (size_t i = code->has_result; i < code->operands.count; i++) {
        /* A surface store ignores the bits above its type. */
        PtxType type = {.width = i && starts_with(opcode, "sust.") ? code->operator.type.width : 0};
        uint64_t input = operand_digest(frame, &code->operands.items[i], type);
        if (i <= 2 && is_commutative(opcode))
            pair += input;
        else
            digest = mix(digest, input);
    }
    return mix(mix(digest, pair), ptx_reads_carry(opcode) ? frame->thread->carry : 0);
}

/* An instruction sees the bytes at its address, and an effect changes them. A texture sees nothing change. */
static uint64_t touch_memory(Frame *frame, const Code *code, uint64_t digest) {
    const PtxOperation *operation = ptx_operation(code->statement->opcode);
    FOR_EACH(operand, code->operands) {
        if (!operand->is_address || (operation && !operation->on_surface)) continue;
        digest = mix(digest, frame->thread->effect_count);
        if (operation) continue;
        uint64_t address = operand_value(frame, operand, 64);
        for (unsigned i = 0; i < VISIBLE_BYTES; i += 8)
            digest = mix(digest, ram_read(frame->ram, address + i, 8));
        if (code->is_effect) ram_write(frame->ram, address, 1, digest);
    }
    return digest;
}

static void run_other(Frame *frame, const Code *code) {
    Thread *thread = frame->thread;
    const char *opcode = code->statement->opcode;
    uint64_t digest = touch_memory(frame, code, inputs_digest(frame, code));
    add_event(thread, code, digest);
    thread->effect_count += code->is_effect;
    thread->run->has_stopped = equal(opcode, "trap") || equal(opcode, "exit");
    if (ptx_has_modifier(opcode, "cc")) thread->carry = digest;
    /* The type of a register is no guide: LLVM keeps floats in those of bits. */
    PtxType type = starts_with(opcode, "cvt.") || starts_with(opcode, "t")
                       ? opcode_type(frame->ram->arena, opcode, 1)
                       : code->operator.type;
    for (size_t i = 0; code->has_result && i < code->operands.items[0].terms.count; i++) {
        const Term *term = &code->operands.items[0].terms.items[i];
        assign(frame, term,
               term->type.width == type.width ? tame_bits(mix(digest, i), type) : mix(digest, i));
    }
}

/* A register or a variable of one function gets what one of another holds. */
static void pass(const Frame *from, const Term *source, Frame *to, const Term *target) {
    size_t size = source->kind == TERM_VARIABLE && target->kind == TERM_VARIABLE ? target->size : 1;
    for (size_t done = 0; done < size; done += 8) {
        uint64_t bits = source->kind == TERM_VARIABLE ? ram_read(from->ram, source->bits + done, 8)
                                                      : term_value(from, source);
        if (target->kind == TERM_VARIABLE) ram_write(to->ram, target->bits + done, 8, bits);
        assign(to, target, bits);
    }
}

static Frame frame_for(Thread *thread, const Routine *routine) {
    return (Frame){thread, &thread->run->ram,
                   arena_new(thread->run->ram.arena, uint64_t, routine->register_count)};
}

static void run_routine(Frame *frame, const Routine *routine);

static void call(Frame *frame, const Code *code) {
    const Routine *routine = program_routine(frame->thread->program, code->callee);
    const Operand *results = &code->operands.items[0], *arguments = &code->operands.items[1];
    if (!routine || arguments->terms.count != routine->parameters.count ||
        frame->thread->depth == MOST_DEPTH) {
        frame->thread->run->is_endless = true;
        return;
    }
    Frame inner = frame_for(frame->thread, routine);
    for (size_t i = 0; i < arguments->terms.count; i++)
        pass(frame, &arguments->terms.items[i], &inner, routine->parameters.items[i].terms.items);
    frame->thread->depth++;
    run_routine(&inner, routine);
    frame->thread->depth--;
    for (size_t i = 0;
         routine->results.count && i < results->terms.count && i < routine->results.items[0].terms.count; i++)
        pass(&inner, &routine->results.items[0].terms.items[i], frame, &results->terms.items[i]);
}

static size_t branch_target(const Frame *frame, const Code *code) {
    size_t index = code->operands.count == 2 ? operand_value(frame, &code->operands.items[0], 32) : 0;
    return index < code->targets.count ? code->targets.items[index] : SIZE_MAX;
}

static void run_routine(Frame *frame, const Routine *routine) {
    Run *run = frame->thread->run;
    for (size_t next = 0; next < routine->code.count && !run->has_stopped && !run->is_endless;) {
        const Code *code = &routine->code.items[next++];
        run->is_endless = ++frame->thread->instruction_count > MOST_INSTRUCTIONS;
        if ((term_value(frame, &code->guard) & 1) == code->statement->is_negated) continue;
        switch (code->action) {
        case DO_COMPUTE: compute(frame, code); break;
        case DO_LOAD: load(frame, code); break;
        case DO_STORE: store(frame, code); break;
        case DO_BRANCH: next = branch_target(frame, code); break;
        case DO_CALL: call(frame, code); break;
        case DO_RETURN: return;
        case DO_OTHER: run_other(frame, code); break;
        }
    }
}

void execute(Program *program, const Routine *routine, const uint64_t *arguments, unsigned field_size,
             Run *run) {
    Thread thread = {program, run, 0, 0, 0, 0};
    Frame frame = frame_for(&thread, routine);
    FOR_EACH(parameter, routine->parameters)
    pass(&frame, &(Term){.bits = *arguments++}, &frame, parameter->terms.items);
    run_routine(&frame, routine);
    const Operand *result = routine->results.items;
    for (size_t i = 0; result && i < MOST_RESULTS; i++) {
        if (result->terms.items[0].kind == TERM_VARIABLE)
            run->results[i] = ram_read(&run->ram, result->terms.items[0].bits + i * field_size, field_size);
        else if (i < result->terms.count)
            run->results[i] = term_value(&frame, &result->terms.items[i]);
    }
}
