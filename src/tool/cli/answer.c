#include "cli/answer.h"

#include "cli/table.h"
#include "util/progress.h"

#include <stdio.h>
#include <string.h>

/* Declares `item` as each item of a JSON array in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses): declarations
#define EACH_IN(item, array)                                                                                 \
    for (const json_t *item##_array = (array), *item = item##_array; item; item = NULL)                      \
        for (size_t item##_at = 0; (item = json_array_get(item##_array, item##_at)); item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

enum { INDENT = 2, LINE_WIDTH = 100 };

void print_json(const json_t *answer) {
    json_dumpf(answer, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    putchar('\n');
}

/* "" for null. */
static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static long long number_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

/* The strings or numbers of an array, with "none" for null. */
static const char *list_at(Arena *arena, const json_t *object, const char *key) {
    Strings items = {0};
    EACH_IN(item, json_object_get(object, key)) {
        list_add(arena, &items,
                 json_is_integer(item) ? format(arena, "%lld", json_integer_value(item))
                 : json_is_null(item)  ? "none"
                                       : json_string_value(item));
    }
    return join(arena, items, ", ");
}

static void add_field(Table *table, const char *label, Style style, const char *value) {
    if (!*value) return;
    table_row(table, NULL);
    table_cell(table, STYLE_FAINT, label);
    table_cell(table, style, value);
}

/* A field whose words run on over as many rows as they need. */
static void add_words(Table *table, const char *label, Strings words) {
    Text line = {.arena = table->arena};
    FOR_EACH(word, words) {
        text_add(&line, "%s%s", line.size ? " " : "", *word);
        if (word[1] && line.size + strlen(word[1]) < LINE_WIDTH - 20) continue;
        add_field(table, label, STYLE_PLAIN, line.bytes);
        label = "";
        line = (Text){.arena = table->arena};
    }
}

static void print_section(const Table *table) {
    putchar('\n');
    table_print(table);
}

static void print_operands(Arena *arena, const json_t *instruction) {
    Table table = {.arena = arena, .indent = INDENT};
    bool has_values = false;
    EACH_IN(operand, json_object_get(instruction, "operands"))
    has_values |= *text_at(operand, "value") != '\0';
    table_heading(&table, "OPERAND", "CONSTRAINT", has_values ? "VALUE" : "", "MEANING", NULL);
    EACH_IN(operand, json_object_get(instruction, "operands")) {
        table_row(&table, format(arena, "%%%lld", number_at(operand, "number")),
                  text_at(operand, "constraint"), text_at(operand, "value"), text_at(operand, "meaning"),
                  NULL);
    }
    if (json_array_size(json_object_get(instruction, "operands"))) print_section(&table);
}

static void add_asm(Table *table, const json_t *instruction) {
    add_field(table, "asm", STYLE_ACCENT, text_at(instruction, "asm"));
    add_field(table, "constraints", STYLE_PLAIN,
              format(table->arena, "%s%s",
                     *text_at(instruction, "constraints") ? text_at(instruction, "constraints") : "none",
                     flag_at(instruction, "volatile") ? " (volatile)" : ""));
    if (*text_at(instruction, "intrinsic"))
        add_field(table, "intrinsic", STYLE_ACCENT, text_at(instruction, "intrinsic"));
    else
        add_field(
            table, "intrinsic", STYLE_PLAIN,
            format(table->arena, "none: %s. Use the inline asm.", text_at(instruction, "no_intrinsic")));
}

/* Each line stands alone, to be pasted. */
static void print_llvm(Arena *arena, const json_t *instruction) {
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, "LLVM IR", NULL);
    if (*text_at(instruction, "intrinsic")) {
        table_row(&table, text_at(instruction, "declaration"), NULL);
        table_row(&table, text_at(instruction, "llvm_call"), NULL);
    } else {
        table_row(&table, text_at(instruction, "llvm_asm"), NULL);
    }
    print_section(&table);
}

static void print_results(Arena *arena, const json_t *results) {
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, "RESULT", "VALUE", "CONVERSION", NULL);
    EACH_IN(result, results) {
        /* The catalog numbers outputs "$0", and beside the asm they are "%0". */
        table_row(&table, text_at(result, "target"), replace_all(arena, text_at(result, "value"), "$", "%"),
                  *text_at(result, "conversion") ? text_at(result, "conversion") : "none", NULL);
    }
    if (json_array_size(results)) print_section(&table);
}

