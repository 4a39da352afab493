/* How a trace gets past a branch on an argument, which so becomes the wrapper's selector.
 *
 * Trying one value would prove nothing about the others. But suppose that the code only ever asks whether the
 * argument equals some constant. Then all the values that it never names take the same path, and one trace
 * stands for them all. So every test is first reduced to the values that it names, a test that cannot be is
 * refused, and the probe is traced for each named value and for one other. The argument itself stays unknown
 * throughout, so an asm that takes it as an operand gets the real one. */
#ifndef TEXPROBE_SURVEY_SCAN_CHOICE_H
#define TEXPROBE_SURVEY_SCAN_CHOICE_H

#include "catalog/catalog.h"
#include "util/place.h"

typedef struct {
    Arena *arena;
    int selector;        /* the index of that parameter; -1 until a test is met */
    Place place;         /* of the first test */
    LIST(int64_t) named; /* in order, as the parameter's type has them */
    int64_t assumed;     /* the value that this trace is for */
} Choice;

/* Notes that the code compares `tested` with `constant`. Returns false, with the reason, if that is more than
 * asking whether the selector has one value. */
bool choice_note(Choice *choice, const Wrapper *signature, const Value *tested, uint64_t constant,
                 Error *error);
/* What `tested`, which has been noted, comes to in this trace: a constant. */
Value choice_evaluate(const Choice *choice, const Value *tested);
/* Finds the least value that no test names. Returns false if the selector's type has none. */
bool choice_other(const Choice *choice, const Wrapper *signature, int64_t *other);

#endif
