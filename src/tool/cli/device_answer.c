/* Answers about device functions, for people. */
#include "cli/answer.h"

#include "cli/table.h"
#include "jobs/lookup/device_answer.h"

#include <stdio.h>

/* Longer code is given by its opcodes alone. --json has it all. */
enum { MOST_PTX_LINES = 24, MOST_NAMES = 4 };

static const char *brief(Arena *arena, Strings names, const char *if_empty) {
    return names.count ? join_few(arena, names, MOST_NAMES) : if_empty;
}

static const char *needs_text(Arena *arena, const Lowering *lowering) {
    if (!lowering->min_arch) return NULL;
    return format(arena, "%s or later%s", lowering->min_arch,
                  lowering->runs_anywhere ? ", which is any GPU that this toolkit compiles for" : "");
}

static void add_operation(Table *table, const Operation *operation) {
    Arena *arena = table->arena;
    bool is_asm = operation->kind == OPERATION_ASM;
    table_field(table, operation_kind_names[operation->kind], STYLE_ACCENT,
                is_asm ? join(arena, split(arena, operation->template, " \t\r\n"), " ") : operation->name);
    if (is_asm)
        table_field(
            table, "constraints", STYLE_PLAIN,
            format(arena, "%s%s", operation->constraints, operation->is_volatile ? " (volatile)" : ""));
    table_field(table, "constants", STYLE_PLAIN, join(arena, operation->constants, ", "));
}

static bool is_alike(const Operation *a, const Operation *b) {
    return equal(a->name, b->name) && equal(a->template, b->template);
}

/* One that comes again is shown once. The instructions get one line together, since the IR below has them
 * all. */
static void add_operations(Table *table, Operations operations) {
    Strings instructions = {0};
    FOR_EACH(operation, operations) {
        size_t earlier = 0, count = 0;
        FOR_EACH(other, operations) {
            count += is_alike(other, operation);
            earlier += other < operation && is_alike(other, operation);
        }
        if (earlier) continue;
        if (operation->kind == OPERATION_INSTRUCTION && operations.count > 1) {
            list_add(table->arena, &instructions, operation->name);
            continue;
        }
        add_operation(table, operation);
        if (count > 1) table_field(table, "", STYLE_FAINT, format(table->arena, "(the first of %zu)", count));
    }
    table_wrapped_field(table, "instructions", instructions, ",");
}

static void print_lines(Arena *arena, const char *heading, Strings lines) {
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, heading, NULL);
    FOR_EACH(line, lines) table_row(&table, *line, NULL);
    if (lines.count) table_print_section(&table);
}

static void print_ptx(Arena *arena, const Lowering *lowering) {
    Strings clang = compiled_lines(arena, &lowering->by[COMPILER_CLANG]),
            nvcc = compiled_lines(arena, &lowering->by[COMPILER_NVCC]);
    bool is_same = has_same_opcodes(arena, lowering);
    Table table = {.arena = arena, .indent = INDENT};
    if (clang.count > MOST_PTX_LINES || nvcc.count > MOST_PTX_LINES) {
        table_heading(&table, "PTX", format(arena, "OPCODES FOR %s", lowering->arch), NULL);
        for (Compiler compiler = is_same; compiler < COMPILER_COUNT; compiler++)
            table_wrapped_field(&table, is_same ? "both" : compiler_names[compiler],
                                compiled_opcodes(arena, &lowering->by[compiler]), "");
    } else if (is_same || !clang.count || !nvcc.count) {
        print_lines(arena,
                    format(arena, "PTX FOR %s, FROM %s", lowering->arch,
                           is_same      ? "nvcc; clang HAS THE SAME OPCODES"
                           : nvcc.count ? "nvcc"
                                        : "clang"),
                    nvcc.count ? nvcc : clang);
        return;
    } else {
        table_heading(&table, format(arena, "PTX FOR %s, FROM clang", lowering->arch), "FROM nvcc", NULL);
        for (size_t i = 0; i < clang.count || i < nvcc.count; i++)
            table_row(&table, i < clang.count ? clang.items[i] : "", i < nvcc.count ? nvcc.items[i] : "",
                      NULL);
    }
    table_print_section(&table);
}

void print_device_call(Arena *arena, const Lowering *lowering) {
    const DeviceFunction *function = lowering->function;
    puts(styled(arena, STYLE_HEADING, device_call(arena, function)));
    Table table = {.arena = arena, .indent = INDENT};
    table_field(&table, "CUDA", STYLE_PLAIN, device_signature(arena, function));
    table_field(&table, "header", STYLE_PLAIN, function->header);
    table_field(&table, "needs", STYLE_PLAIN, needs_text(arena, lowering));
    for (Compiler compiler = 0; compiler < COMPILER_COUNT; compiler++) {
        const char *failure = lowering->by[compiler].failure;
        if (failure)
            table_field(&table, compiler_names[compiler], STYLE_BAD,
                        format(arena, "cannot compile it: %s", failure));
    }
    add_operations(&table, lowering->operations);
    table_print_section(&table);
    print_lines(arena, "LLVM IR", llvm_lines(arena, lowering));
    print_ptx(arena, lowering);
}

void print_device_table(Arena *arena, Lowerings lowerings, int indent) {
    bool any_needs = false;
    FOR_EACH(at, lowerings) any_needs |= at->min_arch && !at->runs_anywhere;
    Table table = {.arena = arena, .indent = indent};
    table_heading(&table, "CALL", any_needs ? "NEEDS" : "", "PTX", "LLVM", NULL);
    FOR_EACH(at, lowerings) {
        table_row(&table, replace_all(arena, device_call(arena, at->function), "nvcuda::wmma::", ""),
                  at->min_arch && !at->runs_anywhere ? at->min_arch : "",
                  brief(arena, ptx_summary(arena, at), has_answer(at) ? "nothing" : "does not compile"),
                  brief(arena, llvm_summary(arena, at),
                        at->by[COMPILER_CLANG].failure ? "not in clang" : "nothing"),
                  NULL);
    }
    table_print(&table);
}

void print_device_overloads(Arena *arena, Lowerings lowerings) {
    printf("%s\n\n", styled(arena, STYLE_HEADING, lowerings.items[0].function->name));
    print_device_table(arena, lowerings, INDENT);
    const char *hint = format(arena, "For one of them: texprobe inspect '%s'",
                              device_call(arena, lowerings.items[0].function));
    printf("\n%s\n", styled(arena, STYLE_FAINT, hint));
}
