#include "jobs/lookup/answer.h"

#include "jobs/lookup/device_answer.h"
#include "util/json.h"

/* Adds the keys of `more` to `object`, and returns that. */
static json_t *merged(json_t *object, json_t *more) {
    json_object_update_new(object, more);
    return object;
}

static json_t *instruction_to_json(const InstructionAnswer *answer) {
    json_t *operands = json_array();
    FOR_EACH(at, answer->operands) {
        json_array_append_new(operands, json_pack("{sI ss ss? ss? ss?}", "number", (json_int_t)at->number,
                                                  "constraint", at->constraint, "value", at->value, "role",
                                                  at->meaning.role, "meaning", at->meaning.text));
    }
    const Instruction *instruction = &answer->instruction;
    return json_pack("{ss ss ss sb ss? ss? ss? ss? ss so}", "opcode", instruction->opcode, "asm",
                     instruction->template, "constraints", answer->constraints, "volatile",
                     instruction->is_volatile, "intrinsic", instruction->intrinsic, "declaration",
                     instruction->declaration, "no_intrinsic", answer->no_intrinsic, "llvm_call",
                     answer->llvm_call, "llvm_asm", answer->llvm_asm, "operands", operands);
}

static json_t *case_to_json(CaseSummary summary) {
    return json_pack("{so so}", "opcodes", strings_to_json(summary.opcodes), "intrinsics",
                     strings_to_json(summary.intrinsics));
}

static json_t *wrapper_to_json(const WrapperSummary *summary) {
    const Wrapper *wrapper = summary->wrapper;
    return json_pack("{ss ss ss ss? ss ss sb si}", "name", wrapper->name, "call", summary->call, "function",
                     wrapper->function, "element", summary->element, "family", wrapper->family, "origin",
                     origin_names[wrapper->origin], "sparse", wrapper->is_sparse, "min_arch",
                     wrapper->min_arch);
}

json_t *summaries_to_json(WrapperSummaries summaries) {
    json_t *array = json_array();
    FOR_EACH(at, summaries)
    json_array_append_new(array, merged(wrapper_to_json(at), case_to_json(at->usual)));
    return array;
}

static json_t *selector_to_json(const CallAnswer *call) {
    if (!call->selector) return json_null();
    json_t *cases = json_array();
    FOR_EACH(at, call->cases) {
        json_t *entry =
            json_pack("{sI ss sb}", "value", (json_int_t)at->value, "name", at->name, "shown", at->is_shown);
        json_array_append_new(cases, merged(entry, case_to_json(at->summary)));
    }
    return json_pack("{ss so}", "parameter", call->selector, "cases", cases);
}

static json_t *call_to_json(const CallAnswer *call) {
    json_t *instructions = json_array(), *results = json_array();
    FOR_EACH(at, call->instructions) json_array_append_new(instructions, instruction_to_json(at));
    FOR_EACH(at, call->results) {
        json_array_append_new(results, json_pack("{ss ss ss?}", "target", at->target, "value", at->value,
                                                 "conversion", at->conversion));
    }
    return merged(merged(json_pack("{ss}", "kind", "call"), wrapper_to_json(&call->summary)),
                  json_pack("{ss ss so so so}", "signature", call->signature, "c_signature",
                            call->c_signature, "selector", selector_to_json(call), "instructions",
                            instructions, "results", results));
}

static json_t *function_to_json(const FunctionAnswer *function) {
    return json_pack("{ss ss so so}", "kind", "function", "function", function->name, "signatures",
                     strings_to_json(function->signatures), "wrappers",
                     summaries_to_json(function->wrappers));
}

static json_t *instructions_to_json(InstructionAnswers instructions) {
    json_t *array = json_array();
    FOR_EACH(at, instructions) {
        json_t *users = json_pack("{so}", "wrappers", strings_to_json(at->wrappers));
        json_array_append_new(array, merged(instruction_to_json(at), users));
    }
    return json_pack("{ss so}", "kind", "instructions", "instructions", array);
}

json_t *answer_to_json(Arena *arena, const Answer *answer) {
    switch (answer->kind) {
    case ANSWER_CALL: return call_to_json(&answer->call);
    case ANSWER_FUNCTION: return function_to_json(&answer->function);
    case ANSWER_DEVICE_CALL: return device_call_to_json(arena, answer->device_calls.items);
    case ANSWER_DEVICE_FUNCTION:
        return json_pack("{ss so so}", "kind", "device_function", "function",
                         text_to_json(answer->device_calls.items[0].function->name), "calls",
                         device_summaries_to_json(arena, answer->device_calls));
    default:
        return merged(instructions_to_json(answer->instructions),
                      json_pack("{so}", "calls", device_summaries_to_json(arena, answer->device_calls)));
    }
}
