/* The memory of a traced probe: objects whose bytes hold Values instead of numbers. All of it lives in the
 * trace's arena. A function that returns a string returns NULL, or else why it cannot follow the code. */
#ifndef TEXPROBE_SURVEY_SCAN_MEMORY_H
#define TEXPROBE_SURVEY_SCAN_MEMORY_H

#include "catalog/catalog.h"

#include <llvm-c/Target.h>

typedef struct Object Object;

/* What an LLVM value holds. */
typedef struct Datum {
    enum { DATUM_UNDEFINED, DATUM_VALUE, DATUM_ADDRESS, DATUM_AGGREGATE } kind;
    union {
        Value value;
        struct {
            Object *object;
            uint64_t offset;
        };
        struct Datum *fields;
    };
} Datum;

typedef struct {
    uint64_t offset, size;
    Datum datum; /* a value or an address */
} Cell;

struct Object {
    LIST(Cell) cells;
    bool is_callers; /* a pointer parameter points to it, so its contents are unknown */
    Value pointer;   /* that parameter */
    size_t
        referrer; /* the parameter, counted from 1, that is a constant reference to it in the source; or 0 */
};

typedef struct {
    Arena *arena;
    LLVMTargetDataRef layout;
} Memory;

Datum datum_of(Value value);
/* The address of a new, empty object. */
Datum memory_allocate(const Memory *memory);
LLVMTypeRef memory_type(LLVMContextRef context, Machine machine);
/* The address of a field of the value, of that type, which lies at `address`. */
Datum memory_field(Datum address, Type type, unsigned field);
/* The number of fields of a struct or an array; 0 for any other type. */
unsigned aggregate_size(LLVMTypeRef type);
/* Moves `address` to a field of the struct or array there, and returns the field's type. */
LLVMTypeRef aggregate_field(const Memory *memory, LLVMTypeRef type, uint64_t index, Datum *address);

const char *memory_load(const Memory *memory, Datum address, LLVMTypeRef type, Datum *result);
const char *memory_store(const Memory *memory, Datum address, LLVMTypeRef type, Datum datum);
const char *memory_copy(const Memory *memory, Datum to, Datum from, uint64_t size);

#endif
