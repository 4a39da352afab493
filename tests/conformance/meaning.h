/* What a wrapper should do, read from its name alone: tex2DLayeredGatherOffset_int4 is a gather, on a 2D
 * layered texture, with an offset, of signed 32-bit channels. */
#ifndef TEXPROBE_CONFORMANCE_MEANING_H
#define TEXPROBE_CONFORMANCE_MEANING_H

#include "cases.h"
#include "image.h"

#include "catalog/type.h"

typedef enum {
    OPERATION_SAMPLE,
    OPERATION_FETCH, /* by index */
    OPERATION_GATHER,
    OPERATION_SIZE,
    OPERATION_READ,
    /* From here on they change a surface. */
    OPERATION_WRITE,
    OPERATION_WRITE_FORMATTED,
    OPERATION_ADD,
    OPERATION_MIN,
    OPERATION_MAX,
    OPERATION_AND,
    OPERATION_OR,
} Operation;

enum { WITH_LEVEL = 1, WITH_GRADIENTS = 2, WITH_OFFSET = 4, WITH_HALVES = 8 };

typedef struct {
    Operation operation;
    const Shape *shape; /* NULL for a size, which any shape has */
    int axis;           /* of a size */
    unsigned modifiers;
    bool on_surface, is_sparse;
    Type element;
    Format value; /* how to read the bytes that the call returns or stores */
} Meaning;

/* One of the textures that a wrapper is tried on. */
typedef struct {
    Image image;
    bool is_linear, blends_levels;
} Setup;

typedef LIST(Setup) Setups;

/* Returns NULL, or what the name has that no formula covers. */
const char *meaning_read(Arena *arena, const Function *function, const char *element, Meaning *meaning);
bool meaning_stores(const Meaning *meaning);
/* Whether x counts bytes. */
bool meaning_is_raw(const Meaning *meaning);
/* A sparse image has no size yet: that depends on the device's tiles. */
Setups meaning_setups(Arena *arena, const Meaning *meaning);

#endif
