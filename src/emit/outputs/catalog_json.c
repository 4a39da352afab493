#include "catalog/json.h"
#include "emit/emit.h"

bool emit_catalog_json(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    *output_open(outputs, CATALOG_FILE) = catalog_write(outputs->arena, catalog);
    return true;
}
