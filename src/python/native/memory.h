/* Memory: where an array's elements are, whichever library made it.
 *
 * texprobe._arrays has a Library for each type of array, which exports it through DLPack or an array
 * interface and knows its stream. From here on all arrays look the same. */
#ifndef TEXPROBE_PYTHON_MEMORY_H
#define TEXPROBE_PYTHON_MEMORY_H

#include "streams.h"

/* In place of a GPU's number. Managed, mapped and empty arrays are on no GPU in particular. */
enum { DEVICE_HOST = -1, DEVICE_ANY = -2 };

typedef struct Memory {
    PyObject_HEAD PyObject *library, *array;
    PyObject *capsule;         /* of DLPack, or NULL. It keeps the address valid */
    PyObject *shape, *strides; /* tuples; the strides count bytes */
    PyObject *dtype;           /* a name such as "float32" */
    uintptr_t address;
    uintptr_t begin, end; /* of the bytes that the elements span */
    Py_ssize_t element_bytes, count;
    Py_ssize_t packed_axes; /* how many of the last axes are in C order with no gaps */
    int device;
    uintptr_t stream; /* on which the array's library queues its work */
    bool is_readonly;
    bool must_wait; /* its library works on a stream that is not known, so only the host can wait for ours */
} Memory;

extern PyType_Spec memory_spec;
extern PyObject *memory_type;

/* Maps the type of an array to its Library. */
extern PyObject *libraries;

/* The names of a Library's methods that every call needs, made once. */
extern struct Methods {
    PyObject *read, *allocate, *needs_gradient;
} methods;

/* Each returns a new reference. */
Memory *memory_of(PyObject *array);
Memory *memory_packed(const char *name, PyObject *array); /* the array, or a copy of it in C order */
Memory *memory_allocate(PyObject *library, PyObject *shape, PyObject *dtype, int device, Memory *like);

/* For whoever fills a Memory in: a blank one, and the last step, which measures its shape and strides. */
Memory *memory_new(PyObject *library, PyObject *array);
Memory *memory_finish(Memory *memory);

static inline void *memory_pointer(const Memory *memory) {
    return (void *)memory->address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline bool memory_is_packed(const Memory *memory) {
    return memory->packed_axes == PyTuple_Size(memory->shape);
}

static inline bool memories_overlap(const Memory *one, const Memory *other) {
    return one->count && other->count && one->begin < other->end && other->begin < one->end;
}

/* Raises unless the array has this shape and dtype. */
bool memory_expect(const char *name, Memory *memory, PyObject *shape, PyObject *dtype);

#endif
