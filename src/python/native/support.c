#include "support.h"

#include <dlfcn.h>

bool raise_error(const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *module = arguments ? PyImport_ImportModule("texprobe._errors") : NULL;
    PyObject *error = module ? PyObject_CallMethod(module, function, "O", arguments) : NULL;
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(module);
    Py_XDECREF(arguments);
    return false;
}

const char *find_symbols(void *handle, const Symbol *symbols) {
    for (; symbols->name; symbols++) {
        void *address = dlsym(handle, symbols->name);
        if (!address) return symbols->name;
        memcpy(symbols->pointer, (const void *)&address, sizeof address);
    }
    return NULL;
}

void free_instance(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}
