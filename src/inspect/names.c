#include "inspect/names.h"

#include "ptx/instruction.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* LLVM's C API has no demangler, but the libraries that are loaded with it do. Without them a name stays as
 * it is. The second symbol is llvm::rustDemangle, and itself says that the argument is libstdc++'s
 * string_view. */
typedef struct {
    size_t size;
    const char *bytes;
} StringView;

typedef char *ItaniumDemangler(const char *symbol, char *buffer, size_t *size, int *status);
typedef char *RustDemangler(StringView symbol);

const char *demangle(Arena *arena, const char *symbol) {
    enum { LONGEST = 16384 }; /* the demanglers recurse */
    char *name = NULL;
    size_t size = strlen(symbol);
    if (starts_with(symbol, "_Z") && size < LONGEST) {
        ItaniumDemangler *demangler = (ItaniumDemangler *)dlsym(RTLD_DEFAULT, "__cxa_demangle");
        if (demangler) name = demangler(symbol, NULL, NULL, NULL);
    } else if (starts_with(symbol, "_R") && size < LONGEST) {
        RustDemangler *demangler = (RustDemangler *)dlsym(
            RTLD_DEFAULT, "_ZN4llvm12rustDemangleESt17basic_string_viewIcSt11char_traitsIcEE");
        if (demangler) name = demangler((StringView){size, symbol});
    }
    const char *copy = format(arena, "%s", name ? name : symbol);
    free(name);
    return copy;
}

bool is_fetch(const char *opcode) {
    const PtxOperation *operation = ptx_operation(opcode);
    return operation && operation->has_result && !operation->is_query;
}

const char *asm_opcode(Arena *arena, const char *template) {
    const char *best = "";
    int best_rank = 0;
    Strings statements = ptx_statements(arena, template);
    FOR_EACH(statement, statements) {
        Strings words = split(arena, *statement, " \t\r\n");
        size_t guards = **statement == '@';
        if (guards >= words.count || *words.items[guards] == '.') continue;
        const char *opcode = copy_bytes(arena, words.items[guards], strcspn(words.items[guards], "{[%"));
        int rank = 1 + (ptx_operation(opcode) != NULL) + is_fetch(opcode);
        if (rank > best_rank) best = opcode, best_rank = rank;
    }
    return best;
}

json_t *text_to_json(Arena *arena, const char *text) {
    json_t *string = text ? json_string(text) : json_null();
    if (string) return string;
    Text ascii = {.arena = arena};
    for (const char *at = text; at && *at; at++)
        text_add(&ascii, *at & 0x80 ? "\\x%02x" : "%c", (unsigned char)*at);
    return json_string(text_string(&ascii));
}
