#include "sample.h"

#include "library.h"

/* 1 for a number of Python or NumPy, 0 for what may be an array, and -1 after an error. */
static int is_number(PyObject *value) {
    static PyObject *number_type;
    if (PyLong_Check(value) || PyFloat_CheckExact(value)) return 1;
    if (!number_type) {
        PyObject *numbers = PyImport_ImportModule("numbers");
        number_type = numbers ? PyObject_GetAttrString(numbers, "Number") : NULL;
        Py_XDECREF(numbers);
    }
    return number_type ? PyObject_IsInstance(value, number_type) : -1;
}

static bool read_layer(PyObject *value, int32_t *layer) {
    Py_ssize_t number = PyNumber_AsSsize_t(value, NULL);
    if (number == -1 && PyErr_Occurred()) return false;
    if (number < 0 || number > INT32_MAX)
        return raise_error("out_of_range", "(sOL)", "layer", value, 1LL << 31);
    *layer = (int32_t)number;
    return true;
}

static bool read_lod(PyObject *value, float *lod) {
    *lod = (float)PyFloat_AsDouble(value);
    return !PyErr_Occurred();
}

/* An array with a value for each point. */
static bool add_values(Call *call, const char *name, PyObject *array, PyObject *points,
                       const char *dtype_name, const void **pointer) {
    Memory *memory = call_input(call, name, array);
    PyObject *dtype = memory ? PyUnicode_FromString(dtype_name) : NULL;
    bool ok = dtype && memory_expect(name, memory, points, dtype);
    if (ok) *pointer = memory_pointer(memory);
    Py_XDECREF(dtype);
    return ok;
}

static bool add_layer_and_lod(Call *call, PyObject *layer, PyObject *lod, PyObject *points,
                              tp_sample_desc *desc) {
    const void *layers = NULL, *lods = NULL;
    int is_one_layer = is_number(layer), is_one_lod = is_one_layer < 0 ? -1 : is_number(lod);
    if (is_one_lod < 0) return false;
    bool ok = is_one_layer ? read_layer(layer, &desc->layer)
                           : add_values(call, "layer", layer, points, "int32", &layers);
    ok = ok &&
         (is_one_lod ? read_lod(lod, &desc->lod) : add_values(call, "lod", lod, points, "float32", &lods));
    desc->layers = layers;
    desc->lods = lods;
    return ok;
}

static Py_ssize_t size_from_end(PyObject *shape, Py_ssize_t place) {
    Py_ssize_t axis = PyTuple_Size(shape) - place;
    return axis < 0 ? 0 : PyNumber_AsSsize_t(PyTuple_GetItem(shape, axis), NULL);
}

/* Describes the points, and returns their shape: that of `coords` without the axis of x, y and z. */
static PyObject *read_points(const Texture *self, Memory *coords, tp_sample_desc *desc) {
    bool has_point_axis = self->axes > 1;
    if (has_point_axis && size_from_end(coords->shape, 1) != self->axes) {
        raise_error("wrong_points", "(On)", coords->shape, self->axes);
        return NULL;
    }
    if (!memory_expect("coords", coords, coords->shape, self->point_dtype)) return NULL;
    Py_ssize_t rank = PyTuple_Size(coords->shape) - has_point_axis;
    desc->count = (size_t)(coords->count / self->axes);
    desc->row_points = rank > 1 ? (size_t)size_from_end(coords->shape, 1 + has_point_axis) : 0;
    if (self->is_indexed) desc->indices = memory_pointer(coords);
    if (!self->is_indexed) desc->coords = memory_pointer(coords);
    return PyTuple_GetSlice(coords->shape, 0, rank);
}

static bool add_results(Call *call, const Texture *self, PyObject *out, PyObject *library, PyObject *points,
                        tp_interpolation interpolation, void **pointer) {
    /* Blended integers are floats, as the points are. */
    PyObject *dtype = interpolation > TP_INTERPOLATION_NEAREST ? self->point_dtype : self->result_dtype;
    PyObject *shape = PySequence_Concat(points, self->channel_shape);
    Memory *results = shape ? call_output(call, out, library, shape, dtype) : NULL;
    if (results) *pointer = memory_pointer(results);
    Py_XDECREF(shape);
    return results != NULL;
}

PyObject *texture_sample(Texture *self, PyObject *arguments) {
    PyObject *given, *layer, *lod, *out;
    tp_sample_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "OOOO|I:sample", &given, &layer, &lod, &out, &desc.interpolation))
        return NULL;
    Call call = {.texels = &self->texels};
    Memory *coords = call_input(&call, "coords", given);
    PyObject *points = coords ? read_points(self, coords, &desc) : NULL;
    bool ok = points && add_layer_and_lod(&call, layer, lod, points, &desc) &&
              add_results(&call, self, out, coords->library, points, desc.interpolation, &desc.out) &&
              call_begin(&call);
    Py_XDECREF(points);
    desc.stream = call.stream;
    return call_end(&call, ok && LIBRARY_CALL(sample_sized(self->texture, &desc, sizeof desc)));
}

PyObject *texture_sample_backward(Texture *self, PyObject *arguments) {
    PyObject *given, *layer, *lod, *incoming;
    tp_sample_desc desc = {0};
    const char *gradients;
    Py_ssize_t gradients_bytes;
    if (!PyArg_ParseTuple(arguments, "OOOOIy#:sample_backward", &given, &layer, &lod, &incoming,
                          &desc.interpolation, &gradients, &gradients_bytes))
        return NULL;
    Call call = {.texels = &self->texels};
    Memory *coords = call_input(&call, "coords", given), *by_result = NULL;
    PyObject *points = coords ? read_points(self, coords, &desc) : NULL;
    bool ok = points && add_layer_and_lod(&call, layer, lod, points, &desc) &&
              (by_result = call_input(&call, "the gradient", incoming)) && call_begin(&call);
    Py_XDECREF(points);
    if (ok) desc.out = memory_pointer(by_result);
    desc.stream = call.stream;
    return call_end(
        &call, ok && LIBRARY_CALL(sample_backward_sized(self->texture, &desc, sizeof desc,
                                                        (const void *)gradients, (size_t)gradients_bytes)));
}

PyObject *texture_resample(Texture *self, PyObject *arguments) {
    tp_resample_desc desc = {0};
    const char *matrix, *offset;
    Py_ssize_t matrix_bytes, offset_bytes;
    PyObject *shape, *layer, *out;
    if (!PyArg_ParseTuple(arguments, "y#y#O!OfO|I:resample", &matrix, &matrix_bytes, &offset, &offset_bytes,
                          &PyTuple_Type, &shape, &layer, &desc.lod, &out, &desc.interpolation))
        return NULL;
    memcpy(desc.matrix, matrix, Py_MIN((size_t)matrix_bytes, sizeof desc.matrix));
    memcpy(desc.offset, offset, Py_MIN((size_t)offset_bytes, sizeof desc.offset));
    desc.width = (size_t)size_from_end(shape, 1);
    desc.height = (size_t)size_from_end(shape, 2);
    desc.depth = (size_t)size_from_end(shape, 3);
    Call call = {.texels = &self->texels};
    bool ok = read_layer(layer, &desc.layer) &&
              add_results(&call, self, out, self->library, shape, desc.interpolation, &desc.out) &&
              call_begin(&call);
    desc.stream = call.stream;
    if (ok && call.output->count) ok = LIBRARY_CALL(resample_sized(self->texture, &desc, sizeof desc));
    return call_end(&call, ok);
}
