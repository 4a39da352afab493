#include "jobs/lookup/meaning.h"

#include "catalog/role.h"
#include "ptx/template.h"

static const char *coordinate_meaning(Arena *arena, const PtxInstruction *ptx, Purpose purpose) {
    char axis = "xyz"[purpose.place];
    if (purpose.unit == UNIT_DIRECTION) return format(arena, "%c of the direction", axis);
    if (ptx->operation->on_surface && axis == 'x')
        return format(arena, "x coordinate, in %s", unit_names[purpose.unit]);
    bool is_index = !ptx->operation->on_surface && purpose.unit == UNIT_TEXELS;
    return format(arena, "%c coordinate%s", axis, is_index ? ", a texel's index" : "");
}

static const char *result_meaning(Arena *arena, const PtxInstruction *ptx, size_t index) {
    static const char *const corners[] = {"(i, j+1)", "(i+1, j+1)", "(i+1, j)", "(i, j)"};
    if (ptx->operation->is_query) return "the answer to the query";
    if (equal(ptx->operation->name, "tld4"))
        return format(arena, "the chosen channel of texel %s", corners[index]);
    if (ptx_has_modifier(ptx->opcode, "f16x2"))
        return format(arena, "channels %.2s of the texel, as two packed halves", index ? "zw" : "xy");
    return format(arena, "channel %c of the texel%s", "xyzw"[index],
                  ptx_has_modifier(ptx->opcode, "b8")    ? ", in the low byte"
                  : ptx_has_modifier(ptx->opcode, "f16") ? ", as a half"
                                                         : "");
}

static const char *role_meaning(Arena *arena, const PtxInstruction *ptx, Purpose purpose) {
    char axis = "xyzw"[purpose.place];
    switch (purpose.role) {
    case ROLE_COORDINATE: return coordinate_meaning(arena, ptx, purpose);
    case ROLE_SAMPLE: return "sample number";
    case ROLE_LAYER: return "layer, an integer; it comes before the coordinates";
    case ROLE_PADDING: return "padding, which the hardware ignores";
    case ROLE_RESULT: return result_meaning(arena, ptx, purpose.place);
    case ROLE_RESIDENT: return "1 if the texels are resident, else 0";
    case ROLE_HANDLE: return ptx->operation->on_surface ? "the surface object" : "the texture object";
    case ROLE_SAMPLER: return "the sampler";
    case ROLE_LEVEL: return "mipmap level";
    case ROLE_GRADIENT_X: return format(arena, "change in %c for a step along the screen's x", axis);
    case ROLE_GRADIENT_Y: return format(arena, "change in %c for a step along the screen's y", axis);
    case ROLE_OFFSET: return format(arena, "offset in %c, in texels", axis);
    case ROLE_COMPARE: return "depth to compare with";
    default:
        if (equal(ptx->operation->name, "sured")) return "the value to combine with the texel";
        return format(arena, "channel %c to store%s", axis,
                      ptx_has_modifier(ptx->opcode, "b8") ? ", in the low byte" : "");
    }
}

Meaning operand_meaning(Arena *arena, const Instruction *instruction, size_t operand) {
    PtxInstruction ptx;
    Meaning meaning = {0};
    if (!instruction_parse(arena, instruction, &ptx)) return meaning;
    for (PtxRole role = 0; role < PTX_ROLE_COUNT; role++) {
        for (size_t i = 0; i < ptx.operands[role].count; i++) {
            if (template_operand(ptx.operands[role].items[i]) != (int)operand) continue;
            Purpose purpose = purpose_at(&ptx, role, i);
            Meaning here = {role_names[purpose.role], role_meaning(arena, &ptx, purpose)};
            if (!meaning.text)
                meaning = here;
            else if (purpose.role == ROLE_PADDING)
                meaning.text = format(arena, "%s; repeated to pad the vector to four", meaning.text);
            else
                meaning.text = format(arena, "%s; also %s", meaning.text, here.text);
        }
    }
    return meaning;
}

const char *conversion_meaning(Arena *arena, const Value *value) {
    Strings steps = {0};
    for (const Conversion *at = value->conversions; at < value->conversions + value->conversion_count; at++) {
        const MachineInfo *to = &machines[at->to];
        const char *step;
        switch (at->kind) {
        case CONVERT_TRUNC: step = format(arena, "cut to its low %u bits", to->bits); break;
        case CONVERT_ZEXT: step = format(arena, "widened with zeros to %u bits", to->bits); break;
        case CONVERT_SEXT: step = format(arena, "widened by its sign to %u bits", to->bits); break;
        case CONVERT_BITCAST: step = format(arena, "its bits read as %s", to->c_name); break;
        case CONVERT_NONZERO: step = "compared with 0"; break;
        case CONVERT_FPTOSI: step = format(arena, "converted to %s", to->signed_name); break;
        default: step = format(arena, "converted to %s", to->c_name);
        }
        list_add(arena, &steps, step);
    }
    return steps.count ? join(arena, steps, ", then ") : NULL;
}

const char *why_no_intrinsic(Arena *arena, const Instruction *instruction) {
    PtxInstruction ptx;
    if (!instruction_parse(arena, instruction, &ptx))
        return "only texture and surface instructions are matched with intrinsics";
    if (ptx.operands[PTX_RESIDENT].count) return "no intrinsic returns the residency predicate";
    if (ptx.operands[PTX_OFFSET].count) return "no intrinsic takes an offset";
    if (ptx.operands[PTX_COMPARE].count) return "no intrinsic takes a depth to compare with";
    return format(arena, "LLVM lowers no intrinsic to %s with these operands", instruction->opcode);
}
