#include "library.h"

struct Library tp;

PyObject *library_bind(PyObject *Py_UNUSED(module), PyObject *handle) {
#define SYMBOL(name) {"tp_" #name, (void *)&tp.name},
    static const Symbol symbols[] = {LIBRARY_FUNCTIONS(SYMBOL){NULL, NULL}};
    void *loaded = PyLong_AsVoidPtr(handle);
    if (PyErr_Occurred()) return NULL;
    const char *missing = find_symbols(loaded, symbols);
    if (missing) return PyErr_Format(PyExc_OSError, "it is too old to have %s", missing);
    return new_none();
}

bool library_returned(tp_status status, PyThreadState *thread) {
    PyEval_RestoreThread(thread);
    return status == TP_OK || raise_error("from_status", "(iy)", status, tp.last_error());
}
