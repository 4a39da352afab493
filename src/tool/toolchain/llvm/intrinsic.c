/* Each intrinsic is called from a function of its own. Its arguments come out of, and its results go into,
 * inline asm that is only a comment, so the PTX says which register is which. A 64-bit argument is a
 * parameter that such a comment names: LLVM's back end may crash on a handle that was not loaded. */
#include "toolchain/llvm/intrinsic.h"

#include "ptx/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "llvm.nvvm."
#define MARK "// texprobe operand "

typedef struct {
    Arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LIST(Instruction) instructions; /* one for each function of the module */
} Harness;

static Harness harness_open(Arena *arena, LLVMContextRef context) {
    return (Harness){.arena = arena,
                     .context = context,
                     .module = LLVMModuleCreateWithNameInContext("intrinsics", context),
                     .builder = LLVMCreateBuilderInContext(context)};
}

static void harness_close(Harness *harness) {
    LLVMDisposeBuilder(harness->builder);
    LLVMDisposeModule(harness->module);
}

static LLVMAttributeRef attribute_of(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

bool intrinsic_bakes_in(LLVMValueRef function, unsigned argument) {
    return attribute_of(function, argument + 1, "immarg");
}

/* Makes operand `number`, of `type`, if `value` is NULL; else uses `value` as that operand. */
static LLVMValueRef mark(Harness *harness, size_t number, LLVMTypeRef type, LLVMValueRef value,
                         Text *letters) {
    Machine machine = machine_of(type);
    LLVMTypeRef wide = machine < MACHINE_I16 ? LLVMInt16TypeInContext(harness->context) : type;
    if (value) value = LLVMBuildZExtOrBitCast(harness->builder, value, wide, "");
    text_add(letters, "%c", machines[machine].constraint);
    const char *text = format(harness->arena, MARK "%zu $0", number);
    const char *constraint = format(harness->arena, "%s%c", value ? "" : "=", machines[machine].constraint);
    LLVMTypeRef signature = value ? LLVMFunctionType(LLVMVoidTypeInContext(harness->context), &wide, 1, false)
                                  : LLVMFunctionType(wide, NULL, 0, false);
    LLVMValueRef comment = LLVMGetInlineAsm(signature, text, strlen(text), constraint, strlen(constraint),
                                            true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef made = LLVMBuildCall2(harness->builder, signature, comment, &value, value ? 1 : 0, "");
    return value ? value : LLVMBuildTruncOrBitCast(harness->builder, made, type, "");
}

static const char *type_text(Arena *arena, LLVMTypeRef type) {
    return take_message(arena, LLVMPrintTypeToString(type));
}

static void describe_effects(LLVMValueRef intrinsic, Instruction *instruction) {
    /* The memory attribute has two bits for each kind of memory; the second pair is for what no code can see.
     */
    enum { INACCESSIBLE_MEMORY = 3 << 2 };
    LLVMAttributeRef memory = attribute_of(intrinsic, WHOLE_FUNCTION, "memory");
    uint64_t effects = memory ? LLVMGetEnumAttributeValue(memory) : UINT64_MAX;
    instruction->is_volatile = effects || attribute_of(intrinsic, WHOLE_FUNCTION, "convergent");
    instruction->clobbers_memory = effects & ~(uint64_t)INACCESSIBLE_MEMORY;
}

/* `call` gives the arguments that are baked in, and may be NULL if there are none. */
static bool harness_add(Harness *harness, LLVMValueRef intrinsic, LLVMValueRef call) {
    Arena *arena = harness->arena;
    LLVMTypeRef type = LLVMGlobalGetValueType(intrinsic), result = LLVMGetReturnType(type);
    bool is_struct = LLVMGetTypeKind(result) == LLVMStructTypeKind;
    unsigned output_count =
        is_struct ? LLVMCountStructElementTypes(result) : LLVMGetTypeKind(result) != LLVMVoidTypeKind;
    unsigned argument_count = LLVMCountParamTypes(type);
    LLVMTypeRef *types = arena_new(arena, LLVMTypeRef, output_count + argument_count + 1);
    types[0] = result;
    if (is_struct) LLVMGetStructElementTypes(result, types);
    LLVMGetParamTypes(type, types + output_count);
    bool is_exact = true; /* the asm's operands are the intrinsic's, one for one */
    for (unsigned i = 0; i < output_count + argument_count; i++) {
        if (machine_of(types[i]) == MACHINE_COUNT) return false;
        is_exact &= machine_of(types[i]) >= MACHINE_I16 && LLVMGetTypeKind(types[i]) != LLVMPointerTypeKind;
    }

    LLVMValueRef function =
        LLVMAddFunction(harness->module, format(arena, "harness_%zu_", harness->instructions.count),
                        LLVMFunctionType(LLVMVoidTypeInContext(harness->context), types + output_count,
                                         argument_count, false));
    LLVMPositionBuilderAtEnd(harness->builder, LLVMAppendBasicBlockInContext(harness->context, function, ""));
    Text inputs = {.arena = arena}, outputs = {.arena = arena};
    Strings parameters = {0};
    LLVMValueRef *arguments = arena_new(arena, LLVMValueRef, argument_count);
    for (unsigned i = 0; i < argument_count; i++) {
        bool is_baked = call && intrinsic_bakes_in(intrinsic, i);
        is_exact &= !is_baked;
        LLVMValueRef loaded = LLVMGetParam(function, i);
        if (LLVMTypeOf(loaded) != LLVMInt64TypeInContext(harness->context)) loaded = NULL;
        arguments[i] =
            is_baked ? LLVMGetOperand(call, i)
                     : mark(harness, output_count + inputs.size, types[output_count + i], loaded, &inputs);
        list_add(arena, &parameters, type_text(arena, types[output_count + i]));
    }
    LLVMValueRef returned = LLVMBuildCall2(harness->builder, type, intrinsic, arguments, argument_count, "");
    for (unsigned i = 0; i < output_count; i++)
        mark(harness, i, types[i],
             is_struct ? LLVMBuildExtractValue(harness->builder, returned, i, "") : returned, &outputs);
    LLVMBuildRetVoid(harness->builder);

    Instruction instruction = {.outputs = text_string(&outputs), .inputs = text_string(&inputs)};
    describe_effects(intrinsic, &instruction);
    if (is_exact) {
        instruction.intrinsic = format(arena, "%s", name_of(intrinsic));
        instruction.declaration = format(arena, "declare %s @%s(%s)", type_text(arena, result),
                                         instruction.intrinsic, join(arena, parameters, ", "));
    }
    list_add(arena, &harness->instructions, instruction);
    return true;
}

typedef struct {
    const char *name, *replacement;
} Register;

typedef struct {
    Arena *arena;
    LIST(Register) known;
    LIST(Register) classes; /* "%r" and its type, ".b32" */
    Text declarations;      /* of the registers that are no operands */
} Registers;

static const char *rename_register(Registers *registers, const char *name) {
    Arena *arena = registers->arena;
    FOR_EACH(known, registers->known) {
        if (equal(known->name, name)) return known->replacement;
    }
    FOR_EACH(class, registers->classes) {
        if (!starts_with(name, class->name) || !isdigit((unsigned char)name[strlen(class->name)])) continue;
        text_add(&registers->declarations, ".reg %s t_%s; ", class->replacement, name + 1);
        list_add(arena, &registers->known, (Register){name, format(arena, "t_%s", name + 1)});
        return rename_register(registers, name);
    }
    return format(arena, "%%%s", name); /* a special register, such as %tid */
}

/* Returns NULL if the code calls a function or branches. */
static const char *body_to_template(Arena *arena, const char *body) {
    Registers registers = {.arena = arena, .declarations = {.arena = arena}};
    for (const char *at = strstr(body, MARK); at; at = strstr(at, MARK)) {
        at += strlen(MARK);
        Strings words = split(arena, copy_bytes(arena, at, strcspn(at, "\n")), " ");
        if (words.count != 2) return NULL;
        list_add(arena, &registers.known, (Register){words.items[1], format(arena, "%%%s", words.items[0])});
    }
    Text code = {.arena = arena};
    Strings statements = ptx_statements(arena, body);
    FOR_EACH(statement, statements) {
        Strings words = split(arena, *statement, " \t\n");
        if (words.count == 3 && equal(words.items[0], ".reg") && strchr(words.items[2], '<')) {
            const char *class = copy_bytes(arena, words.items[2], strcspn(words.items[2], "<"));
            list_add(arena, &registers.classes, (Register){class, words.items[1]});
            continue;
        }
        if (starts_with(*statement, "ld.param")) continue;
        if (**statement == '.' || starts_with(*statement, "call") || strstr(*statement, "$L")) return NULL;
        if (code.size) text_add(&code, " ");
        for (const char *at = join(arena, words, " "); *at;) {
            size_t size =
                *at == '%' ? 1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_") : strcspn(at, "%");
            const char *piece = copy_bytes(arena, at, size);
            text_add(&code, "%s", *at == '%' ? rename_register(&registers, piece) : piece);
            at += size;
        }
        text_add(&code, ";");
    }
    return registers.declarations.size ? format(arena, "{ %s%s }", registers.declarations.bytes, code.bytes)
                                       : code.bytes;
}

/* Sets each instruction's template, or leaves it NULL if its code is no straight line. */
static bool harness_lower(Harness *harness, const char *arch, const char *features, Error *error) {
    const char *at;
    if (!module_to_ptx(harness->arena, harness->module, arch, features, &at, error)) return false;
    for (size_t i = 0; i < harness->instructions.count; i++) {
        at = strstr(at, format(harness->arena, ".func harness_%zu_(", i));
        if (at) at = strchr(at, '{');
        const char *end = at ? strstr(at, "\tret;") : NULL;
        if (!end) return fail(error, "LLVM's PTX for an intrinsic has no function that returns");
        harness->instructions.items[i].template =
            body_to_template(harness->arena, copy_bytes(harness->arena, at, (size_t)(end - at)));
    }
    return true;
}

bool intrinsic_to_asm(Arena *arena, LLVMValueRef call, Instruction *instruction, Error *error) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    Harness harness = harness_open(arena, LLVMGetValueContext(call));
    LLVMValueRef intrinsic = LLVMAddFunction(harness.module, name_of(callee), LLVMGlobalGetValueType(callee));
    bool ok = harness_add(&harness, intrinsic, call) ||
              fail(error, "%s takes or returns a type that inline asm has no register for", name_of(callee));
    ok = ok && harness_lower(&harness, string_attribute(arena, caller, "target-cpu"),
                             string_attribute(arena, caller, "target-features"), error);
    harness_close(&harness);
    if (!ok) return false;
    *instruction = harness.instructions.items[0];
    return instruction->template || fail(error, "%s is not a straight line of instructions", name_of(callee));
}

static bool is_nvvm(unsigned id, const char **name) {
    size_t size;
    *name = LLVMIntrinsicIsOverloaded(id) ? NULL : LLVMIntrinsicGetName(id, &size);
    return !*name || starts_with(*name, PREFIX);
}

/* LLVM numbers a target's intrinsics in a row, so any one of them leads to the rest. */
static void add_texture_intrinsics(Harness *harness) {
    static const char anchor[] = PREFIX "read.ptx.sreg.tid.x";
    const char *name;
    unsigned id = LLVMLookupIntrinsicID(anchor, strlen(anchor));
    while (is_nvvm(id - 1, &name)) id--;
    for (; is_nvvm(id, &name); id++)
        if (name && ptx_operation(name + strlen(PREFIX)))
            harness_add(harness, LLVMGetIntrinsicDeclaration(harness->module, id, NULL, 0), NULL);
}

bool intrinsics_match(Arena *arena, Catalog *catalog, Error *error) {
    LLVMContextRef context = LLVMContextCreate();
    Harness harness = harness_open(arena, context);
    add_texture_intrinsics(&harness);
    bool ok = harness_lower(&harness, "sm_90", "+ptx80", error);
    harness_close(&harness);
    LLVMContextDispose(context);

    FOR_EACH(lowered, harness.instructions) {
        PtxInstruction parsed;
        if (!lowered->template || !template_parse(arena, lowered->template, &parsed)) continue;
        const char *template = template_print(arena, &parsed);
        FOR_EACH(at, catalog->instructions) {
            Instruction *instruction = *at;
            if (instruction->intrinsic || !equal(instruction->template, template) ||
                !equal(instruction->outputs, lowered->outputs) ||
                !equal(instruction->inputs, lowered->inputs))
                continue;
            instruction->intrinsic = lowered->intrinsic;
            instruction->declaration = lowered->declaration;
        }
    }
    return ok;
}
