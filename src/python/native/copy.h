/* The methods of _native.Texture that change or copy its texels. _native.pyi has their arguments.
 *
 * A host array has no stream to say what comes before it, so its copy waits for all the device's work.
 * So does building mipmaps, which has no array at all. */
#ifndef TEXPROBE_PYTHON_COPY_H
#define TEXPROBE_PYTHON_COPY_H

#include "texture.h"

PyObject *texture_upload(Texture *self, PyObject *arguments);
PyObject *texture_download(Texture *self, PyObject *arguments);
PyObject *texture_build_mipmaps(Texture *self, PyObject *unused);

#endif
