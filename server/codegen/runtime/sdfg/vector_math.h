// Lets GCC call glibc's vector versions of the elementary functions, which its headers offer only to -ffast-math.
// They are accurate to 4 units in the last place, and keep NaN and infinity.
#pragma once

#include <cmath>

#if defined(__GLIBC__) && defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__FAST_MATH__)

#define SDFG_VECTORIZED __attribute__((simd("notinbranch")))
#define SDFG_UNARY(name) SDFG_VECTORIZED double name(double) noexcept; SDFG_VECTORIZED float name##f(float) noexcept;
#define SDFG_BINARY(name)                                \
    SDFG_VECTORIZED double name(double, double) noexcept; \
    SDFG_VECTORIZED float name##f(float, float) noexcept;

extern "C" {
#if __GLIBC_PREREQ(2, 22)
SDFG_UNARY(exp) SDFG_UNARY(log) SDFG_UNARY(sin) SDFG_UNARY(cos) SDFG_BINARY(pow)
#endif
#if __GLIBC_PREREQ(2, 35)
SDFG_UNARY(tan) SDFG_UNARY(asin) SDFG_UNARY(acos) SDFG_UNARY(atan) SDFG_BINARY(atan2) SDFG_BINARY(hypot)
SDFG_UNARY(sinh) SDFG_UNARY(cosh) SDFG_UNARY(tanh) SDFG_UNARY(asinh) SDFG_UNARY(acosh) SDFG_UNARY(atanh)
SDFG_UNARY(exp2) SDFG_UNARY(expm1) SDFG_UNARY(log2) SDFG_UNARY(log10) SDFG_UNARY(log1p)
SDFG_UNARY(cbrt) SDFG_UNARY(erf) SDFG_UNARY(erfc)
#endif
}

#undef SDFG_BINARY
#undef SDFG_UNARY
#undef SDFG_VECTORIZED

#endif
