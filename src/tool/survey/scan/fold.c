#include "survey/scan/fold.h"

#include "catalog/value.h"

static bool compare(LLVMIntPredicate predicate, const Value *left, const Value *right) {
    switch (predicate) {
    case LLVMIntEQ: return left->bits == right->bits;
    case LLVMIntNE: return left->bits != right->bits;
    case LLVMIntUGT: return left->bits > right->bits;
    case LLVMIntUGE: return left->bits >= right->bits;
    case LLVMIntULT: return left->bits < right->bits;
    case LLVMIntULE: return left->bits <= right->bits;
    case LLVMIntSGT: return value_signed(left) > value_signed(right);
    case LLVMIntSGE: return value_signed(left) >= value_signed(right);
    case LLVMIntSLT: return value_signed(left) < value_signed(right);
    default: return value_signed(left) <= value_signed(right);
    }
}

/* Returns false if C gives it no result. */
static bool divide(LLVMOpcode opcode, const Value *left, const Value *right, uint64_t *bits) {
    int64_t dividend = value_signed(left), divisor = value_signed(right);
    if (!divisor || (dividend == INT64_MIN && divisor == -1)) return false;
    if (opcode == LLVMSDiv || opcode == LLVMSRem)
        *bits = (uint64_t)(opcode == LLVMSDiv ? dividend / divisor : dividend % divisor);
    else
        *bits = opcode == LLVMUDiv ? left->bits / right->bits : left->bits % right->bits;
    return true;
}

bool fold(LLVMValueRef instruction, Value left, Value right, Value *result) {
    if (right.source != SOURCE_CONSTANT || right.conversion_count) return false;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) == LLVMIntNE && right.bits == 0) {
        *result = left;
        return value_convert(result, CONVERT_NONZERO, MACHINE_I1);
    }
    if (left.source != SOURCE_CONSTANT || left.conversion_count) return false;
    uint64_t bits;
    switch (opcode) {
    case LLVMICmp: bits = compare(LLVMGetICmpPredicate(instruction), &left, &right); break;
    case LLVMAdd: bits = left.bits + right.bits; break;
    case LLVMSub: bits = left.bits - right.bits; break;
    case LLVMMul: bits = left.bits * right.bits; break;
    case LLVMAnd: bits = left.bits & right.bits; break;
    case LLVMOr: bits = left.bits | right.bits; break;
    case LLVMXor: bits = left.bits ^ right.bits; break;
    case LLVMShl: bits = left.bits << right.bits % 64; break;
    case LLVMLShr: bits = left.bits >> right.bits % 64; break;
    case LLVMAShr: bits = (uint64_t)(value_signed(&left) >> right.bits % 64); break;
    case LLVMSDiv:
    case LLVMSRem:
    case LLVMUDiv:
    case LLVMURem:
        if (!divide(opcode, &left, &right, &bits)) return false;
        break;
    default: return false;
    }
    *result = value_constant(opcode == LLVMICmp ? MACHINE_I1 : left.machine, bits);
    return true;
}
