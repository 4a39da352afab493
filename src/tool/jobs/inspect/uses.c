#include "jobs/inspect/uses.h"

#include "ptx/template.h"
#include "toolchain/llvm/demangle.h"
#include "toolchain/llvm/instruction.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define NVVM "llvm.nvvm."

static const char *file_of(Arena *arena, LLVMMetadataRef scope) {
    LLVMMetadataRef file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    if (!file) return NULL;
    unsigned name_size = 0, folder_size = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_size),
               *folder = LLVMDIFileGetDirectory(file, &folder_size);
    if (!name_size) return NULL;
    if (*name == '/' || !folder_size || (folder_size == 1 && *folder == '.'))
        return copy_bytes(arena, name, name_size);
    return format(arena, "%.*s/%.*s", (int)folder_size, folder, (int)name_size, name);
}

Places inlined_places(Arena *arena, LLVMValueRef instruction) {
    enum { DEEPEST = 1000 }; /* damaged metadata may form a ring */
    Places places = {0};
    for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at && places.count < DEEPEST;
         at = LLVMDILocationGetInlinedAt(at))
        list_add(arena, &places,
                 (Place){file_of(arena, LLVMDILocationGetScope(at)), LLVMDILocationGetLine(at),
                         LLVMDILocationGetColumn(at)});
    return places;
}

Place function_place(Arena *arena, LLVMValueRef function) {
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram) return (Place){0};
    return (Place){.file = file_of(arena, subprogram), .line = LLVMDISubprogramGetLine(subprogram)};
}

bool is_kernel(LLVMValueRef function) {
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv;
}

static void read_asm(Arena *arena, LLVMValueRef callee, Use *use) {
    size_t size;
    const char *bytes = LLVMGetInlineAsmAsmString(callee, &size);
    use->kind = USE_ASM;
    use->template = template_from_llvm(arena, copy_bytes(arena, bytes, size));
    bytes = LLVMGetInlineAsmConstraintString(callee, &size);
    use->constraints = copy_bytes(arena, bytes, size);
    use->name = template_opcode(arena, use->template);
    use->is_fetch = ptx_is_fetch(use->name);
}

static void read_call(Arena *arena, LLVMValueRef callee, Use *use) {
    if (LLVMIsAInlineAsm(callee)) {
        read_asm(arena, callee, use);
    } else if (LLVMIsAGlobalValue(callee)) {
        use->name = demangle(arena, name_of(callee));
        use->kind = starts_with(use->name, NVVM)      ? USE_INTRINSIC
                    : starts_with(use->name, "llvm.") ? USE_LLVM
                    : LLVMIsDeclaration(callee)       ? USE_EXTERNAL
                                                      : USE_CALL;
        use->is_fetch = use->kind == USE_INTRINSIC && ptx_is_fetch(use->name + strlen(NVVM));
    }
}

/* Returns false for an ordinary instruction, and for an intrinsic that becomes no code. */
static bool read_use(Arena *arena, LLVMValueRef instruction, Use *use) {
    if (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction) || LLVMIsACallBrInst(instruction)) {
        *use = plain_use(USE_INDIRECT, "", (Place){0});
        read_call(arena, LLVMGetCalledValue(instruction), use);
    } else if (is_special_access(instruction)) {
        *use = plain_use(USE_LLVM, instruction_name(arena, instruction), (Place){0});
    } else {
        return false;
    }
    use->call = instruction;
    Places places = inlined_places(arena, instruction);
    if (places.count) use->place = places.items[places.count - 1];
    return !is_annotation(use->name);
}

/* Either those of the kind USE_LLVM, or all the others. */
static Uses collect_uses(Arena *arena, LLVMValueRef function, bool of_llvm) {
    Uses uses = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            Use use;
            if (read_use(arena, at, &use) && (use.kind == USE_LLVM) == of_llvm) list_add(arena, &uses, use);
        }
    }
    return uses;
}

Uses find_uses(Arena *arena, LLVMValueRef function) {
    return collect_uses(arena, function, false);
}

Uses find_libdevice_uses(Arena *arena, LLVMValueRef function) {
    Uses all = find_uses(arena, function), found = {0};
    FOR_EACH(use, all) {
        if (use->kind == USE_EXTERNAL && starts_with(use->name, "__nv_"))
            list_add(arena, &found, plain_use(USE_LIBDEVICE, use->name, use->place));
    }
    return found;
}

FunctionReport describe_function(Arena *arena, LLVMValueRef function) {
    return (FunctionReport){.name = demangle(arena, name_of(function)),
                            .symbol = format(arena, "%s", name_of(function)),
                            .is_kernel = is_kernel(function),
                            .place = function_place(arena, function),
                            .uses = tally_uses(arena, find_uses(arena, function)),
                            .other_uses = tally_uses(arena, collect_uses(arena, function, true))};
}
