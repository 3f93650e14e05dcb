// The names of DaCe's runtime that C++ tasklets use.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "numeric.h"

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

namespace math {

using std::abs, std::ceil, std::floor, std::sqrt, std::exp, std::log, std::log10;
using std::sin, std::cos, std::tan, std::sinh, std::cosh, std::tanh, std::conj;

constexpr double pi = 3.14159265358979323846;

template <class T>
constexpr T ipow(T base, unsigned exponent) { return sdfg::power(base, exponent); }

template <class T, class U>
auto pow(T base, U exponent) { return std::pow(base, exponent); }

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

// So that a tasklet's `abs(x)` or `sqrt(x)` keeps its operand's type.
using std::abs, std::ceil, std::floor, std::sqrt, std::exp, std::log, std::pow, std::sin, std::cos, std::tanh;
