#include "ptx/call.h"

const char *ptx_callee(const PtxStatement *statement) {
    if (statement->kind != PTX_INSTRUCTION ||
        (!equal(statement->opcode, "call") && !starts_with(statement->opcode, "call.")))
        return NULL;
    FOR_EACH(operand, statement->operands) {
        if (**operand != '(') return *operand;
    }
    return NULL;
}
