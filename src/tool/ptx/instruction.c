#include "ptx/instruction.h"

#include <ctype.h>
#include <string.h>

static const PtxOperation operations[] = {
    {"tex", .has_result = true},
    {"tld4", .has_result = true},
    {"txq", .has_result = true, .is_query = true},
    {"suld", .on_surface = true, .has_result = true},
    {"sust", .on_surface = true},
    {"sured", .on_surface = true},
    {"suq", .on_surface = true, .has_result = true, .is_query = true},
};

static const PtxGeometry geometries[] = {
    {"1d", .dimensions = 1},
    {"2d", .dimensions = 2},
    {"3d", .dimensions = 3},
    {"a1d", 1, .layered = true},
    {"a2d", 2, .layered = true},
    {"cube", 3, .cube = true},
    {"acube", 3, .layered = true, .cube = true},
    {"2dms", 2, .multisample = true},
    {"a2dms", 2, .layered = true, .multisample = true},
};

static const char *const role_names[PTX_ROLE_COUNT] = {
    "result",     "resident",   "handle", "sampler", "coordinates", "level",
    "gradient_x", "gradient_y", "offset", "compare", "value",
};

static const char spaces[] = " \t\r\n";

const char *ptx_role_name(PtxRole role) {
    return role_names[role];
}

const PtxOperation *ptx_operation(const char *text) {
    for (size_t i = 0; i < COUNT(operations); i++)
        if (starts_with(text, operations[i].name) && text[strlen(operations[i].name)] == '.')
            return &operations[i];
    return NULL;
}

bool ptx_is_fetch(const char *text) {
    const PtxOperation *operation = ptx_operation(text);
    return operation && operation->has_result && !operation->is_query;
}

bool ptx_reads_carry(const char *opcode) {
    return starts_with(opcode, "addc.") || starts_with(opcode, "subc.") || starts_with(opcode, "madc.");
}

bool ptx_has_modifier(const char *opcode, const char *modifier) {
    size_t size = strlen(modifier);
    for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (starts_with(dot + 1, modifier) && (dot[size + 1] == '.' || !dot[size + 1])) return true;
    return false;
}

typedef struct {
    Arena *arena;
    const char *at;
} Reader;

static bool accept(Reader *reader, char mark) {
    reader->at += strspn(reader->at, spaces);
    if (*reader->at != mark) return false;
    if (mark) reader->at++;
    return true;
}

static const char *read_word(Reader *reader) {
    const char *start = reader->at += strspn(reader->at, spaces);
    while (isalnum((unsigned char)*reader->at) || (*reader->at && strchr("%$_.-:", *reader->at)))
        reader->at++;
    return reader->at > start ? copy_bytes(reader->arena, start, (size_t)(reader->at - start)) : NULL;
}

static bool read_operand(Reader *reader, PtxOperand *operand) {
    *operand = (PtxOperand){.braced = accept(reader, '{')};
    do {
        const char *word = read_word(reader);
        if (!word || operand->count == COUNT(operand->items)) return false;
        operand->items[operand->count++] = word;
    } while (operand->braced && accept(reader, ','));
    return !operand->braced || accept(reader, '}');
}

static bool read_next(Reader *reader, PtxOperand *operand) {
    return accept(reader, ',') && read_operand(reader, operand);
}

static bool read_address(Reader *reader, const PtxOperation *operation, PtxOperand *operands) {
    if (!accept(reader, '[') || !read_operand(reader, &operands[PTX_HANDLE])) return false;
    if (!operation->is_query && !read_next(reader, &operands[PTX_COORDINATES])) return false;
    if (accept(reader, ']')) return true;
    if (operation->is_query) return false;
    operands[PTX_SAMPLER] = operands[PTX_COORDINATES];
    return read_next(reader, &operands[PTX_COORDINATES]) && accept(reader, ']');
}

static bool read_operands(Reader *reader, PtxInstruction *instruction) {
    PtxOperand *operands = instruction->operands;
    if (instruction->operation->has_result) {
        if (!read_operand(reader, &operands[PTX_RESULT])) return false;
        if (accept(reader, '|') && !read_operand(reader, &operands[PTX_RESIDENT])) return false;
        if (!accept(reader, ',')) return false;
    }
    if (!read_address(reader, instruction->operation, operands)) return false;
    if (!instruction->operation->has_result) return read_next(reader, &operands[PTX_VALUE]);
    if (ptx_has_modifier(instruction->opcode, "level") && !read_next(reader, &operands[PTX_LEVEL]))
        return false;
    if (ptx_has_modifier(instruction->opcode, "grad") &&
        !(read_next(reader, &operands[PTX_GRADIENT_X]) && read_next(reader, &operands[PTX_GRADIENT_Y])))
        return false;
    /* Both of the last two are optional. An offset is a vector, and the depth to compare with is not. */
    while (!operands[PTX_COMPARE].count && accept(reader, ',')) {
        PtxOperand operand;
        if (!read_operand(reader, &operand) || (operand.braced && operands[PTX_OFFSET].count)) return false;
        operands[operand.braced ? PTX_OFFSET : PTX_COMPARE] = operand;
    }
    return true;
}

bool ptx_parse(Arena *arena, const char *statement, PtxInstruction *instruction, Error *error) {
    Reader reader = {arena, statement};
    const char *opcode = read_word(&reader);
    *instruction = (PtxInstruction){.opcode = opcode, .operation = opcode ? ptx_operation(opcode) : NULL};
    if (!instruction->operation)
        return fail(error, "\"%.200s\" is not a texture or surface instruction.", statement);
    for (size_t i = 0; i < COUNT(geometries); i++)
        if (ptx_has_modifier(opcode, geometries[i].name)) instruction->geometry = &geometries[i];
    if (!instruction->geometry && !instruction->operation->is_query)
        return fail(error, "%.200s names no geometry, such as .2d.", opcode);
    bool whole = read_operands(&reader, instruction);
    if (whole) accept(&reader, ';');
    return (whole && accept(&reader, '\0')) ||
           fail(error, "the operands of %.200s are malformed at \"%.40s\".", opcode, reader.at);
}

const char *ptx_print(Arena *arena, const PtxInstruction *instruction) {
    Text text = {.arena = arena};
    text_add(&text, "%s", instruction->opcode);
    const char *separator = " ";
    for (int role = 0; role < PTX_ROLE_COUNT; role++) {
        const PtxOperand *operand = &instruction->operands[role];
        if (operand->count) {
            text_add(&text, "%s%s%s", role == PTX_RESIDENT ? "|" : separator, role == PTX_HANDLE ? "[" : "",
                     operand->braced ? "{" : "");
            for (size_t i = 0; i < operand->count; i++)
                text_add(&text, "%s%s", i ? ", " : "", operand->items[i]);
            if (operand->braced) text_add(&text, "}");
            separator = ", ";
        }
        if (role == PTX_COORDINATES) text_add(&text, "]");
    }
    text_add(&text, ";");
    return text.bytes;
}
