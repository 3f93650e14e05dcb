// The names of DaCe's runtime that C++ tasklets use.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>

#ifdef _OPENMP
#include <omp.h>
#else
inline int omp_get_thread_num() { return 0; }
inline int omp_get_num_threads() { return 1; }
inline int omp_get_max_threads() { return 1; }
inline int omp_in_parallel() { return 0; }
#endif

#include "dace_wcr.h"
#include "narrow.h"
#include "numeric.h"
#include "vec.h"

#define DACE_EXPORTED extern "C"
#define DACE_HDFI SDFG_ANYWHERE inline
#define DACE_CONSTEXPR constexpr
#define DACE_ALIGN(bytes) __attribute__((aligned(bytes)))

using pyobject = void*;

namespace dace {

using bool_ = bool;
using int8 = int8_t;
using int16 = int16_t;
using int32 = int32_t;
using int64 = int64_t;
using uint8 = uint8_t;
using uint16 = uint16_t;
using uint32 = uint32_t;
using uint64 = uint64_t;
using float32 = float;
using float64 = double;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;
using uint = unsigned;
using half = sdfg::float16;
using sdfg::bfloat16, sdfg::float16, sdfg::float8_e4m3fn, sdfg::float8_e5m2, sdfg::vec;

template <class T, int lanes>
using vecu = vec<T, lanes>;

namespace math {

using std::abs, std::ceil, std::floor, std::sqrt, std::exp, std::log, std::log10;
using std::sin, std::cos, std::tan, std::sinh, std::cosh, std::tanh, std::conj;
using std::asin, std::acos, std::atan, std::atan2, std::asinh, std::acosh, std::atanh, std::hypot, std::cbrt;
using std::exp2, std::expm1, std::log2, std::log1p, std::erf, std::erfc, std::round, std::trunc, std::fmod;
using std::isnan, std::isinf, std::isfinite, std::real, std::imag;

template <class T>
SDFG_ANYWHERE int ifloor(T x) { return int(std::floor(x)); }

constexpr double pi = 3.14159265358979323846;

template <class T>
constexpr T ipow(T base, unsigned exponent) { return sdfg::power(base, exponent); }

template <class T, class U>
SDFG_ANYWHERE auto pow(T base, U exponent) { return std::pow(base, exponent); }

}  // namespace math

namespace blas {

// BLAS takes complex factors by address.
struct BlasConstants {
    static const BlasConstants& Get() {
        static const BlasConstants constants;
        return constants;
    }

    const float* FloatZero() const { return number<float, 0>(); }
    const float* FloatPone() const { return number<float, 1>(); }
    const double* DoubleZero() const { return number<double, 0>(); }
    const double* DoublePone() const { return number<double, 1>(); }
    const complex64* Complex64Zero() const { return number<complex64, 0>(); }
    const complex64* Complex64Pone() const { return number<complex64, 1>(); }
    const complex128* Complex128Zero() const { return number<complex128, 0>(); }
    const complex128* Complex128Pone() const { return number<complex128, 1>(); }

private:
    template <class T, int whole>
    static const T* number() {
        static const T value = whole;
        return &value;
    }
};

}  // namespace blas
}  // namespace dace

// Tasklets call these without a namespace, and with operands of different types.
template <class T, class... Others>
constexpr std::common_type_t<T, Others...> min(T first, Others... others) {
    std::common_type_t<T, Others...> least = first;
    ((least = sdfg::min<decltype(least)>(least, others)), ...);
    return least;
}

template <class T, class... Others>
constexpr std::common_type_t<T, Others...> max(T first, Others... others) {
    std::common_type_t<T, Others...> greatest = first;
    ((greatest = sdfg::max<decltype(greatest)>(greatest, others)), ...);
    return greatest;
}

template <class... Operands>
constexpr auto Min(Operands... operands) { return min(operands...); }

template <class... Operands>
constexpr auto Max(Operands... operands) { return max(operands...); }

template <class T, class U>
constexpr auto int_floor(T a, U b) { return a / b; }

template <class T, class U>
constexpr auto int_ceil(T a, U b) { return (a + b - 1) / b; }

template <class T, class U>
constexpr auto py_floor(T a, U b) {
    using Common = decltype(a / b);
    if constexpr (std::is_integral<Common>::value) {
        return sdfg::floor_div<Common>(a, b);
    } else {
        return std::floor(a / b);
    }
}

template <class T, class U>
constexpr auto py_mod(T a, U b) { return a - py_floor(a, b) * b; }

template <class T>
constexpr T Abs(T x) { return sdfg::magnitude(x); }

template <class T>
SDFG_ANYWHERE int iround(T x) { return int(std::round(x)); }

using sdfg::gcd, sdfg::lcm, sdfg::sign;

// So that a tasklet's `abs(x)` or `sqrt(x)` keeps its operand's type.
using std::abs, std::ceil, std::floor, std::sqrt, std::exp, std::log, std::pow, std::sin, std::cos, std::tanh;
