#include "retired.h"

#include "arrays.h"
#include "context.h"

#include <pthread.h>
#include <stdlib.h>

/* Each texture counts as at least this much, so that the limit on bytes also keeps the list short. */
enum { LEAST_CHARGE_BYTES = 1 << 20, DEFAULT_SHARE_OF_DEVICE = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tp_texture *retired; /* oldest first */
static atomic_size_t chosen_limit;

static void prepend(tp_texture **list, tp_texture *texture) {
    texture->retirement.next = *list;
    *list = texture;
}

static tp_texture *unlink_at(tp_texture **link) {
    tp_texture *texture = *link;
    *link = texture->retirement.next;
    return texture;
}

static bool can_be_freed_in(const Context *context, const tp_texture *texture) {
    return texture->context.id == context->id && !texture->graphs;
}

static bool has_finished(const tp_texture *texture) {
    return texture->retirement.last_use && succeeded(cudaEventQuery(texture->retirement.last_use));
}

static bool has_arrays_to_itself(const tp_texture *texture) {
    return texture->storage && texture->storage->owns_levels && texture->storage->references == 1;
}

void tp_gpu_forget(tp_texture *texture) {
    if (texture->storage && atomic_fetch_sub(&texture->storage->references, 1) == 1) free(texture->storage);
    if (!texture->graphs) tp_texture_free(texture); /* else CUDA may still tell it that a graph has gone */
}

/* No work uses them any more. The lock is not held, because `done` may call the library. */
static void free_all(const Context *context, tp_texture *list) {
    while (list) {
        tp_texture *texture = unlink_at(&list);
        if (texture->context.id != context->id) {
            tp_gpu_forget(texture);
            continue;
        }
        if (texture->handle) succeeded(cudaDestroyTextureObject(texture->handle));
        if (texture->retirement.last_use) succeeded(cudaEventDestroy(texture->retirement.last_use));
        tp_gpu_release(texture->storage);
        tp_texture_free(texture);
    }
}

/* Gives up the texture's reference unless that would free arrays. A view may go at the same moment. */
static bool let_go_of_arrays(tp_texture *texture) {
    if (!texture->storage || !texture->storage->owns_levels) return true;
    for (size_t count = texture->storage->references; count > 1;)
        if (atomic_compare_exchange_weak(&texture->storage->references, &count, count - 1)) {
            texture->storage = NULL;
            return true;
        }
    return false;
}

/* Takes out what can be freed without a stall. Asking about an event takes time, so it stops at the first
 * that has not come. An entry whose context's address now belongs to another context has lost its own. */
static tp_texture *take_finished(const Context *context) {
    tp_texture *taken = NULL;
    for (tp_texture **link = &retired; *link;) {
        tp_texture *texture = *link;
        bool lost = texture->context.handle == context->handle && texture->context.id != context->id;
        bool candidate = can_be_freed_in(context, texture) && texture->retirement.last_use &&
                         !has_arrays_to_itself(texture);
        if (candidate && !has_finished(texture)) break;
        if (lost || (candidate && let_go_of_arrays(texture)))
            prepend(&taken, unlink_at(link));
        else
            link = &texture->retirement.next;
    }
    return taken;
}

/* Views count their share. In-place texels count too if their owner waits for `done` to free them. */
static size_t bytes_held_by(const tp_texture *texture) {
    const Storage *storage = texture->storage;
    size_t bytes = 0;
    if (storage && (storage->owns_levels || texture->retirement.done))
        for (size_t level = 0; level < texture->desc.levels; level++)
            bytes += tp_level_bytes(&texture->desc, level) / storage->references;
    return bytes > LEAST_CHARGE_BYTES ? bytes : LEAST_CHARGE_BYTES;
}

static size_t bytes_held_in(const Context *context) {
    size_t bytes = 0;
    for (const tp_texture *texture = retired; texture; texture = texture->retirement.next)
        if (can_be_freed_in(context, texture)) bytes += bytes_held_by(texture);
    return bytes;
}

static size_t limit_for(const Context *context) {
    size_t bytes = chosen_limit;
    if (bytes) return bytes;
    (void)DRIVER(cuDeviceTotalMem, &bytes, context->device);
    return bytes / DEFAULT_SHARE_OF_DEVICE;
}

static void append(tp_texture *texture) {
    tp_texture **link = &retired;
    while (*link) link = &(*link)->retirement.next;
    prepend(link, texture);
}

void tp_gpu_retire(tp_texture *texture) {
    Context context = texture->context;
    pthread_mutex_lock(&lock);
    append(texture);
    tp_texture *finished = take_finished(&context);
    size_t held = bytes_held_in(&context);
    pthread_mutex_unlock(&lock);
    free_all(&context, finished);
    if (held > limit_for(&context)) tp_gpu_trim(&context, NULL);
}

/* Streams are told apart only to avoid tying two together. A handle may have been reused, so the event
 * decides. */
static bool is_ready(const tp_texture *old, const tp_stream *stream) {
    if (!stream) return has_finished(old);
    return old->retirement.last_use && old->retirement.stream == *stream &&
           succeeded(cudaStreamWaitEvent(*stream, old->retirement.last_use, 0));
}

static bool reuse(tp_texture *texture, const tp_stream *stream) {
    pthread_mutex_lock(&lock);
    for (tp_texture *old = retired; old && !texture->storage; old = old->retirement.next)
        if (can_be_freed_in(&texture->context, old) && has_arrays_to_itself(old) &&
            tp_gpu_arrays_suit(old, &texture->desc) && is_ready(old, stream)) {
            texture->storage = old->storage;
            old->storage = NULL;
        }
    pthread_mutex_unlock(&lock);
    return texture->storage;
}

bool tp_gpu_reuse_idle(tp_texture *texture) {
    return reuse(texture, NULL);
}

bool tp_gpu_reuse_after(tp_texture *texture, tp_stream stream) {
    return reuse(texture, &stream);
}

static tp_texture *take_all(const Context *context, tp_texture *also) {
    tp_texture *taken = NULL;
    pthread_mutex_lock(&lock);
    if (also) append(also);
    for (tp_texture **link = &retired; *link;)
        if (can_be_freed_in(context, *link))
            prepend(&taken, unlink_at(link));
        else
            link = &(*link)->retirement.next;
    pthread_mutex_unlock(&lock);
    return taken;
}

/* cudaDeviceSynchronize ends every capture in the context. Freeing an array waits for the same work and
 * spares them, so we free one of the list's, or else one made for the purpose. */
static void wait_for_context(const tp_texture *list) {
    for (; list; list = list->retirement.next)
        if (has_arrays_to_itself(list) && tp_gpu_free_arrays(list->storage)) return;
    cudaArray_t token;
    if (succeeded(cudaMallocArray(&token, &(struct cudaChannelFormatDesc){.x = 8}, 1, 0, 0)))
        succeeded(cudaFreeArray(token));
    else
        succeeded(cudaDeviceSynchronize());
}

void tp_gpu_trim(const Context *context, tp_texture *also) {
    tp_texture *list = take_all(context, also);
    wait_for_context(list);
    free_all(context, list);
}

bool tp_gpu_any_retired(void) {
    pthread_mutex_lock(&lock);
    bool any = retired;
    pthread_mutex_unlock(&lock);
    return any;
}

static tp_status trim(void) {
    Context context;
    Visit visit;
    if (!tp_gpu_any_retired())
        return TP_OK; /* so that it needs no driver in a program whose textures are on_cpu */
    TRY(tp_gpu_choose_context(&(tp_texture_desc){0}, &context));
    TRY(tp_gpu_enter(&context, &visit));
    tp_gpu_trim(&context, NULL);
    return tp_gpu_leave(&visit, TP_OK);
}

tp_status tp_trim(void) {
    return tp_report("tp_trim", trim());
}

void tp_set_keep_limit(size_t bytes) {
    chosen_limit = bytes;
}
