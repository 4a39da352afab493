/* Facts about a tp_type. Macros, because host and device code both ask. */
#ifndef TEXPROBE_RUNTIME_FILTER_TYPES_H
#define TEXPROBE_RUNTIME_FILTER_TYPES_H

#include "job.h"

#define IS_FLOATING(type) ((type) <= TP_TYPE_F64)
#define IS_SIGNED(type) ((type) % 2 == 1) /* of an integer type */

/* A hexadecimal digit for each type, from the right. */
#define TYPE_BYTES(type) ((int)(0x884422118224ULL >> 4 * (type) & 15))

#endif
