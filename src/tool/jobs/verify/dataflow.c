/* The kernel is run once from top to bottom, on symbols. Its selector is a constant, so it has no branches
 * but those inside a user's asm, and there the text is the same on both sides of any comparison. */
#include "jobs/verify/dataflow.h"

#include "jobs/verify/arithmetic.h"
#include "ptx/instruction.h"
#include "ptx/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

enum { MOST_FIELDS = 4, MOST_INPUTS = 4 };

typedef struct {
    const char *name;
    Bits bits;
} Register;

/* What a pointer parameter points to. */
typedef struct {
    Bits fields[MOST_FIELDS];
    bool is_written[MOST_FIELDS];
} Target;

typedef struct {
    Arena *arena;
    const Case *item;
    Symbols symbols;
    PtxVariables declarations;
    LIST(Register) registers;
    Target *targets; /* one for each of the kernel's parameters */
    unsigned instruction_count, output_count;
    Dataflow dataflow;
} Run;

/* 0 if the name is no declared register's. */
static unsigned declared_width(const Run *run, const char *name) {
    for (size_t i = run->declarations.count; i--;) {
        const PtxVariable *declared = &run->declarations.items[i];
        if (!starts_with(name, declared->name)) continue;
        char next = name[strlen(declared->name)];
        if (declared->run ? isdigit((unsigned char)next) : !next) return ptx_type(declared->type).width;
    }
    return 0;
}

static unsigned register_width(const Run *run, const char *name) {
    unsigned width = declared_width(run, name);
    return width ? width : REGISTER_BITS;
}

static void assign(Run *run, const char *name, Bits bits) {
    list_add(run->arena, &run->registers,
             (Register){name, bits_field(&bits, 0, register_width(run, name), false)});
}

static Bits value_of(Run *run, const char *word) {
    for (size_t i = run->registers.count; i--;)
        if (equal(run->registers.items[i].name, word)) return run->registers.items[i].bits;
    bool is_float = word[0] == '0' && word[1] && strchr("fFdD", word[1]);
    char *end;
    uint64_t number = is_float ? strtoull(word + 2, &end, 16) : strtoull(word, &end, 0);
    if (end > word && (!*end || equal(end, "U"))) return bits_constant(number);
    return bits_symbol(&run->symbols, declared_width(run, word) ? "undefined" : word, REGISTER_BITS);
}

static const char *text_of(Run *run, const char *word, unsigned width) {
    Bits bits = value_of(run, word);
    bits = bits_field(&bits, 0, width, false);
    return bits_text(&run->symbols, &bits);
}

/* The operand, with each register replaced by what it holds. */
static const char *resolve(Run *run, const char *operand) {
    Text text = {.arena = run->arena};
    while (*operand) {
        size_t size = strcspn(operand, "{}[],|+!" SPACES);
        if (size) text_add(&text, "%s", text_of(run, copy_bytes(run->arena, operand, size), REGISTER_BITS));
        if (!size && !strchr(SPACES, *operand)) text_add(&text, "%c%s", *operand, *operand == ',' ? " " : "");
        operand += size ? size : 1;
    }
    return text_string(&text);
}

/* What the statement's guard holds; NULL if it has none. */
static const char *guard_of(Run *run, const PtxStatement *statement) {
    if (!statement->guard) return NULL;
    return format(run->arena, "%s%s", statement->is_negated ? "!" : "", resolve(run, statement->guard));
}

/* The facts of a second instruction are "instruction 2", "coordinates 2". */
static void add_instruction_fact(Run *run, const char *name, const char *value) {
    if (run->instruction_count > 1) name = format(run->arena, "%s %u", name, run->instruction_count);
    list_add(run->arena, &run->dataflow.facts, (Fact){name, value});
}

static void add_instruction(Run *run, const PtxStatement *statement, const char *line) {
    const char *guard = statement->guard ? format(run->arena, "@%s ", guard_of(run, statement)) : "";
    run->instruction_count++;
    add_instruction_fact(run, "instruction", format(run->arena, "%s%s", guard, statement->opcode));
    list_add(run->arena, &run->dataflow.lines, format(run->arena, "%s%s", guard, line));
}

