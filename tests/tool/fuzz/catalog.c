/* Whatever parses as a catalog survives a round trip. */
#include "catalog/json.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Catalog first, second;
    Error error;
    if (catalog_parse(&arena, "input", copy_bytes(&arena, bytes, size), size, &first, &error)) {
        Text written = catalog_write(&arena, &first);
        if (!catalog_parse(&arena, "written", written.bytes, written.size, &second, &error) ||
            !equal(written.bytes, catalog_write(&arena, &second).bytes))
            abort();
    }
    arena_free(&arena);
    return 0;
}
