/* The C definition of one wrapper, under a comment that gives its call, instruction and intrinsic. */
#ifndef TEXPROBE_EMIT_C_WRAPPER_H
#define TEXPROBE_EMIT_C_WRAPPER_H

#include "emit/sibling.h"

/* The functions, such as tp_char2_of_int4, through which a wrapper passes what its sibling takes or returns.
 */
typedef struct {
    LIST(struct Converter) known;
    Text definitions; /* they must come before the wrappers */
} Converters;

void c_add_wrapper(Text *text, const Catalog *catalog, const Wrapper *wrapper, const SiblingCall *call,
                   Converters *converters);
/* The end of a body whose steps have set r0, r1 and so on: its stores, and its return. */
void c_add_results(Text *text, const Wrapper *wrapper);

#endif
