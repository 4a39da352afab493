/* The device: its limits, whose memory a pointer is, and running a call on a texture's own device. */
#ifndef TEXPROBE_RUNTIME_GPU_H
#define TEXPROBE_RUNTIME_GPU_H

#include <texprobe/runtime.h>

tp_status tp_current_device(int *device);

/* For a description that tp_check_enums accepts. */
tp_status tp_device_limits(int device, const tp_texture_desc *desc, tp_limits *limits);

/* Whether kernels on `device` can use `pointer`. `field` names it in the message. */
tp_status tp_check_device_pointer(int device, const char *field, const void *pointer);

/* Makes `device` current. After TP_OK, pass `previous` to tp_leave_device, which hands `status` on. */
tp_status tp_enter_device(int device, int *previous);
tp_status tp_leave_device(int device, int previous, tp_status status);

#endif
