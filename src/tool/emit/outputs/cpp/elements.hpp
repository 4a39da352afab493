// cuda_fp16.h is slow to compile, so it is for the caller to include, before this header or after it.
struct __half;
struct __half2;

namespace tp {
namespace detail {

// Where T stands in the list; or -1.
template <class T, class... List> struct position {
    static const int value = -1;
};
template <class T, class... Rest> struct position<T, T, Rest...> {
    static const int value = 0;
};
template <class T, class First, class... Rest> struct position<T, First, Rest...> {
    static const int value = position<T, Rest...>::value < 0 ? -1 : 1 + position<T, Rest...>::value;
};

template <int at, class First, class... Rest> struct pick {
    typedef typename pick<at - 1, Rest...>::type type;
    static TP_DEVICE constexpr type from(First, Rest... rest) {
        return pick<at - 1, Rest...>::from(rest...);
    }
};
template <class First, class... Rest> struct pick<0, First, Rest...> {
    typedef First type;
    static TP_DEVICE constexpr type from(First first, Rest...) {
        return first;
    }
};
template <int at, class... List> TP_DEVICE constexpr typename pick<at, List...>::type nth(List... list) {
    return pick<at, List...>::from(list...);
}

// No wrapper takes a half. So a call carries one in another type: a float where the hardware converts the
// texel, and its bits where it does not. `from` and `to` convert from and to that type.
enum halves { no_halves, halves_as_floats, halves_as_bits, halves_as_four_bits };

template <halves how, class T, class Same = T> struct carrier {
    typedef T type;
    static TP_DEVICE T from(T value) {
        return value;
    }
    static TP_DEVICE T to(T value) {
        return value;
    }
};

// An argument that depends on Half, so that a function of cuda_fp16.h is not looked up until it is called.
template <class Half, class Number> struct later {
    Number value;
    TP_DEVICE operator Number() const {
        return value;
    }
};
template <class Half, class Number> TP_DEVICE later<Half, Number> number(Number value) {
    return {value};
}

template <class T> struct carrier<halves_as_floats, T, __half> {
    typedef float type;
    static TP_DEVICE T from(type value) {
        return __float2half_rn(number<T>(value));
    }
    static TP_DEVICE type to(T value) {
        return __half2float(value);
    }
};
template <class T> struct carrier<halves_as_floats, T, __half2> {
    typedef float2 type;
    static TP_DEVICE T from(type value) {
        return __float22half2_rn(number<T>(value));
    }
    static TP_DEVICE type to(T value) {
        return __half22float2(value);
    }
};
template <class T> struct carrier<halves_as_bits, T, __half> {
    typedef unsigned short type;
    static TP_DEVICE T from(type bits) {
        return __ushort_as_half(number<T>(bits));
    }
    static TP_DEVICE type to(T value) {
        return __half_as_ushort(value);
    }
};
template <class T> struct carrier<halves_as_bits, T, __half2> {
    typedef ushort2 type;
    static TP_DEVICE T from(type bits) {
        return __halves2half2(__ushort_as_half(number<T>(bits.x)), __ushort_as_half(number<T>(bits.y)));
    }
    static TP_DEVICE type to(T value) {
        return {__half_as_ushort(__low2half(value)), __half_as_ushort(__high2half(value))};
    }
};
template <class T> struct carrier<halves_as_four_bits, T, __half> {
    typedef ushort4 type;
    static TP_DEVICE T from(type bits) {
        return carrier<halves_as_bits, T>::from(bits.x);
    }
};
template <class T> struct carrier<halves_as_four_bits, T, __half2> {
    typedef ushort4 type;
    static TP_DEVICE T from(type bits) {
        return carrier<halves_as_bits, T>::from({bits.x, bits.y});
    }
};

// Stands in for a type that a call does not have, so that no second error follows the advice.
template <class T, class Other> struct missing {
    static TP_DEVICE T from(Other) {
        for (;;) {
        }
    }
    static TP_DEVICE Other to(T) {
        return {};
    }
};

// Which of a call's wrappers, whose element types are the list, serves T, and through what conversion.
template <class T, halves how, class... List> struct element {
    static const int found = position<typename carrier<how, T>::type, List...>::value;
    static const int at = found < 0 ? 0 : found;
    typedef typename pick<(found < 0), carrier<how, T>, missing<T, typename pick<0, List...>::type>>::type as;
};

} // namespace detail
} // namespace tp
