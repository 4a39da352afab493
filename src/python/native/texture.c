#include "texture.h"

#include "library.h"

/* Creation is queued only if the data's library frees memory in the order of its stream. */
static bool create(Texture *self, tp_texture_desc *desc, Memory *data, bool may_queue) {
    Stream stream = {0};
    bool is_on_gpu = data->device != DEVICE_HOST, is_here = data->device == desc->device;
    if (is_on_gpu) desc->stream = (tp_stream)data->stream; /* NOLINT(performance-no-int-to-ptr) */
    if (data->device >= 0 && !is_here) {
        stream.handle = desc->stream;
        desc->stream = NULL;
        if (!context_of_device(data->device, &stream.context) || !stream_wait(stream)) return false;
    }
    bool is_queued = may_queue && is_on_gpu && is_here;
    if (!(is_queued ? LIBRARY_CALL(texture_create_async_sized(desc, sizeof *desc, &self->texture))
                    : LIBRARY_CALL(texture_create_sized(desc, sizeof *desc, &self->texture))))
        return false;

    Texels *texels = &self->texels;
    texels->context = tp.texture_context(self->texture);
    texels->device = tp.texture_device(self->texture);
    if (!texels->context) return true;
    if (!load_driver()) return false;
    if (!is_queued && !desc->device_data) return true; /* an array in place may still be being computed */
    texels_used_on(texels, desc->stream);
    return fence_place(&texels->written, (Stream){texels->context, desc->stream});
}

PyObject *texture_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    tp_texture_desc desc = {0};
    const char *desc_bytes;
    Py_ssize_t desc_size, axes;
    Memory *data;
    int may_queue;
    PyObject *point_dtype, *result_dtype, *channel_shape;
    if (!PyArg_ParseTuple(arguments, "y#O!p(nUUO!):Texture", &desc_bytes, &desc_size, memory_type, &data,
                          &may_queue, &axes, &point_dtype, &result_dtype, &PyTuple_Type, &channel_shape))
        return NULL;
    memcpy(&desc, desc_bytes, Py_MIN((size_t)desc_size, sizeof desc));
    Texture *self = (Texture *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    self->axes = axes;
    self->is_indexed = desc.shape == TP_SHAPE_BUFFER;
    Py_INCREF(self->point_dtype = point_dtype);
    Py_INCREF(self->result_dtype = result_dtype);
    Py_INCREF(self->channel_shape = channel_shape);
    Py_INCREF(self->library = data->library);
    if (desc.device_data) Py_INCREF(self->texels.in_place = data);
    if (!create(self, &desc, data, may_queue) ||
        !LIBRARY_CALL(texture_describe_sized(self->texture, &desc, sizeof desc))) {
        Py_DECREF(self);
        return NULL;
    }
    self->levels = (Py_ssize_t)desc.levels;
    return (PyObject *)self;
}

/* A kernel that gets a handle may be on any stream, and will not wait for the creation. */
PyObject *texture_handles(Texture *self, PyObject *Py_UNUSED(unused)) {
    if (!self->is_created && !fence_wait(&self->texels.written)) return NULL;
    self->is_created = self->texels.is_shared = true;
    return Py_BuildValue("KK", tp.texture_handle(self->texture), tp.texture_surface(self->texture));
}

bool texture_wait_for_device(Texture *self) {
    tp_texture_desc desc;
    tp_texture *view;
    if (!self->texels.context) return true;
    if (!LIBRARY_CALL(texture_describe_sized(self->texture, &desc, sizeof desc)) ||
        !LIBRARY_CALL(texture_view_sized(self->texture, &desc, sizeof desc, &view)))
        return false;
    PyThreadState *thread = PyEval_SaveThread();
    tp.texture_destroy(view); /* which waits, and knows how to spare a capture */
    PyEval_RestoreThread(thread);
    return true;
}

PyObject *texture_close(Texture *self, PyObject *Py_UNUSED(unused)) {
    self->is_closed = true;
    return new_none();
}

/* libtexprobe calls this from any thread, once nothing reads the array. */
static void release_array(void *memory) {
    if (!Py_IsInitialized()) return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)memory);
    PyGILState_Release(state);
}

/* The one stream that has used the texture, if it is sure to exist still. Otherwise NULL. */
static tp_stream last_stream(const Texture *self) {
    const Texels *texels = &self->texels;
    if (texels->is_shared || texels->is_captured || !texels->context) return NULL;
    if (!texels->only_stream || texels->only_stream == LEGACY_STREAM) return LEGACY_STREAM;
    PyObject *current = PyObject_CallMethod(self->library, "current_stream", "i", texels->device);
    bool is_current = current && PyLong_AsVoidPtr(current) == texels->only_stream;
    Py_XDECREF(current);
    PyErr_Clear();
    return is_current ? texels->only_stream : NULL;
}

static void destroy(Texture *self) {
    Memory *array = self->texels.in_place;
    tp_stream stream = self->is_closed ? NULL : last_stream(self);
    bool is_in_use = !self->is_closed || self->texels.is_captured;
    fence_destroy(&self->texels.written);
    backlog_destroy(&self->texels.reads);
    if (!stream && is_in_use) self->texels.in_place = NULL; /* release_array has it now */

    PyThreadState *thread = PyEval_SaveThread();
    if (stream) {
        tp.texture_destroy_async(self->texture, stream);
    } else if (is_in_use) {
        tp.texture_destroy_later(self->texture, array ? release_array : NULL, array);
    } else {
        tp.texture_destroy(self->texture);
    }
    PyEval_RestoreThread(thread);
}

int texture_traverse(Texture *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)self));
    Py_VISIT(self->library);
    Py_VISIT(self->texels.in_place);
    return 0;
}

void texture_deallocate(Texture *self) {
    PyObject *type, *value, *traceback;
    PyObject_GC_UnTrack(self);
    if (self->weak_references) PyObject_ClearWeakRefs((PyObject *)self);
    PyErr_Fetch(&type, &value, &traceback);
    if (self->texture && Py_IsInitialized()) destroy(self); /* at exit, CUDA may have shut down */
    PyErr_Restore(type, value, traceback);
    Py_XDECREF((PyObject *)self->texels.in_place);
    Py_XDECREF(self->library);
    Py_XDECREF(self->point_dtype);
    Py_XDECREF(self->result_dtype);
    Py_XDECREF(self->channel_shape);
    free_instance((PyObject *)self);
}
