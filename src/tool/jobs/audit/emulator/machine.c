/* All of PTX's state spaces are one here, so cvta changes nothing. Three ranges of addresses are backed: the
 * caller's memory, a stack for parameters and locals, and the module's variables. */
#include "jobs/audit/emulator/machine.h"

#include <string.h>

enum { STACK_ADDRESS = 0x100000, STACK_BYTES = 32768, MOST_STEPS = 20000 };

typedef struct {
    Program *program;
    Arithmetic arithmetic;
    Outcome *outcome;
    size_t steps, stack_used, registers_used;
    bool carry, is_stuck, has_trapped;
    uint8_t stack[STACK_BYTES];
    uint64_t registers[MOST_REGISTERS];
} Processor;

typedef struct {
    Processor *processor;
    const Routine *routine;
    uint64_t *registers;
} Frame;

uint64_t scramble(uint64_t value) {
    for (int round = 0; round < 3; round++) value = (value ^ value >> 31) * 0x9e3779b97f4a7c15u + 1;
    return value ^ value >> 29;
}

static uint64_t read_term(const Frame *frame, Term term) {
    return (frame->registers[term.reg] + term.number) ^ term.is_negated;
}

/* An operand or a term that the step lacks reads as zero, and is not written. */
static Term term_at(const Decoded *step, size_t operand, size_t index) {
    bool exists = operand < step->operands.count && index < step->operands.items[operand].terms.count;
    return exists ? step->operands.items[operand].terms.items[index] : (Term){0};
}

static size_t term_count(const Decoded *step, size_t operand) {
    return operand < step->operands.count ? step->operands.items[operand].terms.count : 0;
}

static uint64_t get(const Frame *frame, const Decoded *step, size_t operand, size_t index) {
    return read_term(frame, term_at(step, operand, index));
}

static void set_result(Frame *frame, const Decoded *step, size_t index, uint64_t value) {
    size_t reg = term_at(step, 0, index).reg;
    frame->registers[reg] = low_bits(value, frame->routine->registers.items[reg].bits);
}

static void record(Processor *processor, EventKind kind, const char *name, uint64_t amount) {
    Outcome *outcome = processor->outcome;
    if (outcome->event_count == MOST_EVENTS)
        processor->is_stuck = true;
    else
        outcome->events[outcome->event_count++] = (Event){kind, name, amount};
}

/* NULL outside the ranges that are backed. */
static uint8_t *bytes_at(Processor *processor, uint64_t address, size_t size) {
    const Text *constants = &processor->program->constants;
    if (address - MEMORY_ADDRESS <= MEMORY_BYTES - size)
        return processor->outcome->memory + (address - MEMORY_ADDRESS);
    if (address - STACK_ADDRESS <= STACK_BYTES - size) return processor->stack + (address - STACK_ADDRESS);
    if (constants->size >= size && address - CONSTANTS_ADDRESS <= constants->size - size)
        return (uint8_t *)constants->bytes + (address - CONSTANTS_ADDRESS);
    return NULL;
}

static uint64_t load(Processor *processor, uint64_t address, size_t size) {
    const uint8_t *bytes = bytes_at(processor, address, size);
    uint64_t value = 0;
    if (bytes) memcpy(&value, bytes, size);
    processor->is_stuck |= !bytes;
    return value;
}

static void store(Processor *processor, uint64_t address, size_t size, uint64_t value) {
    uint8_t *bytes = address < CONSTANTS_ADDRESS ? bytes_at(processor, address, size) : NULL;
    if (bytes) memcpy(bytes, &value, size);
    processor->is_stuck |= !bytes;
}

static size_t element_bytes(const Decoded *step) {
    return (step->types[0].bits * step->types[0].lanes + 7) / 8;
}

static void access_memory(Frame *frame, const Decoded *step) {
    bool loads = step->op == OP_ld;
    size_t size = element_bytes(step), count = term_count(step, loads ? 0 : 1);
    uint64_t address = get(frame, step, loads ? 1 : 0, 0);
    LaneType whole = {step->types[0].class, (unsigned)size * 8, 1};
    for (size_t i = 0; i < count; i++) {
        if (loads)
            set_result(frame, step, i, extended(load(frame->processor, address + i * size, size), whole));
        else
            store(frame->processor, address + i * size, size, get(frame, step, 1, i));
    }
    if (step->name && address < STACK_ADDRESS)
        record(frame->processor, EVENT_ACCESS, step->name, size * count);
}

