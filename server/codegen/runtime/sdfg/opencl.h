// What kernels in OpenCL C lack: sized integers, Python's divisions, and complex numbers. The emulation reads it as C++.
#pragma once

#ifndef SDFG_EMULATED_FPGA
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define SDFG_FAIL(message)
#endif

#define SDFG_ORDERED(T)                                              \
    static inline T sdfg_min_##T(T a, T b) { return a < b ? a : b; } \
    static inline T sdfg_max_##T(T a, T b) { return a > b ? a : b; } \
    static inline T sdfg_sign_##T(T x) { return (T)((x > 0) - (x != 0 && !(x > 0))); }

// By repeated squaring.
#define SDFG_POWER(T, one, times, inverse)                     \
    static inline T sdfg_power_##T(T base, int64_t exponent) { \
        T result = one;                                        \
        for (int64_t rest = exponent; rest != 0; rest /= 2) {  \
            if (rest % 2 != 0) result = times(result, base);   \
            if (rest / 2 != 0) base = times(base, base);       \
        }                                                      \
        return exponent < 0 ? inverse : result;                \
    }

#define SDFG_TIMES(a, b) ((a) * (b))

#define SDFG_INTEGER(T)                                                                                      \
    SDFG_ORDERED(T)                                                                                          \
    SDFG_POWER(T, 1, SDFG_TIMES, (T)(result == 0 ? 0 : 1 / result))                                          \
    static inline T sdfg_magnitude_##T(T x) { return x > 0 ? x : (T)(0 - x); }                               \
    static inline T sdfg_floor_div_##T(T a, T b) { return (T)(a / b - (a % b != 0 && (a > 0) != (b > 0))); } \
    static inline T sdfg_floor_mod_##T(T a, T b) { return (T)(a - sdfg_floor_div_##T(a, b) * b); }           \
    static inline T sdfg_int_ceil_##T(T a, T b) { return (T)((a + b - 1) / b); }                             \
    static inline T sdfg_gcd_##T(T a, T b) {                                                                 \
        while (b != 0) {                                                                                     \
            const T rest = (T)(a % b);                                                                       \
            a = b, b = rest;                                                                                 \
        }                                                                                                    \
        return sdfg_magnitude_##T(a);                                                                        \
    }                                                                                                        \
    static inline T sdfg_lcm_##T(T a, T b) { return a == 0 || b == 0 ? 0 : sdfg_magnitude_##T((T)(a / sdfg_gcd_##T(a, b) * b)); }

#define SDFG_FLOAT(T)                                                       \
    SDFG_ORDERED(T)                                                         \
    SDFG_POWER(T, 1, SDFG_TIMES, 1 / result)                                \
    static inline T sdfg_int_ceil_##T(T a, T b) { return (a + b - 1) / b; } \
    static inline T sdfg_floor_fmod_##T(T a, T b) {                         \
        const T rest = fmod(a, b);                                          \
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;        \
    }

// The quotient is scaled, so that no square overflows.
#define SDFG_COMPLEX(C, T)                                                                                                      \
    typedef struct { T re, im; } C;                                                                                             \
    static inline C sdfg_make_##C(T re, T im) { const C z = {re, im}; return z; }                                               \
    static inline C sdfg_add_##C(C a, C b) { return sdfg_make_##C(a.re + b.re, a.im + b.im); }                                  \
    static inline C sdfg_subtract_##C(C a, C b) { return sdfg_make_##C(a.re - b.re, a.im - b.im); }                             \
    static inline C sdfg_scale_##C(C z, T by) { return sdfg_make_##C(z.re * by, z.im * by); }                                   \
    static inline C sdfg_shrink_##C(C z, T by) { return sdfg_make_##C(z.re / by, z.im / by); }                                  \
    static inline C sdfg_conj_##C(C z) { return sdfg_make_##C(z.re, -z.im); }                                                   \
    static inline C sdfg_multiply_##C(C a, C b) { return sdfg_make_##C(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); } \
    static inline C sdfg_divide_##C(C a, C b) {                                                                                 \
        const C unit = sdfg_shrink_##C(b, fmax(fabs(b.re), fabs(b.im)));                                                        \
        return sdfg_shrink_##C(sdfg_multiply_##C(a, sdfg_conj_##C(unit)), b.re * unit.re + b.im * unit.im);                     \
    }                                                                                                                           \
    static inline int sdfg_equal_##C(C a, C b) { return a.re == b.re && a.im == b.im; }                                         \
    static inline T sdfg_abs_##C(C z) { return hypot(z.re, z.im); }                                                             \
    static inline C sdfg_exp_##C(C z) { return sdfg_scale_##C(sdfg_make_##C(cos(z.im), sin(z.im)), exp(z.re)); }                \
    SDFG_POWER(C, sdfg_make_##C(1, 0), sdfg_multiply_##C, sdfg_divide_##C(sdfg_make_##C(1, 0), result))

SDFG_INTEGER(int8_t)
SDFG_INTEGER(int16_t)
SDFG_INTEGER(int32_t)
SDFG_INTEGER(int64_t)
SDFG_INTEGER(uint8_t)
SDFG_INTEGER(uint16_t)
SDFG_INTEGER(uint32_t)
SDFG_INTEGER(uint64_t)
SDFG_FLOAT(float)
SDFG_FLOAT(double)
SDFG_COMPLEX(complex64, float)
SDFG_COMPLEX(complex128, double)
