#include "memory.h"

PyObject *memory_type, *libraries;
struct Methods methods;

Memory *memory_new(PyObject *library, PyObject *array) {
    Memory *memory = (Memory *)PyType_GenericAlloc((PyTypeObject *)memory_type, 0);
    if (!memory) return NULL;
    Py_INCREF(memory->library = library);
    Py_INCREF(memory->array = array);
    return memory;
}

/* Takes in one more axis, going from the last to the first. */
static bool measure_axis(Memory *memory, Py_ssize_t axis, Py_ssize_t axes_after) {
    Py_ssize_t size = PyNumber_AsSsize_t(PyTuple_GetItem(memory->shape, axis), NULL), packed_stride, reach;
    Py_ssize_t stride = PyNumber_AsSsize_t(PyTuple_GetItem(memory->strides, axis), NULL);
    if (PyErr_Occurred()) return false;
    if (size < 0 || __builtin_mul_overflow(memory->count, memory->element_bytes, &packed_stride) ||
        __builtin_mul_overflow(memory->count, size, &memory->count) ||
        __builtin_mul_overflow(size ? size - 1 : 0, stride, &reach))
        return raise_error("impossible_layout", "(OO)", memory->shape, memory->strides);
    if (memory->packed_axes == axes_after && (size == 1 || stride == packed_stride)) memory->packed_axes++;
    *(reach < 0 ? &memory->begin : &memory->end) += (uintptr_t)reach;
    return true;
}

static bool measure(Memory *memory) {
    if (!memory->shape || !memory->strides || !memory->dtype) return false;
    Py_ssize_t rank = PyTuple_Size(memory->shape);
    if (PyTuple_Size(memory->strides) != rank)
        return raise_error("impossible_layout", "(OO)", memory->shape, memory->strides);
    memory->count = 1;
    memory->begin = memory->address;
    memory->end = memory->address + (uintptr_t)memory->element_bytes;
    for (Py_ssize_t axis = rank - 1; axis >= 0; axis--)
        if (!measure_axis(memory, axis, rank - 1 - axis)) return false;
    if (memory->count && !memory->address) return raise_error("no_address", "(O)", memory->array);
    if (!memory->count) memory->packed_axes = rank;
    if (!memory->stream) memory->stream = (uintptr_t)LEGACY_STREAM;
    return true;
}

Memory *memory_finish(Memory *memory) {
    if (measure(memory)) return memory;
    Py_DECREF(memory);
    return NULL;
}

static Memory *checked(PyObject *result) {
    if (!result || (PyObject *)Py_TYPE(result) == memory_type) return (Memory *)result;
    Py_DECREF(result);
    return (Memory *)PyErr_Format(PyExc_TypeError, "a Library must return a Memory.");
}

Memory *memory_of(PyObject *array) {
    PyObject *library = PyObject_GetItem(libraries, (PyObject *)Py_TYPE(array));
    PyObject *result = library ? PyObject_CallMethodObjArgs(library, methods.read, array, NULL) : NULL;
    Py_XDECREF(library);
    return checked(result);
}

Memory *memory_allocate(PyObject *library, PyObject *shape, PyObject *dtype, int device, Memory *like) {
    PyObject *number = PyLong_FromLong(device), *other = like ? (PyObject *)like : Py_None;
    if (!number) return NULL;
    PyObject *result =
        PyObject_CallMethodObjArgs(library, methods.allocate, shape, dtype, number, other, NULL);
    Py_DECREF(number);
    return checked(result);
}

Memory *memory_packed(const char *name, PyObject *array) {
    Memory *memory = memory_of(array);
    if (!memory || memory_is_packed(memory)) return memory;
    PyObject *result = PyObject_CallMethod(memory->library, "packed", "sO", name, memory);
    Py_DECREF(memory);
    return checked(result);
}

bool memory_expect(const char *name, Memory *memory, PyObject *shape, PyObject *dtype) {
    if (PyObject_RichCompareBool(memory->dtype, dtype, Py_EQ) == 1 &&
        PyObject_RichCompareBool(memory->shape, shape, Py_EQ) == 1)
        return true;
    return raise_error("wrong_array", "(sOOO)", name, memory, shape, dtype);
}

static PyObject *construct(PyTypeObject *Py_UNUSED(type), PyObject *arguments,
                           PyObject *Py_UNUSED(keywords)) {
    PyObject *library, *array, *shape, *strides, *dtype;
    unsigned long long address, stream;
    Py_ssize_t element_bytes;
    int device, is_readonly;
    if (!PyArg_ParseTuple(arguments, "OOKO!O!UniKp:Memory", &library, &array, &address, &PyTuple_Type, &shape,
                          &PyTuple_Type, &strides, &dtype, &element_bytes, &device, &stream, &is_readonly))
        return NULL;
    Memory *memory = memory_new(library, array);
    if (!memory) return NULL;
    Py_INCREF(memory->shape = shape);
    Py_INCREF(memory->strides = strides);
    Py_INCREF(memory->dtype = dtype);
    memory->address = address;
    memory->element_bytes = element_bytes;
    memory->device = device;
    memory->stream = stream;
    memory->is_readonly = is_readonly;
    return (PyObject *)memory_finish(memory);
}

static int traverse(Memory *memory, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)memory));
    Py_VISIT(memory->library);
    Py_VISIT(memory->array);
    return 0;
}

static void deallocate(Memory *memory) {
    PyObject_GC_UnTrack(memory);
    Py_XDECREF(memory->capsule);
    Py_XDECREF(memory->array);
    Py_XDECREF(memory->library);
    Py_XDECREF(memory->shape);
    Py_XDECREF(memory->strides);
    Py_XDECREF(memory->dtype);
    free_instance((PyObject *)memory);
}

#define FIELD(name, type, flags) {#name, type, offsetof(Memory, name), flags, NULL}
static PyMemberDef members[] = {
    FIELD(library, T_OBJECT, READONLY),
    FIELD(array, T_OBJECT, READONLY),
    FIELD(shape, T_OBJECT, READONLY),
    FIELD(strides, T_OBJECT, READONLY),
    FIELD(dtype, T_OBJECT, READONLY),
    FIELD(address, T_ULONG, READONLY),
    FIELD(packed_axes, T_PYSSIZET, READONLY),
    FIELD(device, T_INT, READONLY),
    FIELD(stream, T_ULONG, READONLY),
    FIELD(is_readonly, T_BOOL, 0),
    FIELD(must_wait, T_BOOL, 0),
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, construct},
    {Py_tp_traverse, traverse},
    {Py_tp_dealloc, deallocate},
    {Py_tp_members, members},
    {0},
};

PyType_Spec memory_spec = {"texprobe._native.Memory", sizeof(Memory), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, slots};
