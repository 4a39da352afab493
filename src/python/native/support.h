/* What every file of texprobe._native shares: Python's stable ABI, and the way that errors are raised.
 *
 * A function that returns bool or a pointer has set a Python exception when it returns false or NULL. The
 * checks are made here, in C, and put into words by texprobe._errors. */
#ifndef TEXPROBE_PYTHON_SUPPORT_H
#define TEXPROBE_PYTHON_SUPPORT_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <structmember.h>

/* Raises what texprobe._errors.`function` returns for these Py_BuildValue arguments. Returns false. */
bool raise_error(const char *function, const char *format, ...);

/* Py_RETURN_NONE in the headers of 3.12 takes no reference, which the Pythons before it need. */
static inline PyObject *new_none(void) {
    Py_INCREF(Py_None);
    return Py_None;
}

/* A function that a shared library may have, and the pointer that receives it. */
typedef struct Symbol {
    const char *name;
    void *pointer;
} Symbol;

/* `handle` is from dlopen, and the list ends with a NULL name. Returns the first name that is missing. */
const char *find_symbols(void *handle, const Symbol *symbols);

/* Ends the tp_dealloc of a type that takes part in garbage collection. */
void free_instance(PyObject *self);

#endif
