/* _native.Texture: the owner of one tp_texture.
 *
 * Its last reference destroys it, so no thread can close a texture under a call that another is making. */
#ifndef TEXPROBE_PYTHON_TEXTURE_H
#define TEXPROBE_PYTHON_TEXTURE_H

#include "call.h"

typedef struct Texture {
    PyObject_HEAD tp_texture *texture;
    Texels texels;
    PyObject *library; /* of the data that it was made from */
    PyObject *weak_references;
    bool is_created; /* the host has seen its first copy finish */
    bool is_closed;

    /* What sampling takes and gives */
    Py_ssize_t axes; /* coordinates in a point */
    bool is_indexed;
    PyObject *point_dtype, *result_dtype;
    PyObject *channel_shape; /* () or (channels,) */
    Py_ssize_t levels;
} Texture;

/* The slots and methods that concern its life. module.c joins them with those of sample.h and copy.h. */
PyObject *texture_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords);
int texture_traverse(Texture *self, visitproc visit, void *arg);
void texture_deallocate(Texture *self);
PyObject *texture_close(Texture *self, PyObject *unused);
PyObject *texture_handles(Texture *self, PyObject *unused);

/* Waits for the work of all streams that are not captured. */
bool texture_wait_for_device(Texture *self);

#endif
