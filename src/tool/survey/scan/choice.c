#include "survey/scan/choice.h"

#include "catalog/value.h"

static Value converted(const Value *tested, uint64_t bits) {
    Value value = value_constant(tested->machine, bits);
    for (unsigned i = 0; i < tested->conversion_count; i++)
        value_convert(&value, tested->conversions[i].kind, tested->conversions[i].to);
    return value;
}

Value choice_evaluate(const Choice *choice, const Value *tested) {
    return converted(tested, (uint64_t)choice->assumed);
}

static int64_t in_type(const Scalar *scalar, uint64_t bits) {
    Value value = value_constant(scalar->machine, bits);
    return scalar->kind == SCALAR_SIGNED ? value_signed(&value) : (int64_t)value.bits;
}

static bool is_named(const Choice *choice, int64_t value) {
    FOR_EACH(named, choice->named) {
        if (*named == value) return true;
    }
    return false;
}

static void name(Choice *choice, int64_t value) {
    if (is_named(choice, value)) return;
    list_add(choice->arena, &choice->named, value);
    for (int64_t *at = &choice->named.items[choice->named.count - 1];
         at > choice->named.items && at[-1] > value; at--) {
        at[0] = at[-1];
        at[-1] = value;
    }
}

static bool can_select(const Wrapper *signature, const Value *tested) {
    if (tested->source != SOURCE_PARAMETER) return false;
    return type_may_be_enum(signature->parameters.items[tested->index].type);
}

bool choice_note(Choice *choice, const Wrapper *signature, const Value *tested, uint64_t constant,
                 Error *error) {
    if (!can_select(signature, tested) ||
        (choice->selector >= 0 && (unsigned)choice->selector != tested->index))
        return fail(
            error,
            "it branches on a value that is known only at run time. A wrapper may switch on one argument");
    const Parameter *parameter = &signature->parameters.items[tested->index];
    choice->selector = (int)tested->index;
    /* A bool has two values, and so has anything once it has been compared with zero. Until then, only a
     * widening keeps different values apart. */
    bool is_two_valued = parameter->type.scalar->kind == SCALAR_BOOL;
    for (unsigned i = 0; i < tested->conversion_count; i++) {
        ConversionKind kind = tested->conversions[i].kind;
        is_two_valued |= kind == CONVERT_NONZERO;
        bool is_exact = kind == CONVERT_ZEXT || kind == CONVERT_SEXT ||
                        (is_two_valued && (kind == CONVERT_NONZERO || kind == CONVERT_TRUNC));
        if (!is_exact)
            return fail(error,
                        "it tests `%s` after a conversion that makes one of several values. Give the "
                        "argument the type that is tested",
                        parameter->name);
    }
    if (is_two_valued)
        name(choice, 0);
    else if (converted(tested, constant).bits == constant)
        name(choice, in_type(parameter->type.scalar, constant));
    return true;
}

bool choice_other(const Choice *choice, const Wrapper *signature, int64_t *other) {
    *other = 0;
    if (choice->selector < 0) return true;
    const Scalar *scalar = signature->parameters.items[choice->selector].type.scalar;
    for (uint64_t bits = 0; bits <= choice->named.count; bits++) {
        *other = in_type(scalar, bits);
        if (!is_named(choice, *other)) return true;
    }
    return false;
}
