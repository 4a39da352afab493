/* The functions of texprobe/warp.h. Their descriptions come as bytes, which texprobe._warp has packed. */
#ifndef TEXPROBE_PYTHON_WARP_H
#define TEXPROBE_PYTHON_WARP_H

#include "support.h"

PyObject *warp_memories(PyObject *module, PyObject *arguments);
PyObject *warp_addresses(PyObject *module, PyObject *arguments);
PyObject *warp_spline_filter(PyObject *module, PyObject *arguments);

#endif
