#include "jobs/inspect/uses.h"

#include "ptx/template.h"
#include "toolchain/llvm/demangle.h"
#include "util/name_set.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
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

/* Returns false for an intrinsic that is not NVIDIA's, such as llvm.memcpy. */
static bool read_call(Arena *arena, LLVMValueRef call, Use *use) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    *use = (Use){.call = call, .kind = USE_INDIRECT, .name = "", .template = "", .constraints = ""};
    if (LLVMIsAInlineAsm(callee)) {
        read_asm(arena, callee, use);
    } else if (LLVMIsAGlobalValue(callee)) {
        use->name = demangle(arena, name_of(callee));
        use->kind = starts_with(use->name, NVVM) ? USE_INTRINSIC
                    : LLVMIsDeclaration(callee)  ? USE_EXTERNAL
                                                 : USE_CALL;
        if (use->kind != USE_INTRINSIC && starts_with(use->name, "llvm.")) return false;
        use->is_fetch = use->kind == USE_INTRINSIC && ptx_is_fetch(use->name + strlen(NVVM));
    }
    Places places = inlined_places(arena, call);
    if (places.count) use->place = places.items[places.count - 1];
    return true;
}

Uses find_uses(Arena *arena, LLVMValueRef function) {
    Uses uses = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            Use use;
            bool is_call = LLVMIsACallInst(at) || LLVMIsAInvokeInst(at) || LLVMIsACallBrInst(at);
            if (is_call && read_call(arena, at, &use)) list_add(arena, &uses, use);
        }
    }
    return uses;
}

/* By line, with unknown lines last, and else in the order of the code. */
static int compare_uses(const void *left, const void *right) {
    const Use *a = *(const Use *const *)left, *b = *(const Use *const *)right;
    if (a->place.line != b->place.line) return a->place.line - 1 < b->place.line - 1 ? -1 : 1;
    return (a > b) - (a < b);
}

static Tallies tally_uses(Arena *arena, Uses uses) {
    const Use **sorted = arena_new(arena, const Use *, uses.count + 1);
    for (size_t i = 0; i < uses.count; i++) sorted[i] = &uses.items[i];
    qsort(sorted, uses.count, sizeof(const Use *), compare_uses);
    Tallies tallies = {.items = arena_new(arena, Tally, uses.count + 1)}; /* so that none moves */
    NameSet known = {0};
    for (size_t i = 0; i < uses.count; i++) {
        const Use *use = sorted[i];
        const char *key = format(arena, "%d %s %s %s", use->kind, use->name, use->constraints, use->template);
        Tally *tally = (Tally *)name_set_claim(arena, &known, key, &tallies.items[tallies.count]);
        if (!tally) {
            tally = &tallies.items[tallies.count++];
            *tally = (Tally){use->kind, use->name, use->template, .constraints = use->constraints};
        }
        tally->count++;
        unsigned last_line = tally->lines.count ? tally->lines.items[tally->lines.count - 1] : 0;
        if (use->place.line > last_line) list_add(arena, &tally->lines, use->place.line);
    }
    return tallies;
}

FunctionReport describe_function(Arena *arena, LLVMValueRef function) {
    return (FunctionReport){.name = demangle(arena, name_of(function)),
                            .symbol = format(arena, "%s", name_of(function)),
                            .is_kernel = is_kernel(function),
                            .place = function_place(arena, function),
                            .uses = tally_uses(arena, find_uses(arena, function))};
}
