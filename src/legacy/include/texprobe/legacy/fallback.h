/* Parameters for functions that a program may also define. When CUDA dropped saturate, many programs wrote
 * their own, and theirs must go on being called. C++ prefers any overload that it can reach by a built-in
 * conversion to one that needs a constructor, so ours take each number through a constructor. */
#ifndef TEXPROBE_LEGACY_FALLBACK_H
#define TEXPROBE_LEGACY_FALLBACK_H

#define TP_LEGACY_FUNCTION __attribute__((unused)) static __device__ __forceinline__

/* Takes any number. */
template <class T> struct tp_legacy_number {
    T value;
    __host__ __device__ __forceinline__ tp_legacy_number(T given) : value(given) {}
};

/* Has a `type` if overloading would choose a parameter of type To for a From. */
template <class From, class To> struct tp_legacy_promotes {};
template <class T> struct tp_legacy_promotes<T, T> {
    typedef void type;
};
template <> struct tp_legacy_promotes<bool, int> : tp_legacy_promotes<int, int> {};
template <> struct tp_legacy_promotes<char, int> : tp_legacy_promotes<int, int> {};
template <> struct tp_legacy_promotes<signed char, int> : tp_legacy_promotes<int, int> {};
template <> struct tp_legacy_promotes<unsigned char, int> : tp_legacy_promotes<int, int> {};
template <> struct tp_legacy_promotes<short, int> : tp_legacy_promotes<int, int> {};
template <> struct tp_legacy_promotes<unsigned short, int> : tp_legacy_promotes<int, int> {};

/* Takes only a T, or what is promoted to one, for a function that has an overload for each type. */
template <class T> struct tp_legacy_exactly {
    T value;
    template <class Given>
    __host__ __device__ __forceinline__ tp_legacy_exactly(Given given,
                                                          typename tp_legacy_promotes<Given, T>::type * = 0)
        : value(given) {}
};

#endif