static uint64_t reach_of(const Decoded *step) {
    return HAS(step, cta) ? 1 : HAS(step, cluster) ? 2 : HAS(step, sys) ? 4 : 3;
}

static uint64_t combine(const Decoded *step, uint64_t old, uint64_t b, uint64_t c) {
    LaneType type = step->types[0];
    b = low_bits(b, type.bits * type.lanes);
    if (HAS(step, cas)) return old == b ? c : old;
    if (HAS(step, exch)) return b;
    if (HAS(step, inc)) return old >= b ? 0 : old + 1;
    if (HAS(step, dec)) return !old || old > b ? b : old - 1;
    Decoded plain = {.types = {type}};
    plain.op = HAS(step, and)   ? OP_and
               : HAS(step, or)  ? OP_or
               : HAS(step, xor) ? OP_xor
               : HAS(step, min) ? OP_min
               : HAS(step, max) ? OP_max
                                : OP_add;
    uint64_t in[MOST_INPUTS] = {old, b};
    return is_floating(type) ? float_compute(&plain, in, ARITHMETIC_FAITHFUL)
                             : integer_compute(&plain, in, &(bool){false});
}

/* One that orders other accesses counts as a fence too. */
static void atomic(Frame *frame, const Decoded *step) {
    size_t at = step->op == OP_atom, size = element_bytes(step);
    uint64_t address = get(frame, step, at, 0);
    for (size_t i = 0; i < term_count(step, at + 1); i++) {
        uint64_t old = load(frame->processor, address + i * size, size);
        store(frame->processor, address + i * size, size,
              combine(step, old, get(frame, step, at + 1, i), get(frame, step, at + 2, i)));
        if (at) set_result(frame, step, i, old);
    }
    record(frame->processor, EVENT_ATOMIC, step->opcode, reach_of(step));
    if (HAS(step, acquire) || HAS(step, release) || HAS(step, acq_rel))
        record(frame->processor, EVENT_FENCE, step->opcode, reach_of(step));
}

/* Either side may be a vector, whose parts share the type's bits. */
static void move(Frame *frame, const Decoded *step) {
    size_t sources = term_count(step, 1), targets = term_count(step, 0);
    unsigned bits = step->types[0].bits * step->types[0].lanes;
    uint64_t value = 0;
    for (size_t i = 0; i < sources; i++)
        value |= low_bits(get(frame, step, 1, i), bits / (unsigned)sources) << bits / sources * i;
    for (size_t i = 0; i < targets; i++) set_result(frame, step, i, value >> bits / targets * i);
}

static bool with_predicate(const Decoded *step, bool holds, bool other) {
    return HAS(step, and)   ? holds && other
           : HAS(step, or)  ? holds || other
           : HAS(step, xor) ? holds != other
                            : holds;
}

/* setp gives a predicate for each lane, or one and its complement. set gives all ones, or 1.0, in each lane.
 */
static void compare(Frame *frame, const Decoded *step, const uint64_t in[MOST_INPUTS]) {
    LaneType result = step->types[0], source = step->types[step->op == OP_set];
    bool holds[2], flushes = HAS(step, ftz) && frame->processor->arithmetic == ARITHMETIC_FAITHFUL;
    for (unsigned lane = 0; lane < 2; lane++) {
        unsigned shift = source.lanes == 2 ? 16 * lane : 0;
        uint64_t a = in[0] >> shift, b = in[1] >> shift;
        unsigned order =
            is_floating(source) ? float_order(a, b, source, flushes) : integer_order(a, b, source);
        holds[lane] =
            with_predicate(step, ((order & step->comparison) != 0) != (lane >= source.lanes), in[2] & 1);
        if (step->op == OP_setp) set_result(frame, step, lane, holds[lane]);
    }
    if (step->op == OP_setp) return;
    uint64_t yes = is_floating(result) ? float_encode(1, result, ROUND_NEAREST)
                   : source.lanes == 2 ? 0xffff
                                       : UINT64_MAX;
    set_result(frame, step, 0, (holds[0] ? yes : 0) | (source.lanes == 2 && holds[1] ? yes << 16 : 0));
}

