/* The catalog's entries as `inspect` and `list` show them. docs/inspect.md has the keys. The caller owns each
 * JSON reference; strings live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_DESCRIBE_H
#define TEXPROBE_JOBS_LOOKUP_DESCRIBE_H

#include "catalog/catalog.h"

#include <jansson.h>

/* `wrapper` and `inputs`, which give the operands their values, are NULL for an instruction by itself. */
json_t *describe_instruction(Arena *arena, const Instruction *instruction, const Wrapper *wrapper,
                             const Values *inputs);
/* In full, for the case with that index. */
json_t *describe_wrapper(Arena *arena, const Catalog *catalog, const Wrapper *wrapper, size_t shown);
/* In brief, for a table. */
json_t *summarise_wrapper(Arena *arena, const Wrapper *wrapper);

/* The case that a value of the selector picks. */
size_t case_of(const Wrapper *wrapper, int64_t value);
/* The case of a call that leaves the selector out; the first if none may. */
size_t default_case(const Wrapper *wrapper);
/* As the toolkit declares it, or as device.hpp does. With `other`, a wrapper of the same function, the types
 * that follow the element type in both are spelled T. */
const char *call_signature(Arena *arena, const Catalog *catalog, const Wrapper *wrapper,
                           const Wrapper *other);

#endif