static void print_cases(Arena *arena, const json_t *selector) {
    if (!json_is_object(selector)) return;
    Table table = {.arena = arena, .indent = INDENT};
    table_heading(&table, text_at(selector, "parameter"), "PTX", "INTRINSIC", "", NULL);
    EACH_IN(entry, json_object_get(selector, "cases")) {
        table_row(&table, text_at(entry, "name"), list_at(arena, entry, "opcodes"),
                  list_at(arena, entry, "intrinsics"), flag_at(entry, "shown") ? "(shown above)" : "", NULL);
    }
    print_section(&table);
}

static void print_call(Arena *arena, const json_t *call) {
    printf("%s%s\n", styled(arena, STYLE_HEADING, text_at(call, "call")),
           flag_at(call, "sparse") ? ", sparse" : "");
    Table table = {.arena = arena, .indent = INDENT};
    add_field(&table, equal(text_at(call, "origin"), "toolkit") ? "CUDA" : "C++", STYLE_PLAIN,
              text_at(call, "signature"));
    add_field(&table, "wrapper", STYLE_PLAIN, text_at(call, "c_signature"));
    if (number_at(call, "min_arch"))
        add_field(&table, "needs", STYLE_PLAIN,
                  format(arena, "sm_%lld or later", number_at(call, "min_arch")));
    EACH_IN(instruction, json_object_get(call, "instructions")) {
        add_asm(&table, instruction);
        print_section(&table);
        print_operands(arena, instruction);
        table = (Table){.arena = arena, .indent = INDENT};
    }
    print_results(arena, json_object_get(call, "results"));
    EACH_IN(instruction, json_object_get(call, "instructions")) print_llvm(arena, instruction);
    print_cases(arena, json_object_get(call, "selector"));
}

static const char *opcodes_of(Arena *arena, const json_t *wrapper) {
    return format(arena, "%s%s", list_at(arena, wrapper, "opcodes"),
                  flag_at(wrapper, "sparse") ? " (sparse)" : "");
}

/* A row for each instruction, with the types that come to it. */
static void print_function(Arena *arena, const json_t *function) {
    puts(styled(arena, STYLE_HEADING, text_at(function, "function")));
    Table signatures = {.arena = arena, .indent = INDENT}, table = signatures;
    EACH_IN(signature, json_object_get(function, "signatures")) {
        table_row(&signatures, json_string_value(signature), NULL);
    }
    print_section(&signatures);
    table_heading(&table, "PTX", "INTRINSIC", "T", NULL);
    const json_t *wrappers = json_object_get(function, "wrappers");
    Strings shown = {0};
    EACH_IN(first, wrappers) {
        const char *opcodes = opcodes_of(arena, first);
        if (strings_contain(shown, opcodes)) continue;
        list_add(arena, &shown, opcodes);
        Strings types = {0};
        EACH_IN(wrapper, wrappers) {
            if (equal(opcodes_of(arena, wrapper), opcodes))
                list_add(arena, &types, text_at(wrapper, "element"));
        }
        table_row(&table, opcodes, list_at(arena, first, "intrinsics"), join(arena, types, " "), NULL);
    }
    print_section(&table);
    const char *example = text_at(json_array_get(wrappers, json_array_size(wrappers) - 1), "call");
    printf("\n%s\n",
           styled(arena, STYLE_FAINT, format(arena, "For the operands: texprobe inspect '%s'", example)));
}

/* The opcode, and the operands that only some of its forms have. */
static const char *form_of(Arena *arena, const json_t *instruction) {
    Strings extras = {0};
    EACH_IN(operand, json_object_get(instruction, "operands")) {
        const char *role = text_at(operand, "role"), *extra = equal(role, "resident") ? "sparse" : role;
        bool is_optional = extra != role || equal(role, "offset") || equal(role, "compare");
        if (is_optional && !strings_contain(extras, extra)) list_add(arena, &extras, extra);
    }
    const char *opcode = text_at(instruction, "opcode");
    return extras.count ? format(arena, "%s (%s)", opcode, join(arena, extras, ", ")) : opcode;
}

static void print_instruction(Arena *arena, const json_t *instruction) {
    puts(styled(arena, STYLE_HEADING, form_of(arena, instruction)));
    Table table = {.arena = arena, .indent = INDENT};
    add_asm(&table, instruction);
    add_words(&table, "wrappers", split(arena, list_at(arena, instruction, "wrappers"), ", "));
    print_section(&table);
    print_operands(arena, instruction);
    print_llvm(arena, instruction);
}

