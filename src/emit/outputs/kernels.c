/* kernels/sample.cuh: the kernels of tp_sample and tp_resample. A wrapper gets them if its instruction is a
 * plain fetch of 32-bit channels, and each argument is chosen by the operand that it feeds, whatever its name
 * or place. The loops round the fetch are in src/runtime/sample_loops.cuh. */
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
    int input = template_operand(item) - (int)strlen(step->instructions.items[0]->outputs);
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
    const Instruction *instruction = wrapper->steps.items[0].instructions.items[0];
    if (!template_parse(arena, instruction->template, &fetch->instruction) ||
        !equal(fetch->instruction.operation->name, "tex"))
        return false;

    const PtxGeometry *geometry = fetch->instruction.geometry;
    const PtxOperand *operands = fetch->instruction.operands, *coordinates = &operands[PTX_COORDINATES];
    fetch->arguments = arena_new(arena, const char *, wrapper->parameters.count);
    if (!feed(fetch, operands[PTX_HANDLE].items[0], "handle")) return false;
    if (geometry->layered && !feed(fetch, coordinates->items[0], "point.layer")) return false;
    if (operands[PTX_LEVEL].count && !feed(fetch, operands[PTX_LEVEL].items[0], "point.lod")) return false;
    for (size_t axis = 0; axis < geometry->dimensions; axis++) {
        const Value *value = feed(fetch, coordinates->items[geometry->layered + axis],
                                  format(arena, "point.coords[%zu]", axis));
        if (!value) return false;
        fetch->indexed = !machines[value->machine].is_float;
    }
    /* A parameter that is left over, such as a gradient, is one that tp_sample has no value for. */
    for (size_t i = 0; i < wrapper->parameters.count; i++)
        if (!fetch->arguments[i]) return false;
    return true;
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static const char *channel_kind(Type type) {
    if (type.scalar->kind == SCALAR_FLOAT) return "cudaChannelFormatKindFloat";
    return type.scalar->kind == SCALAR_SIGNED ? "cudaChannelFormatKindSigned"
                                              : "cudaChannelFormatKindUnsigned";
}

static void add_fetch(Text *text, Text *table, const Fetch *fetch) {
    Arena *arena = text->arena;
    const Wrapper *wrapper = fetch->wrapper;
    const PtxGeometry *geometry = fetch->instruction.geometry;
    const char *has_lod = truth(fetch->instruction.operands[PTX_LEVEL].count);
    const char *name = format(arena, "fetch_%s", wrapper->name);
    Strings arguments = {.items = fetch->arguments, .count = wrapper->parameters.count};
    text_add(text, "\nstruct %s : FetchOf<%s, %s, %zu, %s, %s> {\n", name,
             type_c_name(arena, wrapper->result), fetch->indexed ? "int" : "float", geometry->dimensions,
             truth(geometry->layered), has_lod);
    text_add(text, "    static __device__ Value fetch(tp_handle handle, const Point &point) {\n");
    text_add(text, "        return %s(%s);\n    }\n};\n", wrapper->name, join(arena, arguments, ", "));

    bool is_grid = geometry->dimensions > 1 && !geometry->cube && !fetch->indexed;
    text_add(table, "    {{\"%s\", %s, %s, %s, %u},\n     sample<%s>, %s},\n", geometry->name,
             truth(fetch->indexed), has_lod, channel_kind(wrapper->result), type_field_count(wrapper->result),
             name, is_grid ? format(arena, "resample<%s>", name) : "nullptr");
}

bool emit_kernels(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    Text *text = output_open(outputs, "kernels/sample.cuh"), table = {.arena = outputs->arena};
    text_add(text, "// The kernels of tp_sample and tp_resample. Include sample_loops.cuh first.\n"
                   "#include <texprobe/device.h>\n\nnamespace {\n");
    for (size_t i = 0; i < catalog->wrappers.count; i++) {
        Fetch fetch;
        if (find_fetch(outputs->arena, &catalog->wrappers.items[i], &fetch)) add_fetch(text, &table, &fetch);
    }
    text_add(text, "\nconst Kernels kernels[] = {\n%s};\n\n} // namespace\n", text_string(&table));
    return true;
}
