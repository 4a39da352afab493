/* texprobe._native: what Texture does on every call, compiled.
 *
 *     sample, copy     the operations on a texture
 *     warp             those on plain arrays
 *     texture          creating and destroying
 *     call             checks an operation's arrays, and orders their streams
 *     memory, dlpack   one description for the arrays of all libraries
 *     streams          the CUDA driver
 *     library          libtexprobe
 *
 * It uses only Python's stable ABI, so one build serves 3.9 and all later, and knows no library of arrays. */
#include "copy.h"
#include "dlpack.h"
#include "library.h"
#include "sample.h"
#include "warp.h"

static PyMethodDef texture_methods[] = {
    {"sample", (PyCFunction)texture_sample, METH_VARARGS, NULL},
    {"sample_backward", (PyCFunction)texture_sample_backward, METH_VARARGS, NULL},
    {"resample", (PyCFunction)texture_resample, METH_VARARGS, NULL},
    {"upload", (PyCFunction)texture_upload, METH_VARARGS, NULL},
    {"download", (PyCFunction)texture_download, METH_VARARGS, NULL},
    {"build_mipmaps", (PyCFunction)texture_build_mipmaps, METH_NOARGS, NULL},
    {"handles", (PyCFunction)texture_handles, METH_NOARGS, NULL},
    {"close", (PyCFunction)texture_close, METH_NOARGS, NULL},
    {0},
};

static PyMemberDef texture_members[] = {
    {"device", T_INT, offsetof(Texture, texels.device), READONLY, NULL},
    {"version", T_PYSSIZET, offsetof(Texture, texels.version), READONLY, NULL},
    {"levels", T_PYSSIZET, offsetof(Texture, levels), READONLY, NULL},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Texture, weak_references), READONLY, NULL},
    {0},
};

static PyType_Slot texture_slots[] = {
    {Py_tp_new, texture_new},         {Py_tp_traverse, texture_traverse}, {Py_tp_dealloc, texture_deallocate},
    {Py_tp_methods, texture_methods}, {Py_tp_members, texture_members},   {0},
};

static PyType_Spec texture_spec = {"texprobe._native.Texture", sizeof(Texture), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, texture_slots};

static PyObject *set_libraries(PyObject *Py_UNUSED(module), PyObject *mapping) {
    Py_INCREF(mapping);
    Py_XDECREF(libraries);
    libraries = mapping;
    return new_none();
}

static PyMethodDef functions[] = {
    {"bind", library_bind, METH_O, NULL},
    {"set_libraries", set_libraries, METH_O, NULL},
    {"warp", warp_memories, METH_VARARGS, NULL},
    {"warp_at", warp_addresses, METH_VARARGS, NULL},
    {"spline_filter", warp_spline_filter, METH_VARARGS, NULL},
    {"from_dlpack", memory_from_dlpack, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "texprobe._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    methods = (struct Methods){PyUnicode_InternFromString("read"), PyUnicode_InternFromString("allocate"),
                               PyUnicode_InternFromString("needs_gradient")};
    PyObject *module = PyErr_Occurred() ? NULL : PyModule_Create(&definition);
    memory_type = module ? PyType_FromSpec(&memory_spec) : NULL;
    PyObject *texture_type = memory_type ? PyType_FromSpec(&texture_spec) : NULL;
    if (!texture_type || PyObject_SetAttrString(module, "Memory", memory_type) < 0 ||
        PyObject_SetAttrString(module, "Texture", texture_type) < 0)
        Py_CLEAR(module);
    Py_XDECREF(texture_type);
    return module;
}
