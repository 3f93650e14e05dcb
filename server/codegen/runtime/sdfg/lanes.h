// Arithmetic on real and complex numbers, one at a time or a vector register at a time.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sdfg::linalg {

#if defined(__AVX512F__)
constexpr int register_bytes = 64, register_count = 32;
#elif defined(__AVX__)
constexpr int register_bytes = 32, register_count = 16;
#elif defined(__aarch64__)
constexpr int register_bytes = 16, register_count = 32;
#else
// Where the target has no vectors, the compiler turns these into plain arithmetic.
constexpr int register_bytes = 16, register_count = 16;
#endif

// Recognises std::complex by its members, because <complex> is slow to compile.
template <class T, class = void>
struct RealOf {
    using Type = T;
};
template <class T>
struct RealOf<T, std::void_t<decltype(std::declval<T>().imag())>> {
    using Type = typename T::value_type;
};
template <class T>
using Real = typename RealOf<T>::Type;
template <class T>
constexpr bool is_complex = !std::is_same_v<T, Real<T>>;
template <class T>
constexpr int reals_in = is_complex<T> ? 2 : 1;

// Unlike std::complex's operator, this never branches to recover an infinity.
template <class T>
inline T multiply(T a, T b) {
    if constexpr (is_complex<T>) {
        return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    } else {
        return T(a * b);
    }
}

// A complex product with 1 would turn an infinity into NaN.
template <class T>
inline T scale(T factor, T value) {
    return is_complex<T> && factor == T(1) ? value : multiply(factor, value);
}

// out = alpha * value + beta * out, without reading `out` if beta is 0.
template <class T>
inline void update(T alpha, T value, T beta, T& out) {
    out = beta == T(0) ? scale(alpha, value) : T(scale(alpha, value) + scale(beta, out));
}

// One register of consecutive elements. Complex ones lie in it as they do in memory.
template <class T, int bytes = register_bytes>
struct Lanes {
    typedef Real<T> Register __attribute__((vector_size(bytes)));
    static constexpr int count = bytes / sizeof(T);

    static Register load(const T* from) {
        Register value;
        __builtin_memcpy(&value, from, sizeof value);
        return value;
    }

    static void store(T* to, Register value) { __builtin_memcpy(static_cast<void*>(to), &value, sizeof value); }

    static Register swap_parts(Register value) { return swap_parts(value, Indices()); }

    static Register times_i(Register value) { return swap_parts(value) * signs(Indices()); }

    static Register scale(T factor, Register value) {
        if constexpr (is_complex<T>) {
            return factor == T(1) ? value : factor.real() * value + factor.imag() * times_i(value);
        } else {
            return factor * value;
        }
    }

private:
    using Indices = std::make_integer_sequence<int, count * reals_in<T>>;

    template <int... lane>
    static Register swap_parts(Register value, std::integer_sequence<int, lane...>) {
        return Register{value[lane ^ 1]...};
    }

    template <int... lane>
    static Register signs(std::integer_sequence<int, lane...>) {
        return Register{Real<T>(lane % 2 ? 1 : -1)...};
    }
};

// A sum of registers, each times a number.
template <class T>
class WeightedSum {
    using Register = typename Lanes<T>::Register;
    Register by_real, by_imaginary;

public:
    // nvcc fails on vectors with default values.
    WeightedSum() { by_real = by_imaginary = Register{}; }

    void add(T weight, Register value) {
        if constexpr (is_complex<T>) {
            by_real += weight.real() * value;
            by_imaginary += weight.imag() * value;
        } else {
            by_real += weight * value;
        }
    }

    Register total() const {
        if constexpr (is_complex<T>) {
            return by_real + Lanes<T>::times_i(by_imaginary);
        } else {
            return by_real;
        }
    }
};

// A sum of the products of the elements of pairs of registers.
template <class T, int bytes = register_bytes>
class ProductSum {
    using Register = typename Lanes<T, bytes>::Register;
    Register straight, crossed;

public:
    ProductSum() { straight = crossed = Register{}; }

    void add(Register x, Register y) {
        straight += x * y;
        if constexpr (is_complex<T>) crossed += x * Lanes<T, bytes>::swap_parts(y);
    }

    void add(const ProductSum& other) {
        straight += other.straight;
        crossed += other.crossed;
    }

    T total() const {
        T sum(0);
        for (int lane = 0; lane < Lanes<T, bytes>::count; ++lane) {
            if constexpr (is_complex<T>) {
                sum += T(straight[2 * lane] - straight[2 * lane + 1], crossed[2 * lane] + crossed[2 * lane + 1]);
            } else {
                sum += straight[lane];
            }
        }
        return sum;
    }
};

}  // namespace sdfg::linalg
