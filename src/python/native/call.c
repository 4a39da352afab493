#include "call.h"

static bool stream_of(const Texels *texels, const Memory *memory, Stream *stream) {
    int device = memory->device == DEVICE_ANY ? texels->device : memory->device;
    *stream = (Stream){texels->context, (tp_stream)memory->stream}; /* NOLINT(performance-no-int-to-ptr) */
    if (device == texels->device && is_current_context(texels->context)) return true;
    return context_of_device(device, &stream->context);
}

void texels_used_on(Texels *texels, tp_stream stream) {
    if (!texels->only_stream) texels->only_stream = stream;
    if (stream != texels->only_stream || stream == PER_THREAD_STREAM) texels->is_shared = true;
    if (texels->in_place && stream_is_captured((Stream){texels->context, stream})) texels->is_captured = true;
}

static bool is_reachable(const Call *call, const Memory *memory) {
    if (!call->texels->context) return memory->device == DEVICE_HOST;
    return call->is_copy || memory->device == call->texels->device || memory->device == DEVICE_ANY;
}

Memory *call_add(Call *call, const char *name, Memory *memory) {
    if (!memory) return NULL;
    call->arrays[call->count].name = name;
    call->arrays[call->count++].memory = memory;
    if (is_reachable(call, memory)) return memory;
    raise_error("wrong_device", "(sii)", name, memory->device, call->texels->device);
    return NULL;
}

static bool refuse_gradient(const char *name, Memory *memory) {
    PyObject *answer =
        PyObject_CallMethodObjArgs(memory->library, methods.needs_gradient, memory->array, NULL);
    int is_needed = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    return is_needed == 0 || (is_needed > 0 && raise_error("no_gradient", "(s)", name));
}

Memory *call_input(Call *call, const char *name, PyObject *array) {
    Memory *memory = call_add(call, name, memory_packed(name, array));
    return memory && (call->is_copy || refuse_gradient(name, memory)) ? memory : NULL;
}

static bool refuse_overlap(const Call *call, const Memory *out) {
    for (int i = 0; i < call->count; i++)
        if (call->arrays[i].memory != out && memories_overlap(call->arrays[i].memory, out))
            return raise_error("overlap", "(ss)", "out", call->arrays[i].name);
    return true;
}

Memory *call_output(Call *call, PyObject *out, PyObject *library, PyObject *shape, PyObject *dtype) {
    call->callers_output = out == Py_None ? NULL : out;
    Memory *like = call->count ? call->arrays[0].memory : NULL;
    Memory *memory = call->callers_output
                         ? memory_of(out)
                         : memory_allocate(library, shape, dtype, call->texels->device, like);
    if (memory && ((call->callers_output && memory->is_readonly) || !memory_is_packed(memory))) {
        raise_error("not_writable", "(O)", call->callers_output ? out : memory->array);
        Py_CLEAR(memory);
    }
    if (!call_add(call, "out", memory) || !memory_expect("out", memory, shape, dtype)) return NULL;
    if (call->callers_output && !(refuse_gradient("out", memory) && refuse_overlap(call, memory)))
        return NULL;
    return call->output = memory;
}

/* The array is read again for the stream that it has now. */
static bool add_in_place_array(Call *call) {
    const Memory *created = call->texels->in_place;
    Memory *now = call_add(call, "data", memory_of(created->array));
    if (!now) return false;
    if (now->address != created->address) return raise_error("moved", "()");
    const Memory *other = call->writes_texels ? call->arrays[0].memory : call->output;
    if (!other || !memories_overlap(other, now)) return true;
    bool copies_onto_itself = call->is_copy && other->begin == now->begin && other->end == now->end;
    return copies_onto_itself ||
           raise_error("overlap", "(ss)", call->writes_texels ? "data" : "out", "the texture's array");
}

static bool is_on_gpu(const Call *call, int index) {
    return call->arrays[index].memory->device != DEVICE_HOST;
}

/* The first array's stream, if the texture's context can use it. But when any array's stream is captured,
 * the work belongs in that graph. */
static tp_stream choose_stream(const Call *call) {
    tp_stream chosen = NULL;
    for (int i = 0; i < call->count; i++) {
        Stream stream = call->arrays[i].stream;
        if (stream.context != call->texels->context || stream.handle == chosen) continue;
        if (!chosen || stream_is_captured(stream)) chosen = stream.handle;
    }
    return chosen ? chosen : LEGACY_STREAM;
}

bool call_begin(Call *call) {
    Texels *texels = call->texels;
    if (texels->in_place && !add_in_place_array(call)) return false;
    if (!texels->context || !call->count || !is_on_gpu(call, 0)) return true;
    for (int i = 0; i < call->count; i++) {
        Stream *stream = &call->arrays[i].stream;
        if (!stream_of(texels, call->arrays[i].memory, stream)) return false;
        if (stream->context != texels->context && stream_is_captured(*stream))
            return raise_error("foreign_capture", "(s)", call->arrays[i].name);
    }
    Stream work = {texels->context, call->stream = choose_stream(call)};
    for (int i = 0; i < call->count; i++)
        if (!stream_order(call->arrays[i].stream, work)) return false;
    texels_used_on(texels, work.handle);
    return fence_order(&texels->written, work) &&
           (!call->writes_texels || backlog_order(&texels->reads, work));
}

static bool order_after_work(Call *call) {
    Stream work = {call->texels->context, call->stream};
    bool must_wait = false;
    for (int i = 0; i < call->count; i++) {
        if (!stream_order(work, call->arrays[i].stream)) return false;
        must_wait = must_wait || call->arrays[i].memory->must_wait;
    }
    if (call->writes_texels && !fence_place(&call->texels->written, work)) return false;
    return must_wait ? stream_wait(work) : call->writes_texels || backlog_add(&call->texels->reads, work);
}

static bool report_change(const Memory *memory) {
    PyObject *result = PyObject_CallMethod(memory->library, "changed", "(O)", memory->array);
    Py_XDECREF(result);
    return result != NULL;
}

PyObject *call_end(Call *call, bool ok) {
    call->texels->version += ok && call->writes_texels;
    if (ok && call->stream) ok = order_after_work(call);
    if (ok && call->callers_output) ok = report_change(call->output);
    if (ok && call->writes_texels && call->texels->in_place) ok = report_change(call->texels->in_place);
    PyObject *result = call->output ? call->output->array : Py_None;
    if (call->callers_output) result = call->callers_output;
    if (!ok) result = NULL;
    Py_XINCREF(result);
    for (int i = 0; i < call->count; i++) Py_DECREF(call->arrays[i].memory);
    return result;
}
