#include "catalog/json.h"
#include "emit/emit.h"

static bool emit(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    *output_open(outputs, CATALOG_FILE) = catalog_write(outputs->arena, catalog);
    return true;
}

const Output output_catalog = {.name = "catalog", .emit = emit};
