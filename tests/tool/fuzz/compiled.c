/* The readers of what compilers and cuobjdump write, and of the start of a binary, take any bytes. The first
 * byte picks the reader. */
#include "jobs/inspect/assembly.h"
#include "jobs/inspect/container.h"
#include "jobs/inspect/divergence.h"
#include "jobs/inspect/filter.h"
#include "jobs/inspect/listing.h"
#include "survey/device/blame.h"
#include "survey/device/operations.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Any report can be cut down, and written as JSON. */
static void check_functions(Arena *arena, FunctionReports functions) {
    FileReport report = {"input", PTX_TRIPLE, .functions = functions};
    json_t *json = file_report_to_json(&report);
    if (json_array_size(json_object_get(json, "functions")) != functions.count) abort();
    json_decref(json);
    report_keep_functions(arena, &report, "*a*");
    report_keep_textures(&report);
}

static void read_listing(Arena *arena, const char *text) {
    BinaryListing listing = listing_read(arena, text);
    check_functions(arena, listing.ptx);
    check_functions(arena, listing.sass);
    check_functions(arena, listing.symbols);
}

static void read_ptx(Arena *arena, const char *text) {
    FileReport report = {0};
    Error error;
    if (!read_ptx_file(arena, "input", text, &report, &error)) return;
    PtxModule module = ptx_read_module(arena, text);
    borrow_lines(arena, &module, &report);
    check_functions(arena, report.functions);
}

/* The text stands for both the errors and the PTX that they are about. */
static void read_errors(Arena *arena, const char *text) {
    const char *failures[3] = {0};
    Strings list = {failures, .count = COUNT(failures)};
    bool is_blamed = blame_ptxas_errors(arena, list, text, text);
    is_blamed |= blame_compile_errors(arena, list, text);
    if (is_blamed != (failures[0] || failures[1] || failures[2])) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!size) return 0;
    Arena arena = {0};
    /* Not in the arena, where ASan would not see a read past its end. */
    char *text = calloc(size, 1);
    if (!text) abort();
    memcpy(text, bytes + 1, size - 1);
    Error error;
    switch (*bytes) {
    case 'B': check_binary("input", (Text){.bytes = text, .size = size - 1}, &error); break;
    case 'C':
        redefine_macros(&arena, find_divergence(&arena, "input", text, (Strings){0}).macros, text);
        break;
    case 'E': read_errors(&arena, text); break;
    case 'I': ir_excerpt(&arena, text, "f", "call"); break;
    case 'P': read_ptx(&arena, text); break;
    default: read_listing(&arena, text);
    }
    free(text);
    arena_free(&arena);
    return 0;
}
