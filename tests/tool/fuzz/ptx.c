/* Whatever parses as an instruction prints as text that parses to the same. */
#include "ptx/template.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    const char *text = copy_bytes(&arena, bytes, size);
    PtxInstruction first, second;
    Error error;
    if (ptx_parse(&arena, text, &first, &error)) {
        const char *printed = ptx_print(&arena, &first);
        if (!ptx_parse(&arena, printed, &second, &error) || !equal(printed, ptx_print(&arena, &second)))
            abort();
    }
    if (template_parse(&arena, text, &first)) {
        const char *printed = template_print(&arena, &first);
        if (!template_parse(&arena, printed, &second) || !equal(printed, template_print(&arena, &second)))
            abort();
    }
    ptx_read_module(&arena, text);
    template_to_llvm(&arena, template_from_llvm(&arena, text));
    template_fill(&arena, text, split(&arena, "a b c", " "));
    arena_free(&arena);
    return 0;
}
