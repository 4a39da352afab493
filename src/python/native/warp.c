#include "warp.h"

#include "call.h"
#include "library.h"

static bool unpack(PyObject *bytes, void *desc, size_t desc_bytes) {
    const char *packed = PyBytes_AsString(bytes);
    if (packed && (size_t)PyBytes_Size(bytes) == desc_bytes) return memcpy(desc, packed, desc_bytes);
    PyErr_Format(PyExc_TypeError, "a description must be %zu bytes.", desc_bytes);
    return false;
}

/* Orders the work with the streams of `arrays`, which are Memory of one device, and chooses its stream. With
 * no arrays, the caller has seen to both. */
static bool begin(Call *call, PyObject *arrays, tp_stream *stream) {
    Texels *place = call->texels;
    Py_ssize_t count = PyTuple_Size(arrays);
    for (Py_ssize_t i = 0; i < count; i++) {
        Memory *memory = (Memory *)PyTuple_GetItem(arrays, i);
        if (i == MAX_CALL_ARRAYS || (PyObject *)Py_TYPE((PyObject *)memory) != memory_type)
            return PyErr_BadArgument();
        if (i == 0 && memory->device != DEVICE_HOST) {
            place->device = memory->device;
            if (!context_of_device(place->device, &place->context)) return false;
        }
        Py_INCREF(memory);
        if (!call_add(call, "an array", memory)) return false;
    }
    if (!call_begin(call)) return false;
    if (count) *stream = call->stream;
    return true;
}

PyObject *warp_forward(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *bytes, *arrays;
    tp_warp_desc desc;
    Call call = {.texels = &(Texels){0}};
    bool ok = PyArg_ParseTuple(arguments, "OO!:warp", &bytes, &PyTuple_Type, &arrays) &&
              unpack(bytes, &desc, sizeof desc) && begin(&call, arrays, &desc.stream);
    return call_end(&call, ok && LIBRARY_CALL(warp_sized(&desc, sizeof desc)));
}

PyObject *warp_spline_filter(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *bytes, *arrays;
    tp_spline_desc desc;
    Call call = {.texels = &(Texels){0}};
    bool ok = PyArg_ParseTuple(arguments, "OO!:spline_filter", &bytes, &PyTuple_Type, &arrays) &&
              unpack(bytes, &desc, sizeof desc) && begin(&call, arrays, &desc.stream);
    return call_end(&call, ok && LIBRARY_CALL(spline_filter_sized(&desc, sizeof desc)));
}

PyObject *warp_backward(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *desc_bytes, *gradients_bytes;
    tp_warp_desc desc;
    tp_gradients gradients;
    if (!PyArg_UnpackTuple(arguments, "warp_backward", 2, 2, &desc_bytes, &gradients_bytes) ||
        !unpack(desc_bytes, &desc, sizeof desc) || !unpack(gradients_bytes, &gradients, sizeof gradients) ||
        !LIBRARY_CALL(warp_backward_sized(&desc, sizeof desc, &gradients, sizeof gradients)))
        return NULL;
    Py_RETURN_NONE;
}
