// Complex numbers for kernels, where the standard library's do not compile. They have the same bytes.
#pragma once

#include <cmath>
#include <type_traits>

#include "anywhere.h"

namespace sdfg::gpu {

template <class T>
struct complex {
    T re, im;

    complex() = default;
    SDFG_ANYWHERE complex(T re, T im = 0) : re(re), im(im) {}
    template <class Other>
    SDFG_ANYWHERE explicit complex(complex<Other> z) : re(T(z.re)), im(T(z.im)) {}

    SDFG_ANYWHERE T real() const { return re; }
    SDFG_ANYWHERE T imag() const { return im; }

    friend SDFG_ANYWHERE complex operator+(complex z) { return z; }
    friend SDFG_ANYWHERE complex operator-(complex z) { return {-z.re, -z.im}; }
    friend SDFG_ANYWHERE complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
    friend SDFG_ANYWHERE complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }
    friend SDFG_ANYWHERE complex operator*(complex a, T b) { return {a.re * b, a.im * b}; }
    friend SDFG_ANYWHERE complex operator*(T a, complex b) { return b * a; }
    friend SDFG_ANYWHERE complex operator/(complex a, T b) { return {a.re / b, a.im / b}; }
    friend SDFG_ANYWHERE bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
    friend SDFG_ANYWHERE bool operator!=(complex a, complex b) { return !(a == b); }

    friend SDFG_ANYWHERE complex operator*(complex a, complex b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }

    // The divisor is scaled first, so that its square does not overflow.
    friend SDFG_ANYWHERE complex operator/(complex a, complex b) {
        if (b.im == 0) return a / b.re;
        const complex unit = b / std::fmax(std::fabs(b.re), std::fabs(b.im));
        return a * complex(unit.re, -unit.im) / (b.re * unit.re + b.im * unit.im);
    }

    SDFG_ANYWHERE complex& operator+=(complex other) { return *this = *this + other; }
    SDFG_ANYWHERE complex& operator-=(complex other) { return *this = *this - other; }
    SDFG_ANYWHERE complex& operator*=(complex other) { return *this = *this * other; }
    SDFG_ANYWHERE complex& operator/=(complex other) { return *this = *this / other; }
};

#define SDFG_OF_COMPLEX(result, name) \
    template <class T>                \
    SDFG_ANYWHERE result name(complex<T> z)

SDFG_OF_COMPLEX(T, real) { return z.re; }
SDFG_OF_COMPLEX(T, imag) { return z.im; }
SDFG_OF_COMPLEX(T, abs) { return std::hypot(z.re, z.im); }
SDFG_OF_COMPLEX(complex<T>, conj) { return {z.re, -z.im}; }
SDFG_OF_COMPLEX(complex<T>, times_i) { return {-z.im, z.re}; }
SDFG_OF_COMPLEX(complex<T>, over_i) { return {z.im, -z.re}; }
SDFG_OF_COMPLEX(complex<T>, exp) { return std::exp(z.re) * complex<T>(std::cos(z.im), std::sin(z.im)); }
SDFG_OF_COMPLEX(complex<T>, log) { return {std::log(abs(z)), std::atan2(z.im, z.re)}; }
SDFG_OF_COMPLEX(complex<T>, log10) { return log(z) / std::log(T(10)); }
SDFG_OF_COMPLEX(complex<T>, sinh) { return {std::sinh(z.re) * std::cos(z.im), std::cosh(z.re) * std::sin(z.im)}; }
SDFG_OF_COMPLEX(complex<T>, cosh) { return {std::cosh(z.re) * std::cos(z.im), std::sinh(z.re) * std::sin(z.im)}; }
SDFG_OF_COMPLEX(complex<T>, sin) { return over_i(sinh(times_i(z))); }
SDFG_OF_COMPLEX(complex<T>, cos) { return cosh(times_i(z)); }

SDFG_OF_COMPLEX(complex<T>, tanh) {
    const T a = std::tanh(z.re), b = std::tan(z.im);
    return complex<T>(a, b) / complex<T>(1, a * b);
}

SDFG_OF_COMPLEX(complex<T>, tan) { return over_i(tanh(times_i(z))); }

SDFG_OF_COMPLEX(complex<T>, sqrt) {
    const T larger = std::sqrt(abs(z) / 2 + std::fabs(z.re) / 2);
    const T smaller = larger == 0 ? T(0) : std::fabs(z.im) / (2 * larger);
    return {z.re < 0 ? smaller : larger, std::copysign(z.re < 0 ? larger : smaller, z.im)};
}

SDFG_OF_COMPLEX(complex<T>, expm1) {
    const T half = std::sin(z.im / 2);
    return {std::expm1(z.re) * std::cos(z.im) - 2 * half * half, std::exp(z.re) * std::sin(z.im)};
}

SDFG_OF_COMPLEX(complex<T>, log1p) {
    if (abs(z) > T(0.5)) return log(complex<T>(1 + z.re, z.im));
    return {std::log1p(z.re * (2 + z.re) + z.im * z.im) / 2, std::atan2(z.im, 1 + z.re)};
}

// The inverse functions take the roots of 1 - z and 1 + z apart, which keeps each side of a branch cut.
SDFG_OF_COMPLEX(complex<T>, asin) {
    const complex<T> a = sqrt(complex<T>(1 - z.re, -z.im)), b = sqrt(complex<T>(1 + z.re, z.im));
    return {std::atan2(z.re, (a * b).re), std::asinh((conj(a) * b).im)};
}

SDFG_OF_COMPLEX(complex<T>, acos) {
    const complex<T> a = sqrt(complex<T>(1 - z.re, -z.im)), b = sqrt(complex<T>(1 + z.re, z.im));
    return {2 * std::atan2(a.re, b.re), std::asinh((conj(b) * a).im)};
}

SDFG_OF_COMPLEX(complex<T>, acosh) {
    const complex<T> a = sqrt(complex<T>(z.re - 1, z.im)), b = sqrt(complex<T>(z.re + 1, z.im));
    return {std::asinh((conj(a) * b).re), 2 * std::atan2(a.im, b.re)};
}

SDFG_OF_COMPLEX(complex<T>, asinh) { return over_i(asin(times_i(z))); }
SDFG_OF_COMPLEX(complex<T>, atanh) { return (log1p(z) - log1p(-z)) / T(2); }
SDFG_OF_COMPLEX(complex<T>, atan) { return over_i(atanh(times_i(z))); }
#undef SDFG_OF_COMPLEX

template <class T, class Exponent>
SDFG_ANYWHERE complex<T> pow(complex<T> base, Exponent exponent) {
    if (exponent == Exponent(0)) return T(1);
    return base == T(0) ? base : exp(log(base) * complex<T>(exponent));
}

template <class T>
SDFG_ANYWHERE complex<T> pow(T base, complex<T> exponent) { return pow(complex<T>(base), exponent); }

}  // namespace sdfg::gpu
