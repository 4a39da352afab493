#include "catalog/json.h"
#include "emit/emit.h"

bool emit_catalog_json(const Catalog *catalog, Outputs *outputs, Error *error) {
    (void)error;
    *output_open(outputs, OUTPUT_CATALOG) = catalog_write(outputs->arena, catalog);
    return true;
}