/* One opcode, in each of its forms, is shown in full. Several make a table. */
static void print_instructions(Arena *arena, const json_t *instructions) {
    const json_t *first = json_array_get(instructions, 0);
    bool is_one_opcode = true;
    Table table = {.arena = arena};
    table_heading(&table, "PTX", "INTRINSIC", "FOR EXAMPLE", NULL);
    EACH_IN(instruction, instructions) {
        is_one_opcode &= equal(text_at(instruction, "opcode"), text_at(first, "opcode"));
        const json_t *wrappers = json_object_get(instruction, "wrappers");
        const char *example = json_string_value(json_array_get(wrappers, json_array_size(wrappers) - 1));
        table_row(&table, form_of(arena, instruction),
                  *text_at(instruction, "intrinsic") ? text_at(instruction, "intrinsic") : "none",
                  example ? example : "", NULL);
    }
    if (!is_one_opcode) table_print(&table);
    EACH_IN(instruction, is_one_opcode ? instructions : NULL) {
        if (instruction != first) putchar('\n');
        print_instruction(arena, instruction);
    }
}

static const char *place_of(Arena *arena, const json_t *object) {
    long long line = number_at(object, "line");
    return line ? format(arena, "%s:%lld", text_at(object, "file"), line) : "";
}

static void print_uses(Arena *arena, const json_t *function) {
    const char *place = place_of(arena, function);
    printf("%s %s%s%s%s\n", equal(text_at(function, "kind"), "kernel") ? "kernel" : "function",
           styled(arena, STYLE_HEADING, text_at(function, "name")), *place ? "  " : "",
           styled(arena, STYLE_FAINT, place),
           flag_at(function, "inlined") ? "  (inlined into its callers)" : "");
    Table table = {.arena = arena, .indent = INDENT};
    if (json_array_size(json_object_get(function, "uses")))
        table_heading(&table, "COUNT", *place ? "LINES" : "", "KIND", "WHAT", NULL);
    else
        table_row(&table, "no nvvm intrinsic, inline asm or call", NULL);
    EACH_IN(use, json_object_get(function, "uses")) {
        enum { MOST_LINES = 24 }; /* characters; --json has them all */
        const char *lines = list_at(arena, use, "lines"), *kind = text_at(use, "kind");
        const char *cut = strlen(lines) > MOST_LINES ? memrchr(lines, ',', MOST_LINES) : NULL;
        table_row(&table, format(arena, "%lld", number_at(use, "count")),
                  cut ? format(arena, "%.*s, ...", (int)(cut - lines), lines) : lines, kind, NULL);
        if (equal(kind, "asm"))
            table_cell(&table, STYLE_ACCENT, join(arena, split(arena, text_at(use, "asm"), " \t\r\n"), " "));
        else
            table_cell(&table, equal(kind, "intrinsic") ? STYLE_ACCENT : STYLE_PLAIN, text_at(use, "name"));
    }
    table_print(&table);
}

static void print_file(Arena *arena, const json_t *report) {
    const json_t *functions = json_object_get(report, "functions");
    if (!json_array_size(functions))
        printf(
            "%s has no kernel or device function. A template or an inline function counts once it is used.\n",
            styled(arena, STYLE_PLAIN, text_at(report, "file")));
    EACH_IN(function, functions) {
        if (function != json_array_get(functions, 0)) putchar('\n');
        print_uses(arena, function);
    }
}

void print_answer(Arena *arena, const json_t *answer) {
    const char *kind = text_at(answer, "kind");
    if (equal(kind, "call")) print_call(arena, answer);
    if (equal(kind, "function")) print_function(arena, answer);
    if (equal(kind, "instructions")) print_instructions(arena, json_object_get(answer, "instructions"));
    if (equal(kind, "file")) print_file(arena, answer);
}

void print_warnings(Arena *arena, const json_t *answer) {
    (void)fflush(stdout); /* so that they come last where both streams go to one place */
    EACH_IN(warning, json_object_get(answer, "warnings")) {
        const char *place = place_of(arena, warning);
        const char *line =
            format(arena, "%s%swarning: %s", place, *place ? ": " : "", text_at(warning, "message"));
        complain("%s", join(arena, split(arena, line, " \t\n"), " "));
    }
}

void print_wrapper_list(Arena *arena, const json_t *wrappers) {
    Table table = {.arena = arena};
    table_heading(&table, "WRAPPER", "CALL", "PTX", "INTRINSIC", NULL);
    EACH_IN(wrapper, wrappers) {
        bool is_cuda = equal(text_at(wrapper, "origin"), "toolkit");
        table_row(&table, text_at(wrapper, "name"),
                  format(arena, "%s%s", is_cuda ? "" : "tp::", text_at(wrapper, "call")),
                  opcodes_of(arena, wrapper), list_at(arena, wrapper, "intrinsics"), NULL);
    }
    table_print(&table);
}
