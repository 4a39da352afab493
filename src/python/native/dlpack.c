#include "dlpack.h"

#include "memory.h"

/* The layouts and numbers that the DLPack standard fixes. */
typedef struct Tensor {
    void *data;
    int32_t device_type, device_id, rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements. NULL strides are C order */
    uint64_t byte_offset;
} Tensor;

typedef struct VersionedTensor {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
    Tensor tensor;
} VersionedTensor;

enum { ON_CPU = 1, ON_CUDA = 2, IN_PINNED_MEMORY = 3, IN_MANAGED_MEMORY = 13 };
enum { FLAG_READ_ONLY = 1, FLAG_COPIED = 2, TYPE_BOOL = 6 };

static PyObject *dtype_name(const Tensor *tensor) {
    static const char *const kinds[] = {"int", "uint", "float", "opaque", "bfloat", "complex"};
    static PyObject *known[sizeof kinds / sizeof *kinds][UINT8_MAX + 1];
    if (tensor->type_code == TYPE_BOOL) return PyUnicode_FromString("bool");
    if (tensor->type_code > TYPE_BOOL) return PyUnicode_FromFormat("float%d", tensor->bits);
    if (tensor->lanes != 1)
        return PyUnicode_FromFormat("%s%dx%d", kinds[tensor->type_code], tensor->bits, tensor->lanes);
    PyObject **name = &known[tensor->type_code][tensor->bits];
    if (!*name) *name = PyUnicode_FromFormat("%s%d", kinds[tensor->type_code], tensor->bits);
    Py_XINCREF(*name);
    return *name;
}

static bool set_number(PyObject *tuple, int index, int64_t value) {
    PyObject *number = PyLong_FromLongLong(value);
    return number && PyTuple_SetItem(tuple, index, number) == 0;
}

static bool read_layout(Memory *memory, const Tensor *tensor) {
    memory->address = (uintptr_t)tensor->data + tensor->byte_offset;
    memory->element_bytes = (tensor->bits * tensor->lanes + 7) / 8;
    memory->dtype = dtype_name(tensor);
    memory->shape = PyTuple_New(tensor->rank);
    memory->strides = PyTuple_New(tensor->rank);
    if (!memory->dtype || !memory->shape || !memory->strides) return false;
    int64_t packed = 1;
    for (int axis = tensor->rank - 1; axis >= 0; packed *= tensor->shape[axis--]) {
        int64_t stride = tensor->strides ? tensor->strides[axis] : packed;
        if (!set_number(memory->shape, axis, tensor->shape[axis]) ||
            !set_number(memory->strides, axis, stride * memory->element_bytes))
            return false;
    }
    return true;
}

static bool read_tensor(Memory *memory, const Tensor *tensor) {
    switch (tensor->device_type) {
    case ON_CPU:
    case IN_PINNED_MEMORY: memory->device = DEVICE_HOST; break;
    case ON_CUDA: memory->device = tensor->device_id; break;
    case IN_MANAGED_MEMORY: memory->device = DEVICE_ANY; break;
    default: return raise_error("unknown_device", "(i)", tensor->device_type);
    }
    return read_layout(memory, tensor);
}

static bool read_capsule(Memory *memory, PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return read_tensor(memory, PyCapsule_GetPointer(capsule, "dltensor"));
    const VersionedTensor *versioned = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (!versioned) return false;
    if (versioned->major != 1) return raise_error("unknown_dlpack", "(I)", versioned->major);
    memory->is_readonly = versioned->flags & (FLAG_READ_ONLY | FLAG_COPIED); /* a write to a copy is lost */
    return read_tensor(memory, &versioned->tensor);
}

PyObject *memory_from_dlpack(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *library, *array, *capsule;
    unsigned long long stream;
    if (!PyArg_ParseTuple(arguments, "OOOK:from_dlpack", &library, &array, &capsule, &stream)) return NULL;
    Memory *memory = memory_new(library, array);
    if (!memory) return NULL;
    Py_INCREF(memory->capsule = capsule);
    memory->stream = stream;
    if (read_capsule(memory, capsule)) return (PyObject *)memory_finish(memory);
    Py_DECREF(memory);
    return NULL;
}
