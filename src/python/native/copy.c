#include "copy.h"

#include "library.h"

static bool begin(Texture *self, Call *call) {
    return call_begin(call) && (call->stream || texture_wait_for_device(self));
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
    if (!texture_wait_for_device(self) || !LIBRARY_CALL(texture_build_mipmaps(self->texture, NULL)))
        return NULL;
    Py_RETURN_NONE;
}