static bool run_texture(Run *run, const PtxStatement *statement) {
    PtxInstruction registers;
    Error unused;
    if (!ptx_operation(statement->opcode) || !ptx_parse(run->arena, statement->text, &registers, &unused))
        return false;
    PtxInstruction sources = registers;
    /* Inputs first: a result may land in the register of one. A store ignores the bits above its type. */
    for (int role = PTX_ROLE_COUNT - 1; role > PTX_RESIDENT; role--) {
        unsigned width = role == PTX_VALUE     ? opcode_type(run->arena, statement->opcode, 0).width
                         : role <= PTX_SAMPLER ? REGISTER_BITS
                                               : 32;
        PtxOperand *operand = &sources.operands[role];
        for (size_t i = 0; i < operand->count; i++)
            operand->items[i] = text_of(run, operand->items[i], width);
    }
    for (int role = PTX_RESULT; role <= PTX_RESIDENT; role++) {
        for (size_t i = 0; i < registers.operands[role].count; i++) {
            const char *name = registers.operands[role].items[i];
            const char *output = format(run->arena, "$%u", run->output_count++);
            assign(run, name, bits_symbol(&run->symbols, output, register_width(run, name)));
            sources.operands[role].items[i] = output;
        }
    }
    add_instruction(run, statement, ptx_print(run->arena, &sources));
    for (PtxRole role = PTX_RESIDENT; role < PTX_ROLE_COUNT; role++) {
        Strings items = {.items = sources.operands[role].items, .count = sources.operands[role].count};
        if (items.count) add_instruction_fact(run, ptx_role_name(role), join(run->arena, items, ", "));
    }
    return true;
}

/* Splits "[base+offset]" into the text of the base, and the offset in bits. */
static const char *read_address(Run *run, const char *operand, size_t *offset) {
    Strings words = ptx_operand_words(run->arena, operand);
    *offset = words.count > 1 ? strtoul(words.items[1], NULL, 0) * 8 : 0;
    return words.count ? text_of(run, words.items[0], REGISTER_BITS) : "";
}

static bool run_load(Run *run, const PtxStatement *statement) {
    if (!starts_with(statement->opcode, "ld.param") || statement->operands.count != 2) return false;
    size_t offset;
    const char *base = read_address(run, statement->operands.items[1], &offset);
    const char *prefix = format(run->arena, "%s_param_", run->item->kernel);
    size_t position = starts_with(base, prefix) ? strtoul(base + strlen(prefix), NULL, 10) : SIZE_MAX;
    if (position >= run->item->parameters.count) return false;

    const KernelParameter *parameter = &run->item->parameters.items[position];
    unsigned width = machines[type_field_machine(parameter->type)].bits;
    if (parameter->type.scalar->kind == SCALAR_BOOL) width = 1;
    Bits value = bits_symbol(&run->symbols, parameter->name, parameter->is_pointer ? REGISTER_BITS : width);
    PtxType type = opcode_type(run->arena, statement->opcode, 0);
    assign(run, statement->operands.items[0], bits_field(&value, offset, type.width, type.is_signed));
    return true;
}

static bool run_store(Run *run, const PtxStatement *statement) {
    if (!starts_with(statement->opcode, "st.") || statement->operands.count != 2) return false;
    size_t offset;
    const char *base = read_address(run, statement->operands.items[0], &offset);
    unsigned stored = opcode_type(run->arena, statement->opcode, 0).width;
    Strings words = ptx_operand_words(run->arena, statement->operands.items[1]);
    FOR_EACH(parameter, run->item->parameters) {
        size_t count = type_field_count(parameter->type);
        if (!parameter->is_pointer || !count || !equal(parameter->name, base)) continue;
        unsigned width = machines[type_field_machine(parameter->type)].bits;
        if (offset > count * width || offset + words.count * stored > count * width) return false;
        Target *target = &run->targets[parameter - run->item->parameters.items];
        FOR_EACH(word, words) {
            Bits value = value_of(run, *word);
            for (unsigned done = 0; done < stored; done += 8, offset += 8) {
                Bits byte = bits_field(&value, done, 8, false);
                bits_insert(&target->fields[offset / width], offset % width, 8, &byte);
                target->is_written[offset / width] = true;
            }
        }
        return true;
    }
    return false;
}

/* Braces, which only mov takes, pack several registers into one value or unpack it into them. */
static bool run_arithmetic(Run *run, const PtxStatement *statement) {
    Strings operands = statement->operands;
    if (operands.count < 2 || operands.count > 1 + MOST_INPUTS || strchr(operands.items[0], '|'))
        return false;
    unsigned width = opcode_type(run->arena, statement->opcode, 0).width;
    Bits inputs[MOST_INPUTS] = {0}, result;
    for (size_t i = 1; i < operands.count; i++) {
        Strings words = ptx_operand_words(run->arena, operands.items[i]);
        for (size_t part = 0; part < words.count; part++) {
            Bits value = value_of(run, words.items[part]);
            size_t size = words.count > 1 ? width / words.count : REGISTER_BITS;
            bits_insert(&inputs[i - 1], part * size, size, &value);
        }
    }
    if (!arithmetic_evaluate(&run->symbols, statement->opcode, inputs, operands.count - 1, &result))
        return false;
    Strings names = ptx_operand_words(run->arena, operands.items[0]);
    for (size_t part = 0; part < names.count; part++) {
        size_t size = names.count > 1 ? width / names.count : REGISTER_BITS;
        assign(run, names.items[part], bits_field(&result, part * size, size, false));
    }
    return true;
}

