// The conflict resolutions and copies of DaCe's runtime, for C++ tasklets that call them.
#pragma once

#include <cstdint>

namespace dace {

enum class ReductionType {
    Custom, Min, Max, Sum, Product, Logical_And, Bitwise_And, Logical_Or, Bitwise_Or, Logical_Xor, Bitwise_Xor,
    Min_Location, Max_Location, Exchange,
};

// Both return what the target held before.
template <class T>
struct wcr_custom {
    template <class Resolve>
    static T reduce(Resolve resolve, T* target, const T& value) {
        const T old = *target;
        *target = resolve(old, value);
        return old;
    }

    template <class Resolve>
    static T reduce_atomic(Resolve resolve, T* target, const T& value) {
        T old;
#pragma omp critical(sdfg_tasklet_wcr)
        old = reduce(resolve, target, value);
        return old;
    }
};

template <ReductionType kind, class T>
struct wcr_fixed {
    static constexpr T resolve(const T& a, const T& b) {
        using R = ReductionType;
        static_assert(kind != R::Custom && kind != R::Min_Location && kind != R::Max_Location, "it has no operator");
        if constexpr (kind == R::Min) return b < a ? b : a;
        if constexpr (kind == R::Max) return b > a ? b : a;
        if constexpr (kind == R::Sum) return T(a + b);
        if constexpr (kind == R::Product) return T(a * b);
        if constexpr (kind == R::Logical_And) return T(a && b);
        if constexpr (kind == R::Logical_Or) return T(a || b);
        if constexpr (kind == R::Logical_Xor) return T(!a != !b);
        if constexpr (kind == R::Bitwise_And) return T(a & b);
        if constexpr (kind == R::Bitwise_Or) return T(a | b);
        if constexpr (kind == R::Bitwise_Xor) return T(a ^ b);
        return b;
    }

    static T reduce(T* target, const T& value) { return wcr_custom<T>::reduce(resolve, target, value); }
    static T reduce_atomic(T* target, const T& value) { return wcr_custom<T>::reduce_atomic(resolve, target, value); }
};

// Each dimension gives its extent, the source's stride and the destination's.
template <class T, int lanes, int aligned, int rank>
struct CopyNDDynamic {
    struct Dynamic {
        static void Copy(const T* from, T* to) {
            for (int lane = 0; lane < lanes; ++lane) to[lane] = from[lane];
        }

        template <class... Inner>
        static void Copy(const T* from, T* to, int64_t extent, int64_t from_stride, int64_t to_stride, Inner... inner) {
            for (int64_t at = 0; at < extent; ++at) Copy(from + at * from_stride, to + at * to_stride, inner...);
        }
    };
};

}  // namespace dace
