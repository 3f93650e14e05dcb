// Complex numbers.
#pragma once

#include <complex>
#include <limits>

#ifdef _OPENMP
#pragma omp declare reduction(+ : std::complex<float>, std::complex<double> : omp_out += omp_in) initializer(omp_priv = 0)
#pragma omp declare reduction(* : std::complex<float>, std::complex<double> : omp_out *= omp_in) initializer(omp_priv = 1)
#endif

namespace sdfg {

// As std::abs, which is slow because it guards every call against overflow and underflow.
template <class T>
T modulus(std::complex<T> z) {
    using Limits = std::numeric_limits<T>;
    const T square = z.real() * z.real() + z.imag() * z.imag();
    return square >= Limits::min() / Limits::epsilon() && square <= Limits::max() ? std::sqrt(square) : std::abs(z);
}

}  // namespace sdfg
