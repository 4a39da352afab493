/* kernels/sample.cuh: a list of the plain fetches, for code that samples any texture and must pick the
 * wrapper by its geometry and type. A wrapper is listed if its instruction fetches 32-bit channels and needs
 * only a handle, coordinates, a layer and a level. Each argument is named after the operand that it feeds,
 * whatever the parameter's own name or place. */
#include "emit/emit.h"
#include "ptx/template.h"

#include <string.h>

typedef struct {
    const Wrapper *wrapper;
    PtxInstruction instruction;
    const char **arguments; /* one for each parameter */
    bool indexed;
} Fetch;

static bool has_whole_channels(Type type) {
    if (type_is_void(type) || type.is_pointer || type.lanes % 2) return false;
    return machines[type_field_machine(type)].bits == 32;
}

/* Passes `argument` as the parameter that becomes the operand `item`. Returns that value, or NULL if none
 * does. */
static const Value *feed(Fetch *fetch, const char *item, const char *argument) {
    const Step *step = &fetch->wrapper->steps.items[0];
    int input = template_operand(item) - (int)strlen(step_instruction(step)->outputs);
    if (input < 0 || (size_t)input >= step->inputs.count) return NULL;
    const Value *value = &step->inputs.items[input];
    if (value->source != SOURCE_PARAMETER || fetch->arguments[value->index]) return NULL;
    fetch->arguments[value->index] = argument;
    return value;
}

static bool find_fetch(Arena *arena, const Wrapper *wrapper, Fetch *fetch) {
    *fetch = (Fetch){.wrapper = wrapper};
    if (wrapper->origin != ORIGIN_TOOLKIT || wrapper->is_sparse || wrapper->steps.count != 1 ||
        !has_whole_channels(wrapper->result))
        return false;
    const Instruction *instruction = wrapper_instruction(wrapper);
    if (!instruction_parse(arena, instruction, &fetch->instruction) ||
        !equal(fetch->instruction.operation->name, "tex"))
        return false;

    const PtxGeometry *geometry = fetch->instruction.geometry;
    const PtxOperand *operands = fetch->instruction.operands, *coordinates = &operands[PTX_COORDINATES];
    fetch->arguments = arena_new(arena, const char *, wrapper->parameters.count);
    if (!feed(fetch, operands[PTX_HANDLE].items[0], "handle")) return false;
    if (geometry->layered && !feed(fetch, coordinates->items[0], "layer")) return false;
    if (operands[PTX_LEVEL].count && !feed(fetch, operands[PTX_LEVEL].items[0], "level")) return false;
    for (size_t axis = 0; axis < geometry->dimensions; axis++) {
        const Value *value = feed(fetch, coordinates->items[geometry->layered + axis],
                                  format(arena, "coordinates[%zu]", axis));
        if (!value) return false;
        fetch->indexed = !machines[value->machine].is_float;
    }
    /* A parameter that is left over, such as a gradient, makes the fetch no plain one. */
    for (size_t i = 0; i < wrapper->parameters.count; i++)
        if (!fetch->arguments[i]) return false;
    return true;
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static const char legend[] =
    "// The plain fetches. Define FETCH, and then include this file, as often as you like:\n"
    "//\n"
    "//   FETCH(wrapper, result type, channel type, channels, PTX geometry, coordinate type, coordinates,\n"
    "//         is a cubemap, takes a layer, takes a level, (the wrapper's arguments))\n"
    "//\n"
    "// The arguments are written in terms of `handle`, `coordinates[]`, `layer` and `level`.\n\n";

static void add_fetch(Text *text, const Fetch *fetch) {
    Arena *arena = text->arena;
    const Wrapper *wrapper = fetch->wrapper;
    const PtxGeometry *geometry = fetch->instruction.geometry;
    Type channel = {.scalar = wrapper->result.scalar};
    Strings arguments = {.items = fetch->arguments, .count = wrapper->parameters.count};
    text_add(text, "FETCH(%s, %s, %s, %u, ", wrapper->name, type_c_name(arena, wrapper->result),
             type_c_name(arena, channel), type_field_count(wrapper->result));
    text_add(text, "\"%s\", %s, %zu, ", geometry->name, fetch->indexed ? "int" : "float",
             geometry->dimensions);
    text_add(text, "%s, %s, %s, (%s))\n", truth(geometry->cube), truth(geometry->layered),
             truth(fetch->instruction.operands[PTX_LEVEL].count), join(arena, arguments, ", "));
}

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "kernels/sample.cuh");
    text_add(text, "%s", legend);
    FOR_EACH(wrapper, catalog->wrappers) {
        Fetch fetch;
        if (find_fetch(outputs->arena, wrapper, &fetch)) add_fetch(text, &fetch);
    }
    return true;
}

const Output output_fetches = {.name = "fetches", .needs = &output_c, .emit = emit};
