// Functions that C++ lacks, or has in another form. The special ones compute in double precision.
#pragma once

#include <cmath>
#include <complex>

#include "anywhere.h"

namespace sdfg {

using std::fdim, std::fma, std::ldexp, std::remainder;

constexpr double pi = 3.141592653589793;

template <class T>
SDFG_ANYWHERE T fraction(T x) {
    T whole;
    return std::modf(x, &whole);
}

template <class T>
SDFG_ANYWHERE T mantissa(T x) {
    int power;
    return std::frexp(x, &power);
}

template <class T>
SDFG_ANYWHERE int exponent(T x) {
    int power = 0;
    std::frexp(x, &power);
    return power;
}

template <class T>
SDFG_ANYWHERE T logaddexp(T a, T b) {
    // Equal infinities have no difference.
    return a == b ? a + std::log(T(2)) : (a > b ? a : b) + std::log1p(std::exp(-std::abs(a - b)));
}

template <class T>
SDFG_ANYWHERE T logaddexp2(T a, T b) {
    return a == b ? a + 1 : (a > b ? a : b) + std::log1p(std::exp2(-std::abs(a - b))) / std::log(T(2));
}

template <class T>
std::complex<T> expm1(std::complex<T> z) {
    const T half_sine = std::sin(z.imag() / 2);
    return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
            std::exp(z.real()) * std::sin(z.imag())};
}

template <class T>
std::complex<T> log1p(std::complex<T> z) {
    if (!(std::abs(z) < T(0.5))) return std::log(T(1) + z);
    return {std::log1p(z.real() * (2 + z.real()) + z.imag() * z.imag()) / 2, std::atan2(z.imag(), 1 + z.real())};
}

template <class T>
SDFG_ANYWHERE T erfinv(T y) {
    const double target = std::abs(double(y));
    if (!(target < 1)) return target == 1 ? std::copysign(T(INFINITY), y) : T(NAN);
    // Halley's method, from a guess that is right near 0 and near 1. Toward 1 only erfc keeps its digits.
    double x = std::sqrt(-std::log1p(-target * target)) * (target < 0.5 ? 0.89 : 0.94);
    for (int step = 0; step < 12; ++step) {
        const double error = target < 0.5 ? std::erf(x) - target : (1 - target) - std::erfc(x);
        const double change = error / (2 / std::sqrt(pi) * std::exp(-x * x) + x * error);
        x -= change;
        if (std::abs(change) <= 1e-16 * x) break;
    }
    return std::copysign(T(x), y);
}

// The Bernoulli numbers B2, B4, ..., of the asymptotic series below.
constexpr double bernoulli[] = {1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6};

template <class T>
SDFG_ANYWHERE T digamma(T argument) {
    double x = argument, sum = 0;
    if (x <= 0) {
        if (x == std::floor(x)) return x == 0 ? -std::copysign(T(INFINITY), argument) : T(NAN);
        sum = -pi / std::tan(pi * (x - std::round(x)));
        x = 1 - x;
    }
    for (; x < 12; ++x) sum -= 1 / x;
    double power = 1, order = 0;
    for (const double number : bernoulli) sum -= number / (order += 2) * (power /= x * x);
    return T(sum + std::log(x) - 0.5 / x);
}

// The derivative of digamma of a whole order. It is NaN below -1e6, where its sum would take too long.
template <class T>
SDFG_ANYWHERE T polygamma(T order, T argument) {
    if (order == 0) return digamma(argument);
    const double n = order;
    double x = argument, sum = 0;
    if (!(n > 0 && n < 171 && n == std::floor(n) && x > -1e6)) return T(NAN);
    for (; x < 16 + n; ++x) sum += std::pow(x, -n - 1);
    double term = std::pow(x, -n) / n, even = 0;
    sum += term + 0.5 * std::pow(x, -n - 1);
    for (const double number : bernoulli) {
        even += 2;
        term *= (n + even - 2) * (n + even - 1) / ((even - 1) * even * x * x);
        sum += number * term;
    }
    return T((std::fmod(n, 2) == 1 ? 1 : -1) * std::tgamma(n + 1) * sum);
}

template <class T>
SDFG_ANYWHERE T trigamma(T argument) {
    const double x = argument;
    if (!(x < 0) || x == std::floor(x)) return x < 0 ? T(INFINITY) : polygamma(T(1), argument);
    const double sine = std::sin(pi * (x - std::round(x)));
    return T(pi * pi / (sine * sine) - polygamma(1.0, 1 - x));
}

}  // namespace sdfg
