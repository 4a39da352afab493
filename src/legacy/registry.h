/* Which references exist. Each program and each shared library links its own copy of this library, as it may
 * its own CUDA runtime, and has a registry of its own references that lasts until it is unloaded. */
#ifndef TEXPROBE_LEGACY_REGISTRY_H
#define TEXPROBE_LEGACY_REGISTRY_H

#include "instance.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_mutex_t lock;
    Reference *references; /* in the order of their host addresses */
    size_t count;
    bool incomplete; /* there was no memory for some reference */
} Registry;

/* The entries of one variable. */
typedef struct {
    Registry *registry;
    Reference *first, *end;
} Variable;

/* Finds the variable that contains `address`, in whichever library, and locks it until tp_registry_release.
 */
bool tp_registry_acquire(const void *address, Variable *variable);
void tp_registry_release(const Variable *variable);

/* The same for the argument of a call, which must be a texture, or a surface. */
cudaError_t tp_registry_acquire_argument(const void *reference, bool is_surface, Variable *variable);

#endif
