/* Reads a DLPack capsule, of version 1 or from before there were versions. */
#ifndef TEXPROBE_PYTHON_DLPACK_H
#define TEXPROBE_PYTHON_DLPACK_H

#include "support.h"

/* _native.from_dlpack(library, array, capsule, stream). The Memory holds the capsule without consuming it, so
 * the capsule's own destructor gives the array back. */
PyObject *memory_from_dlpack(PyObject *module, PyObject *arguments);

#endif
