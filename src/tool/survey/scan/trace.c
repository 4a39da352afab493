#include "survey/scan/trace.h"

bool trace_check(Trace *trace, const char *problem) {
    return !problem || fail(trace->error, "%s", problem);
}

static bool is_referred_to(Datum datum) {
    return datum.kind == DATUM_ADDRESS && datum.object->referrer;
}

static bool needs_pointer(Trace *trace, Datum address) {
    trace->needs_pointer = address.object->referrer;
    return fail(trace->error, "a constant reference cannot be passed by value");
}

bool trace_may_read(Trace *trace, Datum address) {
    return !is_referred_to(address) || (!trace->writes.count && !trace->has_changed_memory) ||
           needs_pointer(trace, address);
}

bool trace_value(Trace *trace, Datum datum, Value *value) {
    if (is_referred_to(datum)) return needs_pointer(trace, datum);
    if (datum.kind == DATUM_ADDRESS && (!datum.object->is_callers || datum.offset))
        return fail(trace->error, "it computes an address. Do that in the asm, or in the caller");
    trace->is_undefined = datum.kind != DATUM_ADDRESS && datum.kind != DATUM_VALUE;
    if (trace->is_undefined) return fail(trace->error, "it uses a value that was never set");
    *value = datum.kind == DATUM_VALUE ? datum.value : datum.object->pointer;
    return true;
}

bool trace_fields(Trace *trace, LLVMContextRef context, Datum address, Type type, Values *values) {
    *values = (Values){0};
    for (unsigned field = 0; field < type_field_count(type); field++) {
        Datum datum;
        Value value;
        if (!trace_check(trace, memory_load(&trace->memory, memory_field(address, type, field),
                                            memory_type(context, type_field_machine(type)), &datum)) ||
            !trace_value(trace, datum, &value))
            return false;
        list_add(trace->arena, values, value);
    }
    return true;
}
