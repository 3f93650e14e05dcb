// Fourier transforms of any length, in place and without scaling, in O(n log n).
#pragma once

#include <complex>
#include <utility>
#include <vector>

#include "operands.h"

namespace sdfg {
namespace fourier {

using Complex = std::complex<double>;

// The point on the unit circle that lies `part / whole` of a turn clockwise from 1.
inline Complex turned(int64_t part, int64_t whole) {
    return std::polar(1.0, -2 * 3.141592653589793 * double(part) / double(whole));
}

// The length is a power of two. `roots` are the first half of its roots of unity.
inline void butterflies(std::vector<Complex>& x, const std::vector<Complex>& roots) {
    const size_t n = x.size();
    for (size_t at = 1, reversed = 0; at < n; ++at) {
        size_t bit = n / 2;
        for (; reversed & bit; bit /= 2) reversed ^= bit;
        reversed |= bit;
        if (at < reversed) std::swap(x[at], x[reversed]);
    }
    for (size_t half = 1; half < n; half *= 2) {
        const size_t step = n / 2 / half;
        for (size_t first = 0; first < n; first += 2 * half) {
            for (size_t k = 0; k < half; ++k) {
                const Complex odd = x[first + half + k] * roots[k * step];
                x[first + half + k] = x[first + k] - odd;
                x[first + k] += odd;
            }
        }
    }
}

}  // namespace fourier

__attribute__((noinline)) inline void fft(int64_t n, Vector<std::complex<double>> data) {
    using namespace fourier;
    if (n <= 1) return;
    const bool is_power_of_two = (n & (n - 1)) == 0;
    int64_t padded = 1;
    while (padded < (is_power_of_two ? n : 2 * n - 1)) padded *= 2;
    std::vector<Complex> x(padded), roots(padded / 2);
    for (int64_t k = 0; k < padded / 2; ++k) roots[k] = turned(k, padded);
    if (is_power_of_two) {
        for (int64_t k = 0; k < n; ++k) x[k] = data[k];
        butterflies(x, roots);
        for (int64_t k = 0; k < n; ++k) data[k] = x[k];
        return;
    }
    // Bluestein's identity makes the transform a convolution with a chirp, which can be padded.
    std::vector<Complex> chirp(n), filter(padded);
    for (int64_t k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
        chirp[k] = turned(square, 2 * n);
        x[k] = data[k] * chirp[k];
        filter[k] = filter[(padded - k) % padded] = std::conj(chirp[k]);
    }
    butterflies(x, roots);
    butterflies(filter, roots);
    for (int64_t k = 0; k < padded; ++k) x[k] = std::conj(x[k] * filter[k]);
    butterflies(x, roots);
    for (int64_t k = 0; k < n; ++k) data[k] = std::conj(x[k]) * chirp[k] / double(padded);
}

inline void inverse_fft(int64_t n, Vector<std::complex<double>> data) {
    fft(n, data);
    for (int64_t k = 1; k < n - k; ++k) std::swap(data[k], data[n - k]);
}

}  // namespace sdfg
