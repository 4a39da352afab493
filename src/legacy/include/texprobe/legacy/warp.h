/* The warp calls without _sync, which sm_70 and later lack. They worked on the threads that were running
 * together, so each becomes the _sync call on __activemask(). A full mask would hang where old code calls one
 * inside a branch. What cannot be kept is that a warp's threads used to run together, hence the warning. */
#ifndef TEXPROBE_LEGACY_WARP_H
#define TEXPROBE_LEGACY_WARP_H

#include "fallback.h"

#define TP_LEGACY_WARP_CALL                                                                                  \
    __attribute__((deprecated(                                                                               \
        "since Volta a warp's threads need not run together, and this call sees only those that happen to. " \
        "After a branch that may be fewer than before. Use the _sync call with a mask"))) TP_LEGACY_FUNCTION

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): CUDA's names; names and types.

/* For older GPUs, and for the host's pass over the file, the toolkit still declares the shuffles. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define TP_LEGACY_SHUFFLE(name, Lane, T)                                                                     \
    TP_LEGACY_WARP_CALL T name(tp_legacy_exactly<T> variable, tp_legacy_number<Lane> lane,                   \
                               tp_legacy_number<int> width = 32) {                                           \
        return name##_sync(__activemask(), variable.value, lane.value, width.value);                         \
    }
#define TP_LEGACY_SHUFFLES(name, Lane)                                                                       \
    TP_LEGACY_SHUFFLE(name, Lane, int)                                                                       \
    TP_LEGACY_SHUFFLE(name, Lane, unsigned)                                                                  \
    TP_LEGACY_SHUFFLE(name, Lane, long)                                                                      \
    TP_LEGACY_SHUFFLE(name, Lane, unsigned long)                                                             \
    TP_LEGACY_SHUFFLE(name, Lane, long long)                                                                 \
    TP_LEGACY_SHUFFLE(name, Lane, unsigned long long)                                                        \
    TP_LEGACY_SHUFFLE(name, Lane, float)                                                                     \
    TP_LEGACY_SHUFFLE(name, Lane, double)
#ifndef __shfl
TP_LEGACY_SHUFFLES(__shfl, int)
#endif
#ifndef __shfl_up
TP_LEGACY_SHUFFLES(__shfl_up, unsigned)
#endif
#ifndef __shfl_down
TP_LEGACY_SHUFFLES(__shfl_down, unsigned)
#endif
#ifndef __shfl_xor
TP_LEGACY_SHUFFLES(__shfl_xor, int)
#endif
#undef TP_LEGACY_SHUFFLE
#undef TP_LEGACY_SHUFFLES
#endif

#define TP_LEGACY_VOTE(name, Result, Predicate, call)                                                        \
    TP_LEGACY_WARP_CALL Result name(tp_legacy_number<Predicate> predicate) {                                 \
        return call(__activemask(), predicate.value);                                                        \
    }

/* The toolkit still declares the votes, and ptxas then refuses them. Unless removed/cuda_runtime.h has moved
 * those out of the way, macros must lead to ours, and only the reserved names can bear a macro. */
#ifdef TP_LEGACY_VOTES_RENAMED
TP_LEGACY_VOTE(any, bool, bool, __any_sync)
TP_LEGACY_VOTE(all, bool, bool, __all_sync)
TP_LEGACY_VOTE(ballot, unsigned, bool, __ballot_sync)
#elif !defined(__any) && !defined(__all) && !defined(__ballot)
#define TP_LEGACY_VOTES_RENAMED
#define __any tp_legacy_any
#define __all tp_legacy_all
#define __ballot tp_legacy_ballot
#endif

#ifdef TP_LEGACY_VOTES_RENAMED
TP_LEGACY_VOTE(__any, int, int, __any_sync)
TP_LEGACY_VOTE(__all, int, int, __all_sync)
TP_LEGACY_VOTE(__ballot, unsigned, int, __ballot_sync)
#endif

// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
#undef TP_LEGACY_VOTE
#undef TP_LEGACY_WARP_CALL

#endif
