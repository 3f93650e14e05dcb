// Division by a literal, in half the time.
#pragma once

namespace sdfg {

// The compiler folds the reciprocal's two parts. Their sum has twice the precision, so an exact quotient stays exact,
// which it would not with a rounded reciprocal. Both parts are positive, so infinity stays infinite.
#if defined(__FP_FAST_FMA) && defined(__FP_FAST_FMAF)
#define SDFG_QUOTIENT(T, suffix)                                                                      \
    inline T quotient(T x, T divisor) {                                                               \
        const T nearest = 1 / divisor, error = __builtin_fma##suffix(-nearest, divisor, 1);           \
        if (error == 0) return x * nearest;                                                           \
        const T high = error > 0 ? nearest : __builtin_nextafter##suffix(nearest, 0);                 \
        return __builtin_fma##suffix(x, high, x * (__builtin_fma##suffix(-high, divisor, 1) / divisor)); \
    }
#else
#define SDFG_QUOTIENT(T, suffix) inline T quotient(T x, T divisor) { return x / divisor; }
#endif

SDFG_QUOTIENT(float, f)
SDFG_QUOTIENT(double, )
#undef SDFG_QUOTIENT

}  // namespace sdfg
