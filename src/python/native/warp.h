/* The functions of texprobe/warp.h. Their descriptions come as bytes, which texprobe._warp has packed. */
#ifndef TEXPROBE_PYTHON_WARP_H
#define TEXPROBE_PYTHON_WARP_H

#include "support.h"

PyObject *warp_forward(PyObject *module, PyObject *arguments);
PyObject *warp_backward(PyObject *module, PyObject *arguments);
PyObject *warp_spline_filter(PyObject *module, PyObject *arguments);

#endif
