#include "warp.h"

#include "call.h"
#include "library.h"

static bool unpack(PyObject *bytes, void *desc, size_t desc_bytes) {
    const char *packed = PyBytes_AsString(bytes);
    if (packed && (size_t)PyBytes_Size(bytes) == desc_bytes) return memcpy(desc, packed, desc_bytes);
    PyErr_Format(PyExc_TypeError, "a description must be %zu bytes.", desc_bytes);
    return false;
}

/* Orders the work with the streams of `memories`, which are on one device, and chooses its stream.
 *
 * The first is the image, and the second the output. The third, if there is one, holds the coordinates. Each
 * array of the description has an offset into one of them for its address. */
static bool begin(Call *call, PyObject *memories, tp_array *const arrays[3], tp_stream *stream) {
    Texels *place = call->texels;
    for (Py_ssize_t i = 0; i < PyTuple_Size(memories); i++) {
        Memory *memory = (Memory *)PyTuple_GetItem(memories, i);
        if (i == 3 || !arrays[i] || (PyObject *)Py_TYPE((PyObject *)memory) != memory_type)
            return PyErr_BadArgument();
        if (i == 0 && memory->device != DEVICE_HOST) {
            place->device = memory->device;
            if (!context_of_device(place->device, &place->context)) return false;
        }
        arrays[i]->data = (char *)memory_pointer(memory) + (intptr_t)arrays[i]->data;
        Py_INCREF(memory);
        if (!call_add(call, "an array", memory)) return false;
    }
    if (!call_begin(call)) return false;
    *stream = call->stream;
    return true;
}

PyObject *warp_memories(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *bytes, *memories;
    tp_warp_desc desc;
    Call call = {.texels = &(Texels){0}};
    bool ok = PyArg_ParseTuple(arguments, "OO!:warp", &bytes, &PyTuple_Type, &memories) &&
              unpack(bytes, &desc, sizeof desc) &&
              begin(&call, memories, (tp_array *[]){&desc.image, &desc.out, &desc.coords}, &desc.stream);
    return call_end(&call, ok && LIBRARY_CALL(warp_sized(&desc, sizeof desc)));
}

PyObject *warp_spline_filter(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *bytes, *memories;
    tp_spline_desc desc;
    Call call = {.texels = &(Texels){0}};
    bool ok = PyArg_ParseTuple(arguments, "OO!:spline_filter", &bytes, &PyTuple_Type, &memories) &&
              unpack(bytes, &desc, sizeof desc) &&
              begin(&call, memories, (tp_array *[]){&desc.image, &desc.out, NULL}, &desc.stream);
    return call_end(&call, ok && LIBRARY_CALL(spline_filter_sized(&desc, sizeof desc)));
}

static int to_stream(PyObject *number, void **stream) {
    *stream = PyLong_AsVoidPtr(number);
    return *stream || !PyErr_Occurred();
}

/* To the library, no coordinates would mean a matrix. */
static int to_address(PyObject *number, void **address) {
    if (!to_stream(number, address)) return false;
    if (!*address)
        PyErr_SetString(PyExc_ValueError, "a tensor has no memory. Check whether its storage was freed.");
    return *address != NULL;
}

PyObject *warp_addresses(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *bytes, *gradients_bytes = NULL;
    tp_warp_desc desc;
    tp_gradients gradients;
    void *image, *coords, *out, *stream;
    if (!PyArg_ParseTuple(arguments, "OO&O&O&O&|O:warp_at", &bytes, to_address, &image, to_address, &coords,
                          to_address, &out, to_stream, &stream, &gradients_bytes) ||
        !unpack(bytes, &desc, sizeof desc))
        return NULL;
    desc.image.data = image, desc.coords.data = coords, desc.out.data = out, desc.stream = stream;
    if (!gradients_bytes) return LIBRARY_CALL(warp_sized(&desc, sizeof desc)) ? new_none() : NULL;
    bool ok = unpack(gradients_bytes, &gradients, sizeof gradients) &&
              LIBRARY_CALL(warp_backward_sized(&desc, sizeof desc, &gradients, sizeof gradients));
    return ok ? new_none() : NULL;
}
