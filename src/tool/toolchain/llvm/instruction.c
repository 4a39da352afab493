#include "toolchain/llvm/instruction.h"

#include <string.h>

static const char *const opcode_names[] = {
    [LLVMFNeg] = "fneg",
    [LLVMAdd] = "add",
    [LLVMFAdd] = "fadd",
    [LLVMSub] = "sub",
    [LLVMFSub] = "fsub",
    [LLVMMul] = "mul",
    [LLVMFMul] = "fmul",
    [LLVMUDiv] = "udiv",
    [LLVMSDiv] = "sdiv",
    [LLVMFDiv] = "fdiv",
    [LLVMURem] = "urem",
    [LLVMSRem] = "srem",
    [LLVMFRem] = "frem",
    [LLVMShl] = "shl",
    [LLVMLShr] = "lshr",
    [LLVMAShr] = "ashr",
    [LLVMAnd] = "and",
    [LLVMOr] = "or",
    [LLVMXor] = "xor",
    [LLVMLoad] = "load",
    [LLVMStore] = "store",
    [LLVMTrunc] = "trunc",
    [LLVMZExt] = "zext",
    [LLVMSExt] = "sext",
    [LLVMFPToUI] = "fptoui",
    [LLVMFPToSI] = "fptosi",
    [LLVMUIToFP] = "uitofp",
    [LLVMSIToFP] = "sitofp",
    [LLVMFPTrunc] = "fptrunc",
    [LLVMFPExt] = "fpext",
    [LLVMPtrToInt] = "ptrtoint",
    [LLVMIntToPtr] = "inttoptr",
    [LLVMBitCast] = "bitcast",
    [LLVMAddrSpaceCast] = "addrspacecast",
    [LLVMICmp] = "icmp",
    [LLVMFCmp] = "fcmp",
    [LLVMSelect] = "select",
    [LLVMFence] = "fence",
    [LLVMAtomicCmpXchg] = "cmpxchg",
    [LLVMAtomicRMW] = "atomicrmw",
};

/* In the order of LLVMAtomicRMWBinOp. */
static const char *const atomic_names[] = {
    "xchg", "add",       "sub",       "and",       "nand",     "or",       "xor",
    "max",  "min",       "umax",      "umin",      "fadd",     "fsub",     "fmax",
    "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"};

/* Of a load or a store; "" for a plain one. */
static const char *access_manner(LLVMValueRef access) {
    static const char invariant[] = "invariant.load";
    if (LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic) return " atomic";
    if (LLVMGetVolatile(access)) return " volatile";
    unsigned kind =
        LLVMGetMDKindIDInContext(LLVMGetValueContext(access), invariant, (unsigned)strlen(invariant));
    return LLVMGetMetadata(access, kind) ? " invariant" : "";
}

const char *instruction_name(Arena *arena, LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const char *name = opcode < COUNT(opcode_names) ? opcode_names[opcode] : NULL;
    if (opcode == LLVMLoad || opcode == LLVMStore)
        return format(arena, "%s%s", name, access_manner(instruction));
    if (opcode == LLVMAtomicRMW && LLVMGetAtomicRMWBinOp(instruction) < COUNT(atomic_names))
        return format(arena, "%s %s", name, atomic_names[LLVMGetAtomicRMWBinOp(instruction)]);
    return name;
}

bool is_special_access(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) return *access_manner(instruction);
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           LLVMIsAFenceInst(instruction);
}

bool is_annotation(const char *intrinsic) {
    static const char *const starts[] = {"llvm.lifetime.", "llvm.dbg.",       "llvm.assume",
                                         "llvm.expect",    "llvm.invariant.", "llvm.experimental.noalias."};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (starts_with(intrinsic, starts[i])) return true;
    return false;
}
