/* The methods of _native.Texture that read it through the texture unit. _native.pyi has their arguments. */
#ifndef TEXPROBE_PYTHON_SAMPLE_H
#define TEXPROBE_PYTHON_SAMPLE_H

#include "texture.h"

PyObject *texture_sample(Texture *self, PyObject *arguments);
PyObject *texture_sample_backward(Texture *self, PyObject *arguments);
PyObject *texture_resample(Texture *self, PyObject *arguments);

#endif
