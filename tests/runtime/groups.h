/* The groups of test_runtime. Each runs its tests through harness.h. */
#ifndef TEXPROBE_TESTS_RUNTIME_GROUPS_H
#define TEXPROBE_TESTS_RUNTIME_GROUPS_H

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
#define GROUPS(X)                                                                                            \
    X(values) X(sampling) X(copies) X(mipmaps) X(sharing) X(threads) X(host) X(both_sides) X(streams)        \
    X(kernels) X(arrays) X(contexts) X(captures) X(lifetimes) X(orphans) X(limits) X(devices)
/* clang-format on */

#define X(name) void test_##name(void);
GROUPS(X)
#undef X

#ifdef __cplusplus
}
#endif

#endif
