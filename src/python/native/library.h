/* libtexprobe's functions. Python chooses the library when the first texture is made, so this module is not
 * linked to it, and builds without nvcc. */
#ifndef TEXPROBE_PYTHON_LIBRARY_H
#define TEXPROBE_PYTHON_LIBRARY_H

#include "support.h"

#include <texprobe/warp.h>

#define LIBRARY_FUNCTIONS(X)                                                                                 \
    X(last_error)                                                                                            \
    X(resample_sized)                                                                                        \
    X(sample_backward_sized)                                                                                 \
    X(sample_sized)                                                                                          \
    X(spline_filter_sized)                                                                                   \
    X(texture_build_mipmaps)                                                                                 \
    X(texture_context)                                                                                       \
    X(texture_create_async_sized)                                                                            \
    X(texture_create_sized)                                                                                  \
    X(texture_describe_sized)                                                                                \
    X(texture_destroy)                                                                                       \
    X(texture_destroy_async)                                                                                 \
    X(texture_destroy_later)                                                                                 \
    X(texture_device)                                                                                        \
    X(texture_download_sized)                                                                                \
    X(texture_handle)                                                                                        \
    X(texture_surface)                                                                                       \
    X(texture_upload_sized)                                                                                  \
    X(texture_view_sized)                                                                                    \
    X(warp_backward_sized)                                                                                   \
    X(warp_sized)

#define MEMBER(name) __typeof__(tp_##name) *(name);
extern struct Library {
    LIBRARY_FUNCTIONS(MEMBER)
} tp;
#undef MEMBER

/* _native.bind(handle) */
PyObject *library_bind(PyObject *module, PyObject *handle);

/* Takes the GIL back after a call of the library, and raises the error that `status` stands for. */
bool library_returned(tp_status status, PyThreadState *thread);

/* Makes a call without the GIL, since any may wait for the device. True if it succeeded. */
#define LIBRARY_CALL(call)                                                                                   \
    __extension__({                                                                                          \
        PyThreadState *caller = PyEval_SaveThread();                                                         \
        library_returned(tp.call, caller);                                                                   \
    })

#endif
