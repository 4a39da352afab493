/* A texture: one way to read a Storage. Nothing in it changes between creation and destruction. */
#ifndef TEXPROBE_RUNTIME_TEXTURE_H
#define TEXPROBE_RUNTIME_TEXTURE_H

#include "error.h"
#include "storage.h"

struct tp_texture {
    tp_texture_desc desc; /* as tp_texture_describe gives it */
    Storage *storage;     /* holds one reference */
    cudaTextureObject_t handle;
};

/* Adds a reference to `storage`, whose device is current. */
tp_status tp_texture_new(Storage *storage, const tp_texture_desc *filled, tp_texture **result);

static inline tp_status check_texture(const tp_texture *texture) {
    return texture ? TP_OK
                   : INVALID("texture is NULL. Check the status of the call that should have made it.");
}

#endif
