/* Answers questions about the toolkit's device functions, by compiling them. Results live in the arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_DEVICE_H
#define TEXPROBE_JOBS_LOOKUP_DEVICE_H

#include "jobs/lookup/answer.h"
#include "jobs/lookup/call.h"

/* `text` is a call, or a line of code that has one. For LOOKUP_UNKNOWN_NAME there is no message. */
LookupStatus look_up_device_call(Arena *arena, DeviceLibrary *library, const char *text, Answer *answer,
                                 Error *error);
/* The functions whose code has the opcode, the intrinsic or the libdevice function that the query names, or
 * one that starts so. The first time, this compiles them all. */
bool find_device_users(Arena *arena, DeviceLibrary *library, const Query *query, Lowerings *users,
                       Error *error);
/* Those with `pattern` in their name; with `looks_inside`, in an opcode or an intrinsic too. NULL is all. */
bool list_device_functions(Arena *arena, DeviceLibrary *library, const char *pattern, bool looks_inside,
                           Lowerings *found, Error *error);

#endif
