#include "toolchain/driver.h"

#include <dlfcn.h>
#include <string.h>

/* Values of the driver's ABI. The program is built without the toolkit's headers. */
enum { RESULT_STUB_LIBRARY = 34, RESULT_NO_DEVICE = 100, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

typedef struct {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*device)(int *device, int ordinal);
    int (*name)(char *name, int size, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*explain)(int result, const char **text);
} Calls;

static bool load_calls(void *library, Calls *calls, Error *error) {
    const struct {
        void *call;
        const char *symbol;
    } rows[] = {
        {&calls->init, "cuInit"},
        {&calls->version, "cuDriverGetVersion"},
        {&calls->count, "cuDeviceGetCount"},
        {&calls->device, "cuDeviceGet"},
        {&calls->name, "cuDeviceGetName"},
        {&calls->attribute, "cuDeviceGetAttribute"},
        {&calls->explain, "cuGetErrorString"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        void *address = dlsym(library, rows[i].symbol);
        if (!address) return fail(error, "libcuda.so.1 has no %s.", rows[i].symbol);
        memcpy(rows[i].call, (const void *)&address, sizeof address);
    }
    return true;
}

static int add_gpu(Arena *arena, const Calls *calls, int ordinal, Driver *driver) {
    char name[256] = "";
    int device = 0, major = 0, minor = 0, result = calls->device(&device, ordinal);
    if (!result) result = calls->name(name, sizeof name - 1, device);
    if (!result) result = calls->attribute(&major, ATTRIBUTE_MAJOR, device);
    if (!result) result = calls->attribute(&minor, ATTRIBUTE_MINOR, device);
    if (!result) list_add(arena, &driver->gpus, (Gpu){format(arena, "%s", name), major * 10 + minor});
    return result;
}

bool driver_query(Arena *arena, Driver *driver, Error *error) {
    *driver = (Driver){0};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    Calls calls;
    if (!library) return true;
    if (!load_calls(library, &calls, error)) return false;

    int version = 0, count = 0, result = calls.init(0);
    if (result == RESULT_STUB_LIBRARY) return true;
    driver->is_installed = true;
    if (result == RESULT_NO_DEVICE) return true;
    if (!result) result = calls.version(&version);
    if (!result) result = calls.count(&count);
    driver->cuda_major = version / 1000;
    driver->cuda_minor = version % 1000 / 10;
    for (int i = 0; !result && i < count; i++) result = add_gpu(arena, &calls, i, driver);
    if (!result) return true;
    const char *text = NULL;
    calls.explain(result, &text);
    return fail(error, "the driver cannot start: %s (error %d).", text ? text : "it gives no reason", result);
}
