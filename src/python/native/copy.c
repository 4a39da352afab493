#include "copy.h"

#include "library.h"

/* Work with no stream of its own would run now, and be missing from a graph that the program is capturing.
 * This finds a library's current stream that is in such a capture, or NULL. */
static bool find_captured_stream(const Texture *self, tp_stream *captured) {
    *captured = NULL;
    if (!self->texels.context) return true;
    PyObject *streams = PyObject_CallMethod(libraries, "current_streams", "i", self->texels.device);
    if (!streams) return false;
    for (Py_ssize_t i = 0; i < PyList_Size(streams); i++) {
        Stream stream = {self->texels.context, PyLong_AsVoidPtr(PyList_GetItem(streams, i))};
        if (stream_is_captured(stream)) *captured = stream.handle;
    }
    Py_DECREF(streams);
    return !PyErr_Occurred();
}

static bool begin(Texture *self, Call *call) {
    tp_stream captured;
    if (!call_begin(call)) return false;
    if (call->stream) return true;
    if (!find_captured_stream(self, &captured)) return false;
    return captured ? raise_error("host_copy_in_capture", "()") : texture_wait_for_device(self);
}

static bool read_arguments(PyObject *arguments, PyObject **array, tp_region *region, PyObject **shape,
                           PyObject **dtype) {
    Py_ssize_t level;
    if (!PyArg_ParseTuple(arguments, "OnO!U", array, &level, &PyTuple_Type, shape, dtype)) return false;
    *region = (tp_region){.level = (size_t)level};
    return true;
}

PyObject *texture_upload(Texture *self, PyObject *arguments) {
    PyObject *array, *shape, *dtype;
    tp_region region;
    if (!read_arguments(arguments, &array, &region, &shape, &dtype)) return NULL;
    Call call = {.texels = &self->texels, .is_copy = true, .writes_texels = true};
    Memory *data = call_input(&call, "data", array);
    bool ok = data && memory_expect("data", data, shape, dtype) && begin(self, &call) &&
              LIBRARY_CALL(texture_upload_sized(self->texture, &region, sizeof region, memory_pointer(data),
                                                call.stream));
    return call_end(&call, ok);
}

PyObject *texture_download(Texture *self, PyObject *arguments) {
    PyObject *array, *shape, *dtype;
    tp_region region;
    if (!read_arguments(arguments, &array, &region, &shape, &dtype)) return NULL;
    Call call = {.texels = &self->texels, .is_copy = true};
    Memory *out = call_output(&call, array, self->library, shape, dtype);
    bool ok = out && begin(self, &call) &&
              LIBRARY_CALL(texture_download_sized(self->texture, &region, sizeof region, memory_pointer(out),
                                                  call.stream));
    return call_end(&call, ok);
}

PyObject *texture_build_mipmaps(Texture *self, PyObject *Py_UNUSED(unused)) {
    tp_stream captured;
    bool ok = find_captured_stream(self, &captured) &&
              (captured ? fence_wait(&self->texels.written) : texture_wait_for_device(self));
    if (!ok || !LIBRARY_CALL(texture_build_mipmaps(self->texture, captured))) return NULL;
    return new_none();
}
