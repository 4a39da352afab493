/* Thrust's header, and the two bases for functors that Thrust 3 removed. */
#pragma GCC system_header
#include_next <thrust/functional.h>

#if THRUST_VERSION >= 300000 && defined(TEXPROBE_LEGACY) && !defined(TEXPROBE_REMOVED_THRUST_FUNCTIONAL_H)
#define TEXPROBE_REMOVED_THRUST_FUNCTIONAL_H
THRUST_NAMESPACE_BEGIN

template <class Argument, class Result> struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};

template <class First, class Second, class Result> struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};

THRUST_NAMESPACE_END
#endif
