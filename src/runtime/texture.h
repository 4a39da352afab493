/* A texture is one way to read a Storage, and a Storage is the texels that a texture and its views share.
 * Threads use both without a lock, because only the counts change between creating and destroying. */
#ifndef TEXPROBE_RUNTIME_TEXTURE_H
#define TEXPROBE_RUNTIME_TEXTURE_H

#include "error.h"
#include "layout.h"

#include <stdatomic.h>

/* The driver reuses the address of a context that was destroyed, and never its id. */
typedef struct Context {
    struct CUctx_st *handle;
    unsigned long long id;
    int device;
} Context;

/* It has no levels if the texels are the caller's device_data. */
typedef struct Storage {
    atomic_size_t references;
    bool owns_levels;
    bool always_srgb;      /* its CUDA format says so, and cannot be read otherwise */
    bool sparse, deferred; /* the caller maps its memory: tile by tile, or all at once */
    struct cudaMipmappedArray *mipmapped;
    void *levels[MAX_LEVELS];                /* CUDA arrays, or packed host memory */
    unsigned long long surfaces[MAX_LEVELS]; /* a texture that is not writable may have them, for uploads */
} Storage;

/* What a destroyed texture waits for before it is freed. */
typedef struct Retirement {
    tp_texture *next;
    struct CUevent_st *last_use; /* NULL if that may be any work of the context */
    tp_stream stream;            /* where last_use was recorded */
    void (*done)(void *argument);
    void *argument;
} Retirement;

struct tp_texture {
    tp_texture_desc desc; /* as tp_texture_describe gives it */
    Storage *storage;     /* holds one reference */
    unsigned long long handle;
    Context context;      /* zero on the CPU */
    atomic_size_t graphs; /* how many holds captured graphs have on it */
    Retirement retirement;
};

/* With no storage and no handle yet. */
tp_status tp_texture_new(const tp_texture_desc *filled, tp_texture **texture);

/* With one reference and no levels. */
tp_status tp_storage_new(Storage **storage);

/* Frees what tp_texture_new allocated, and tells whoever waits for that. */
void tp_texture_free(tp_texture *texture);

static inline tp_status check_texture(const tp_texture *texture) {
    return texture ? TP_OK
                   : INVALID("texture is NULL. Check the status of the call that should have made it.");
}

#endif
