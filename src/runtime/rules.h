/* Decides whether a description is a texture that CUDA will make, and read as described. Calls no CUDA
 * function. */
#ifndef TEXPROBE_RUNTIME_RULES_H
#define TEXPROBE_RUNTIME_RULES_H

#include <texprobe/runtime.h>

/* Only that the enums hold values of their types, and that it names one device. The other rules and layout.h
 * rely on it. */
tp_status tp_check_enums(const tp_texture_desc *desc);

/* Whether its levels can be computed. */
tp_status tp_check_reducible(const tp_texture_desc *desc);

/* Every rule. With NULL for `device`, the limits are those that hold without knowing the GPU. */
tp_status tp_check_rules(const tp_texture_desc *desc, const tp_limits *device);

#endif