static void compute(Frame *frame, const Decoded *step) {
    uint64_t in[MOST_INPUTS];
    for (size_t i = 0; i < MOST_INPUTS; i++) in[i] = get(frame, step, 1 + i, 0);
    if (step->op == OP_setp || step->op == OP_set)
        compare(frame, step, in);
    else if (step->op == OP_selp)
        set_result(frame, step, 0, in[2] & 1 ? in[0] : in[1]);
    else if (is_floating(step->types[0]) || is_floating(step->types[1]))
        set_result(frame, step, 0, float_compute(step, in, frame->processor->arithmetic));
    else
        set_result(frame, step, 0, integer_compute(step, in, &frame->processor->carry));
}

static uint64_t hash_name(const char *name) {
    uint64_t hash = 0;
    for (; *name; name++) hash = hash * 131 + (unsigned char)*name;
    return hash;
}

/* Two compilers may differ in whether a 32-bit -1 is written with 64 bits, and in where they put a variable.
 */
static uint64_t hash_value(uint64_t hash, uint64_t value) {
    if (value >> 32 == UINT32_MAX) value = low_bits(value, 32);
    if (value - STACK_ADDRESS < STACK_BYTES || value - CONSTANTS_ADDRESS < STACK_ADDRESS)
        value = STACK_ADDRESS;
    return scramble(hash ^ value);
}

static bool starts_with_any(const char *name, const char *const *starts) {
    while (*starts && !starts_with(name, *starts)) starts++;
    return *starts;
}

/* A compiler may drop, repeat or move an instruction that only computes, so that is no event. */
static void run_unknown(Frame *frame, const Decoded *step) {
    static const char *const only_reading[] = {"bar.sync",       "bar.warp",  "bar.arrive", "barrier.sync",
                                               "barrier.arrive", "nanosleep", NULL};
    static const char *const only_computing[] = {
        "cvt", "isspacep", "mapa", "getctarank", "bfind", "mbarrier.pending_count",
        "fns", "testp",    "prmt", "min",        "max",   "add",
        "mul", "fma",      NULL};
    bool has_result = step->operands.count && !step->operands.items[0].is_address &&
                      !starts_with_any(step->name, only_reading);
    uint64_t hash = hash_name(step->name);
    for (size_t operand = has_result; operand < step->operands.count; operand++)
        for (size_t i = 0; i < term_count(step, operand); i++)
            hash = hash_value(hash, get(frame, step, operand, i));
    if (!starts_with_any(step->name, only_computing)) {
        record(frame->processor, EVENT_UNKNOWN, step->name, hash);
    }
    for (size_t i = 0; has_result && i < term_count(step, 0); i++)
        set_result(frame, step, i, scramble(scramble(hash) + i));
}

static void run_routine(Processor *processor, const Routine *routine, const uint64_t *addresses);

/* The operands are the names of .param variables: the result's, if there is one, and then the arguments'. */
static void call(Frame *frame, const Decoded *step) {
    Processor *processor = frame->processor;
    uint64_t addresses[MOST_ARGUMENTS + 1] = {0}, hash = hash_name(step->callee);
    size_t count = 0;
    FOR_EACH(operand, step->operands) {
        FOR_EACH(term, operand->terms) {
            size_t bytes = frame->routine->registers.items[term->reg].bytes;
            if (count < COUNT(addresses)) addresses[count++] = read_term(frame, *term);
            hash = hash_value(hash, load(processor, read_term(frame, *term), bytes < 8 ? bytes : 8));
        }
    }
    const Routine *callee = decode_routine(processor->program, step->callee);
    if (!callee)
        record(processor, EVENT_UNKNOWN, step->callee, hash);
    else if (count == callee->result_count + callee->parameter_count)
        run_routine(processor, callee, addresses);
    else
        processor->is_stuck = true;
}

/* Returns the index of the step to run next. */
static size_t run_step(Frame *frame, const Decoded *step, size_t next) {
    Processor *processor = frame->processor;
    switch (step->op) {
    case OP_cvta:
        processor->is_stuck |= get(frame, step, 1, 0) > UINT32_MAX; /* it is no address of ours */
        move(frame, step);
        return next;
    case OP_mov: move(frame, step); return next;
    case OP_ld:
    case OP_st: access_memory(frame, step); return next;
    case OP_ret: return SIZE_MAX;
    case OP_bra:
    case OP_brx: {
        uint64_t choice = step->op == OP_brx ? get(frame, step, 0, 0) : 0;
        processor->is_stuck |= choice >= step->targets.count;
        return choice < step->targets.count ? step->targets.items[choice] : SIZE_MAX;
    }
    case OP_trap:
        record(processor, EVENT_UNKNOWN, step->name, 0);
        processor->has_trapped = true;
        break;
    case OP_atom:
    case OP_red: atomic(frame, step); break;
    case OP_membar:
    case OP_fence: record(processor, EVENT_FENCE, step->opcode, reach_of(step)); break;
    case OP_call: call(frame, step); break;
    case OP_UNKNOWN: run_unknown(frame, step); break;
    default: compute(frame, step);
    }
    processor->outcome->work++;
    return next;
}

