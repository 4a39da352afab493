/* The names of the device variables of this program or shared library, for legacy/symbols.h. Start-up code
 * fills the list before any of that code can run, so nothing needs a lock. */
#include "failure.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <texprobe/legacy/symbols.h>

typedef struct Symbol {
    struct Symbol *next;
    const void *variable;
    const char *name; /* in the module: mangled, if the variable is in a namespace */
} Symbol;

static Symbol *symbols;

void tp_legacy_register_variable(const void *variable, const char *name) {
    Symbol *symbol = malloc(sizeof *symbol);
    if (!symbol) return; /* a look-up will say that there is no such name */
    *symbol = (Symbol){symbols, variable, name};
    symbols = symbol;
}

static bool is_variable(const void *address) {
    for (const Symbol *symbol = symbols; symbol; symbol = symbol->next)
        if (symbol->variable == address) return true;
    /* It may be one of a file that was compiled without the header. */
    size_t size = 0;
    bool was_clear = cudaPeekAtLastError() == cudaSuccess;
    if (cudaGetSymbolSize(&size, address) == cudaSuccess) return true;
    if (was_clear) (void)cudaGetLastError();
    return false;
}

const void *tp_legacy_symbol(const void *argument, const char *name) {
    if (!name || is_variable(argument)) return argument;
    const void *found = NULL;
    bool is_ambiguous = false;
    for (const Symbol *symbol = symbols; symbol; symbol = symbol->next) {
        if (strcmp(symbol->name, name) != 0) continue;
        is_ambiguous |= found && found != symbol->variable;
        found = symbol->variable;
    }
    if (found && !is_ambiguous) return found;
    tp_failure_explain("%s has that name. Pass the variable itself, without quotes.",
                       found ? "more than one file's device variable"
                             : "no device variable at global scope in this program or library");
    tp_failure_describe("a call by name", name, cudaErrorInvalidSymbol);
    return argument;
}

/* 101 runs last, after the destructors of old code. */
__attribute__((destructor(101))) static void forget_symbols(void) {
    while (symbols) {
        Symbol *symbol = symbols;
        symbols = symbol->next;
        free(symbol);
    }
}