/* Any other instruction gives a symbol named after it and its inputs. If it writes no register, or touches
 * memory, it matters even when nothing uses it, and so it is a fact. */
static void run_other(Run *run, const PtxStatement *statement) {
    Arena *arena = run->arena;
    Strings operands = statement->operands, names = {0}, inputs = {0};
    if (operands.count > 1 && *operands.items[0] != '[')
        names = ptx_operand_words(run->arena, operands.items[0]);
    /* A label may hold the number that the compiler gives each copy of an asm. */
    for (size_t i = names.count != 0; i < operands.count && !starts_with(statement->opcode, "bra"); i++)
        list_add(arena, &inputs, resolve(run, operands.items[i]));
    const char *sources = join(arena, inputs, ", ");
    if (!names.count || strchr(statement->text, '[') || !declared_width(run, names.items[0])) {
        add_instruction(run, statement, format(arena, "%s %s;", statement->opcode, sources));
        add_instruction_fact(run, "operands", sources);
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *value = format(arena, "%s(%s)", statement->opcode, sources);
        if (names.count > 1) value = format(arena, "%s.%zu", value, i);
        if (statement->guard)
            value = format(arena, "(%s ? %s : %s)", guard_of(run, statement), value,
                           resolve(run, names.items[i]));
        assign(run, names.items[i], bits_symbol(&run->symbols, value, register_width(run, names.items[i])));
    }
}

static void run_statement(Run *run, const PtxStatement *statement) {
    PtxVariables declared = ptx_variables(run->arena, statement->text);
    FOR_EACH(variable, declared) {
        if (equal(variable->space, "reg")) list_add(run->arena, &run->declarations, *variable);
    }
    if (statement->kind != PTX_INSTRUCTION || equal(statement->text, "ret")) return;
    if (run_texture(run, statement)) return;
    if (statement->guard ||
        !(run_load(run, statement) || run_store(run, statement) || run_arithmetic(run, statement)))
        run_other(run, statement);
}

static void add_stores(Run *run, const KernelParameter *parameter, const Target *target) {
    Strings fields = {0};
    bool is_written = false;
    for (unsigned i = 0; i < type_field_count(parameter->type); i++) {
        const char *value =
            target->is_written[i] ? bits_text(&run->symbols, &target->fields[i]) : "unwritten";
        list_add(run->arena, &fields, value);
        if (!target->is_written[i]) continue;
        is_written = true;
        list_add(run->arena, &run->dataflow.facts,
                 (Fact){type_field_of(run->arena, parameter->type, parameter->name, i), value});
    }
    if (is_written)
        list_add(run->arena, &run->dataflow.lines,
                 format(run->arena, parameter->type.lanes ? "%s = {%s};" : "%s = %s;", parameter->name,
                        join(run->arena, fields, ", ")));
}

Dataflow dataflow_read(Arena *arena, const Case *item, const char *ptx) {
    Arena scratch = {0};
    Run run = {.arena = &scratch, .item = item, .symbols = {.arena = &scratch}};
    run.targets = arena_new(&scratch, Target, item->parameters.count);
    PtxStatements statements = ptx_read_statements(&scratch, ptx + strcspn(ptx, "{"));
    FOR_EACH(statement, statements) run_statement(&run, statement);
    for (size_t i = 0; i < item->parameters.count; i++)
        add_stores(&run, &item->parameters.items[i], &run.targets[i]);

    Dataflow kept = {0};
    FOR_EACH(line, run.dataflow.lines) list_add(arena, &kept.lines, format(arena, "%s", *line));
    FOR_EACH(fact, run.dataflow.facts) {
        list_add(arena, &kept.facts,
                 (Fact){format(arena, "%s", fact->name), format(arena, "%s", fact->value)});
    }
    arena_free(&scratch);
    return kept;
}

const char *dataflow_fact(const Dataflow *dataflow, const char *name) {
    FOR_EACH(fact, dataflow->facts) {
        if (equal(fact->name, name)) return fact->value;
    }
    return NULL;
}

Mismatches dataflow_compare(Arena *arena, const Dataflow *expected, const Dataflow *found) {
    Mismatches mismatches = {0};
    FOR_EACH(fact, expected->facts) {
        const char *other = dataflow_fact(found, fact->name);
        if (!equal(fact->value, other))
            list_add(arena, &mismatches, (Mismatch){fact->name, fact->value, other});
    }
    FOR_EACH(fact, found->facts) {
        if (!dataflow_fact(expected, fact->name))
            list_add(arena, &mismatches, (Mismatch){fact->name, NULL, fact->value});
    }
    return mismatches;
}