static uint64_t push(Processor *processor, size_t bytes) {
    size_t start = processor->stack_used, size = (bytes + 15) / 16 * 16;
    processor->is_stuck |= size > STACK_BYTES - start;
    if (processor->is_stuck) return STACK_ADDRESS;
    memset(processor->stack + start, 0, size);
    processor->stack_used += size;
    return STACK_ADDRESS + start;
}

/* `addresses` are those of its result and its parameters. */
static void run_routine(Processor *processor, const Routine *routine, const uint64_t *addresses) {
    size_t stack_used = processor->stack_used, count = routine->registers.count;
    processor->is_stuck |= count > MOST_REGISTERS - processor->registers_used;
    if (processor->is_stuck) return;
    Frame frame = {processor, routine, processor->registers + processor->registers_used};
    processor->registers_used += count;
    for (size_t i = 0; i < count; i++) {
        size_t bytes = routine->registers.items[i].bytes;
        bool is_given = i >= 1 && i <= routine->result_count + routine->parameter_count;
        frame.registers[i] = is_given ? addresses[i - 1] : bytes ? push(processor, bytes) : 0;
    }
    for (size_t at = 0; at < routine->steps.count && !processor->is_stuck && !processor->has_trapped;) {
        const Decoded *step = &routine->steps.items[at++];
        if (read_term(&frame, step->guard) & 1) at = run_step(&frame, step, at);
        processor->is_stuck |= ++processor->steps > MOST_STEPS;
    }
    processor->registers_used -= count;
    processor->stack_used = stack_used;
}

static uint64_t push_value(Processor *processor, const void *bytes, size_t size) {
    uint64_t address = push(processor, VALUE_BYTES);
    memcpy(processor->stack + (address - STACK_ADDRESS), bytes, size);
    return address;
}

/* A struct with a copy constructor, such as __half2, is passed by its address, and returned through an
 * address that comes before the arguments. Any other struct is an array of bytes. */
static void pass_arguments(Processor *processor, const Routine *routine, const Inputs *inputs,
                           uint64_t *addresses) {
    uint64_t result = push(processor, VALUE_BYTES);
    size_t next = 0;
    if (routine->result_count) addresses[next++] = result;
    if (routine->parameter_count > inputs->argument_count)
        addresses[next++] = push_value(processor, &result, sizeof result);
    for (size_t i = 0; i < inputs->argument_count; i++, next++) {
        uint64_t address = push_value(processor, inputs->arguments[i], VALUE_BYTES);
        bool is_indirect = inputs->is_struct[i] && !routine->registers.items[1 + next].is_array;
        addresses[next] = is_indirect ? push_value(processor, &address, sizeof address) : address;
    }
}

void machine_run(Program *program, const Routine *routine, const Inputs *inputs, Arithmetic arithmetic,
                 Outcome *outcome) {
    Processor processor; /* its two large arrays are cleared as they come into use */
    memset(&processor, 0, offsetof(Processor, stack));
    processor.program = program, processor.arithmetic = arithmetic, processor.outcome = outcome;
    memset(outcome, 0, sizeof *outcome);
    size_t hidden = routine->result_count + routine->parameter_count - inputs->argument_count;
    if (inputs->argument_count > MOST_ARGUMENTS || hidden > 1) return;
    memcpy(outcome->memory, inputs->memory, MEMORY_BYTES);
    uint64_t addresses[MOST_ARGUMENTS + 1] = {0};
    pass_arguments(&processor, routine, inputs, addresses);
    run_routine(&processor, routine, addresses);
    memcpy(outcome->result, processor.stack, VALUE_BYTES); /* it was pushed first */
    outcome->is_finished = !processor.is_stuck;
}
