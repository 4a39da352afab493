/* Every device function that a toolkit declares, read from NVIDIA's own headers with libclang. The texture
 * calls become wrappers and have a catalog; these are only looked up. Results live in the arena. */
#ifndef TEXPROBE_SURVEY_DEVICE_DECLARATIONS_H
#define TEXPROBE_SURVEY_DEVICE_DECLARATIONS_H

#include "toolchain/clang.h"

typedef enum {
    ELEMENT_VOID,
    ELEMENT_BOOL,
    ELEMENT_ENUM,
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT, /* IEEE, of 2, 4 or 8 bytes */
    ELEMENT_BFLOAT,
} ElementKind;

/* How to read the bytes of a value: a float2 is 8 bytes of 4-byte floats. */
typedef struct {
    ElementKind kind;
    unsigned element_bytes, bytes;
    unsigned values; /* of a bool or an enum: how many it has in a row from 0 */
    bool is_struct;
    bool is_address; /* a pointer or a reference; the rest is then about what it points to */
} Layout;

typedef struct {
    const char *written;   /* "const size_t" */
    const char *canonical; /* "unsigned long", valid in any scope */
    Layout layout;
} DeviceType;

typedef struct {
    const char *name;
    DeviceType type;
    bool has_default;
} DeviceParameter;

typedef enum {
    FORM_FUNCTION,
    FORM_CONSTRUCTOR, /* named as its class is, and so called as a function is */
    FORM_CONVERSION,  /* "operator float", whose one parameter is the object */
    FORM_VARIABLE,    /* "threadIdx.x", which is read and not called */
} CallForm;

typedef struct {
    const char *name; /* with its namespace: "nvcuda::wmma::mma_sync" */
    CallForm form;
    DeviceType result;
    LIST(DeviceParameter) parameters;
    const char *file;     /* that declares it, from the include folder */
    const char *header;   /* that a program includes for it; NULL if every .cu file has it */
    const char *left_out; /* why no call of it can be written; or NULL */
} DeviceFunction;

typedef LIST(const DeviceFunction *) DeviceFunctions;

typedef struct {
    LIST(DeviceFunction) functions; /* in the order of the headers, each overload once */
    Strings files;                  /* all that were read */
} Declarations;

/* From the cache, if no header has changed. */
bool declarations_read(Arena *arena, Toolchain *toolchain, Declarations *declarations, Error *error);

/* "float __shfl_sync(unsigned int mask, float var, int srcLane, [int width])" */
const char *device_signature(Arena *arena, const DeviceFunction *function);
/* "__shfl_sync(unsigned int, float, int, int)", which tells it from its other overloads. */
const char *device_call(Arena *arena, const DeviceFunction *function);
/* "mma_sync" for "nvcuda::wmma::mma_sync". */
const char *unqualified_name(const char *name);

#endif
