/* Device variables named by a string, as in cudaMemcpyToSymbol("gain", ...). CUDA 5 stopped looking names up,
 * but the call still compiles, and old code seldom reads the error. So the library learns each variable's
 * name from nvcc's start-up code, and these overloads ask it for the address. */
#ifndef TEXPROBE_LEGACY_SYMBOLS_H
#define TEXPROBE_LEGACY_SYMBOLS_H

#include "references.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Weak, so that a program which names no variable links nothing for this. */
__attribute__((weak, visibility("hidden"))) void tp_legacy_register_variable(const void *variable,
                                                                             const char *name);

/* The variable that `name` names. It is `argument`, the address of what the caller passed, if that is a
 * variable itself, such as a __constant__ array of char; and also, after a message, if there is none. */
const void *tp_legacy_symbol(const void *argument, const char *name);

#ifdef __CUDACC__
/* Takes the place of the runtime's function in this file's start-up code, as templates.h does for textures.
 */
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((unused)) static inline void
__cudaRegisterVar(void **module, char *variable, char *symbol, const char *name, int is_extern, size_t size,
                  int is_constant, int is_global) __asm__("tp_legacy_start_variable");
void tp_legacy_runtime_register_variable(void **, char *, char *, const char *, int, size_t, int,
                                         int) __asm__("__cudaRegisterVar");

static inline void __cudaRegisterVar(void **module, char *variable, char *symbol, const char *name,
                                     int is_extern, size_t size, int is_constant, int is_global) {
    tp_legacy_runtime_register_variable(module, variable, symbol, name, is_extern, size, is_constant,
                                        is_global);
    if (tp_legacy_register_variable) tp_legacy_register_variable(variable, name);
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

#ifdef __cplusplus
}

/* Has a `type` for the two ways to hold a name: an array of char, and a pointer to char. */
template <class Symbol> struct tp_legacy_name {};
template <> struct tp_legacy_name<char> {
    typedef cudaError_t type;
};
template <> struct tp_legacy_name<const char> : tp_legacy_name<char> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.
#define TP_LEGACY_BY_NAME(call, parameters, arguments)                                                       \
    template <size_t length> static inline cudaError_t call parameters(const char (&name)[length]) {         \
        return call arguments;                                                                               \
    }                                                                                                        \
    template <class Char>                                                                                    \
    static inline typename tp_legacy_name<Char>::type call parameters(Char *const &name) {                   \
        return call arguments;                                                                               \
    }
#define TP_LEGACY_TO(name)                                                                                   \
    (name, const void *source, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice)
#define TP_LEGACY_FROM(name)                                                                                 \
    (void *target, name, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
#define TP_LEGACY_TO_ASYNC(name)                                                                             \
    (name, const void *source, size_t bytes, size_t offset = 0,                                              \
     cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = cudaStream_t())
#define TP_LEGACY_FROM_ASYNC(name)                                                                           \
    (void *target, name, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost,      \
     cudaStream_t stream = cudaStream_t())
#define TP_LEGACY_ADDRESS(name) (void **address, name)
#define TP_LEGACY_SIZE(name) (size_t *size, name)
// NOLINTEND(bugprone-macro-parentheses)

/* With all its arguments and a const void *, each call is the runtime's own function and not its template. */
#define TP_LEGACY_FOUND tp_legacy_symbol(&name, name)
TP_LEGACY_BY_NAME(cudaMemcpyToSymbol, TP_LEGACY_TO, (TP_LEGACY_FOUND, source, bytes, offset, kind))
TP_LEGACY_BY_NAME(cudaMemcpyFromSymbol, TP_LEGACY_FROM, (target, TP_LEGACY_FOUND, bytes, offset, kind))
TP_LEGACY_BY_NAME(cudaMemcpyToSymbolAsync, TP_LEGACY_TO_ASYNC,
                  (TP_LEGACY_FOUND, source, bytes, offset, kind, stream))
TP_LEGACY_BY_NAME(cudaMemcpyFromSymbolAsync, TP_LEGACY_FROM_ASYNC,
                  (target, TP_LEGACY_FOUND, bytes, offset, kind, stream))
TP_LEGACY_BY_NAME(cudaGetSymbolAddress, TP_LEGACY_ADDRESS, (address, TP_LEGACY_FOUND))
TP_LEGACY_BY_NAME(cudaGetSymbolSize, TP_LEGACY_SIZE, (size, TP_LEGACY_FOUND))

#undef TP_LEGACY_BY_NAME
#undef TP_LEGACY_TO
#undef TP_LEGACY_FROM
#undef TP_LEGACY_TO_ASYNC
#undef TP_LEGACY_FROM_ASYNC
#undef TP_LEGACY_ADDRESS
#undef TP_LEGACY_SIZE
#undef TP_LEGACY_FOUND

#elif !defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) /* under which these names are macros already */

#define TP_LEGACY_IS_NAME(symbol)                                                                            \
    (__builtin_types_compatible_p(__typeof__(1 ? (symbol) : 0), char *) ||                                   \
     __builtin_types_compatible_p(__typeof__(1 ? (symbol) : 0), const char *))
#define TP_LEGACY_SYMBOL(symbol) tp_legacy_symbol_if(TP_LEGACY_IS_NAME(symbol), symbol)
__attribute__((always_inline)) static __inline__ const void *tp_legacy_symbol_if(int is_name,
                                                                                 const void *symbol) {
    return is_name ? tp_legacy_symbol(symbol, (const char *)symbol) : symbol;
}

#define cudaMemcpyToSymbol(symbol, ...) cudaMemcpyToSymbol(TP_LEGACY_SYMBOL(symbol), __VA_ARGS__)
#define cudaMemcpyToSymbolAsync(symbol, ...) cudaMemcpyToSymbolAsync(TP_LEGACY_SYMBOL(symbol), __VA_ARGS__)
#define cudaMemcpyFromSymbol(to, symbol, ...) cudaMemcpyFromSymbol(to, TP_LEGACY_SYMBOL(symbol), __VA_ARGS__)
#define cudaMemcpyFromSymbolAsync(to, symbol, ...)                                                           \
    cudaMemcpyFromSymbolAsync(to, TP_LEGACY_SYMBOL(symbol), __VA_ARGS__)
#define cudaGetSymbolAddress(address, symbol) cudaGetSymbolAddress(address, TP_LEGACY_SYMBOL(symbol))
#define cudaGetSymbolSize(size, symbol) cudaGetSymbolSize(size, TP_LEGACY_SYMBOL(symbol))

#endif
#endif
