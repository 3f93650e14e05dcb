// Checks the linear algebra headers against naive references. Prints each failure, and exits with 1 if there is any.
#include <sdfg/cholesky.h>
#include <sdfg/dot.h>
#include <sdfg/gemm.h>
#include <sdfg/gemv.h>
#include <sdfg/solve.h>
#include <sdfg/transpose.h>

#include <complex>
#include <cstdio>
#include <limits>
#include <thread>
#include <vector>

#ifdef SDFG_USE_BLAS
#include <cblas.h>
#include <lapacke.h>
#endif

using sdfg::Matrix;
using sdfg::linalg::is_complex;
using sdfg::linalg::Real;

namespace {

int failures = 0;

void expect(bool holds, const char* what, int m = 0, int n = 0, int k = 0, int layout = 0) {
    if (holds) return;
    __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
    std::printf("failed: %s, sizes %d %d %d, layout %d\n", what, m, n, k, layout);
}

// Small whole numbers, so that every product is exact in every type and order of summation.
template <class T>
T random_value() {
    thread_local uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    const int real = int(state >> 40) % 7 - 3, imaginary = int(state >> 52) % 7 - 3;
    if constexpr (is_complex<T>) {
        return T(real, imaginary);
    } else {
        return T(real);
    }
}

// Spoils any result that reads it.
template <class T>
T poison() {
    return std::is_integral_v<T> ? T(99) : T(std::numeric_limits<Real<T>>::quiet_NaN());
}

template <class T>
bool is_finite(T value) {
    return value - value == T(0);
}

enum Layout { by_rows, by_columns, padded_rows, padded_columns, spread, rows_reversed, reversed, layout_count };

// A random matrix with poison in its gaps and around it.
template <class T>
struct Operand : Matrix<T> {
    int rows, columns;
    std::vector<T> memory;

    Operand(int m, int n, int layout) : Matrix<T>{}, rows(m), columns(n) {
        const int strides[layout_count][2] = {{n, 1},         {1, m},  {n + 3, 1}, {1, m + 5},
                                              {2 * n + 1, 2}, {-n, 1}, {-1, -m}};
        const int down = strides[layout % layout_count][0], across = strides[layout % layout_count][1];
        const int height = std::abs(down) * (m > 0 ? m - 1 : 0), width = std::abs(across) * (n > 0 ? n - 1 : 0);
        constexpr int margin = 16;
        memory.assign(height + width + 2 * margin, poison<T>());
        this->data = &memory[margin + (down < 0 ? height : 0) + (across < 0 ? width : 0)];
        this->row_stride = down;
        this->column_stride = across;
        each([&](int i, int j) { (*this)(i, j) = random_value<T>(); });
    }

    template <class Visit>
    void each(Visit visit) const {
        for (int i = 0; i < rows; ++i) {
            for (int j = 0; j < columns; ++j) visit(i, j);
        }
    }

    void spoil() {
        each([&](int i, int j) { (*this)(i, j) = poison<T>(); });
    }

    bool gaps_are_intact() {
        spoil();
        for (T value : memory) {
            if (std::is_integral_v<T> ? value != poison<T>() : value == value) return false;
        }
        return true;
    }
};

template <class T>
T naive_dot(int n, sdfg::Vector<T> x, sdfg::Vector<T> y) {
    T sum(0);
    for (int i = 0; i < n; ++i) sum += x[i] * y[i];
    return sum;
}

// `variant` picks the three layouts and the two factors.
template <class T>
void check_product(int m, int n, int k, int variant, bool as_gemv = false) {
    Operand<T> a(m, k, variant), b(k, n, variant / layout_count), c(m, n, variant / layout_count / layout_count);
    const T alpha = variant % 2 ? random_value<T>() : T(1);
    const T beta = variant % 3 == 2 ? random_value<T>() : T(variant % 3);
    Operand<T> expected(m, n, by_rows);
    c.each([&](int i, int j) { expected(i, j) = alpha * naive_dot(k, a.row(i), b.column(j)) + beta * c(i, j); });
    if (beta == T(0)) c.spoil();
    if (as_gemv) {
        sdfg::gemv<T>(m, k, alpha, a, b.column(0), beta, c.column(0));
    } else {
        sdfg::gemm<T>(m, n, k, alpha, a, b, beta, c);
    }
    bool same = true;
    c.each([&](int i, int j) { same &= c(i, j) == expected(i, j); });
    expect(same && c.gaps_are_intact(), as_gemv ? "gemv" : "gemm", m, n, k, variant);
}

template <class T>
void check_products() {
    constexpr int variants = layout_count * layout_count * layout_count;
    int variant = 0;
    const int sizes[] = {0, 1, 2, 3, 4, 7, 8, 13, 16, 35};
    for (int m : sizes) {
        for (int n : sizes) {
            for (int k : sizes) {
                check_product<T>(m, n, k, variant % 6);
                check_product<T>(m, n, k, variant += 11);
            }
        }
    }
    for (int each = 0; each < variants; ++each) check_product<T>(14, 19, 9, each);
    const int shapes[][3] = {{97, 101, 99}, {20, 530, 270}, {1600, 5, 20},  {2, 20001, 2},
                             {3, 4, 9000},  {170, 190, 1},  {131, 127, 133}};
    for (const auto& [m, n, k] : shapes) {
        for (int each : {0, 1, 7, 8, 57, 115, 171, 228, 285, 342}) check_product<T>(m, n, k, each);
    }
    const int gemv_shapes[][2] = {{0, 3},  {20, 0},  {3, 3},     {1, 50},    {50, 1},    {11, 2},    {13, 4},
                                  {9, 70}, {37, 41}, {301, 270}, {2, 20001}, {35001, 3}, {33, 1030}, {3100, 35}};
    for (const auto& [m, n] : gemv_shapes) {
        for (int each = 0; each < variants; each += m * n > 9999 ? 25 : 1) check_product<T>(m, 1, n, each, true);
    }
    for (int n : {0, 1, 7, 8, 31, 32, 77, 1000, 2049, 140001}) {
        for (int layout = 0; layout < layout_count; ++layout) {
            const Operand<T> x(n, 1, layout), y(n, 1, layout / 2);
            const T expected = naive_dot(n, x.column(0), y.column(0));
            expect(sdfg::dot<T>(n, x.column(0), y.column(0)) == expected, "dot", n, 0, 0, layout);
        }
    }
}

template <class T>
void check_transposes() {
    const int shapes[][2] = {{0, 20}, {20, 0}, {1, 1}, {3, 8}, {1, 30}, {67, 9}, {203, 190}};
    for (const auto& [m, n] : shapes) {
        for (int layout = 0; layout < layout_count * layout_count; ++layout) {
            Operand<T> in(m, n, layout), out(n, m, layout / layout_count);
            sdfg::transpose<T>(m, n, in, out);
            bool same = true;
            in.each([&](int i, int j) { same &= out(j, i) == in(i, j); });
            expect(same && out.gaps_are_intact(), "transpose", m, n, 0, layout);
        }
    }
}

template <class T>
constexpr Real<T> tolerance = 16 * std::numeric_limits<Real<T>>::epsilon();

template <class T>
void check_cholesky(int n, int layout, bool in_place) {
    Operand<T> expected(n, n, by_rows), adjoint(n, n, by_columns), a(n, n, layout), separate(n, n, layout / 2);
    expected.each([&](int i, int j) {
        if (j >= i) expected(i, j) = T(i == j ? n + 5 : 0);
        adjoint(j, i) = expected(i, j);
        if constexpr (is_complex<T>) adjoint(j, i) = std::conj(expected(i, j));
    });
    const auto fill = [&] {
        a.each([&](int i, int j) {
            a(i, j) = j > i ? poison<T>() : naive_dot(j + 1, expected.row(i), adjoint.column(j));
        });
    };
    Operand<T>& l = in_place ? a : separate;
    fill();
    sdfg::cholesky<T>(n, a, l);
    bool close = true;
    l.each([&](int i, int j) { close &= std::abs(l(i, j) - expected(i, j)) <= (j > i ? 0 : n * tolerance<T>); });
    expect(close && l.gaps_are_intact(), "cholesky", n, in_place, 0, layout);

    if (n == 0) return;
    fill();
    a(n / 2, n / 2) = T(0);
    sdfg::cholesky<T>(n, a, l);
    bool marked = true;
    l.each([&](int i, int j) { marked &= is_finite(l(i, j)) == (j > i || j < n / 2); });
    expect(marked, "cholesky of an indefinite matrix", n, in_place, 0, layout);
}

template <class T>
void check_solve(int n, int columns, int layout) {
    Operand<T> a(n, n, layout), b(n, columns, layout / 2), x(n, columns, layout + 3), expected(n, columns, by_columns);
    // Well conditioned, but only with pivoting.
    for (int i = 0; i < n; ++i) {
        a(i, i) = T(0);
        a(i, (i + n / 3 + 1) % n) = T(5 * n);
    }
    b.each([&](int i, int j) { b(i, j) = naive_dot(n, a.row(i), expected.column(j)); });
    sdfg::solve<T>(n, columns, a, b, x);
    bool close = true, unchanged = true;
    x.each([&](int i, int j) { close &= std::abs(x(i, j) - expected(i, j)) <= 8 * tolerance<T>; });
    b.each([&](int i, int j) { unchanged &= b(i, j) == naive_dot(n, a.row(i), expected.column(j)); });
    expect(close && unchanged && x.gaps_are_intact(), "solve", n, columns, 0, layout);

    if (n == 0 || columns == 0) return;
    for (int i = 0; i < n; ++i) a(i, n / 2) = T(0);
    sdfg::solve<T>(n, columns, a, b, x);
    expect(!is_finite(x(0, 0)), "solve with a singular matrix", n, columns, 0, layout);
}

template <class T>
void check_factorisations() {
    for (int layout = 0; layout < layout_count; ++layout) {
        for (int n : {0, 1, 2, 5, 12, 13, 24, 25, 61, 130}) {
            for (bool in_place : {false, true}) check_cholesky<T>(n, layout, in_place);
            for (int columns : {0, 1, 3, 41}) check_solve<T>(n, columns, layout);
        }
    }
    check_cholesky<T>(530, by_rows, false);
    check_solve<T>(301, 140, reversed);
    check_solve<T>(259, 2, by_rows);
}

// An infinity reaches its own row of the result and no other, and a factor of 0 does not hide it.
void check_infinity() {
    for (int n : {3, 9, 31, 190}) {
        for (double alpha : {1.0, 0.0}) {
            Operand<double> a(n, n, by_rows), b(n, n, by_rows), c(n, n, by_rows);
            a(n - 1, 1) = std::numeric_limits<double>::infinity();
            sdfg::gemm<double>(n, n, n, alpha, a, b, 0.0, c);
            bool marked = true;
            c.each([&](int i, int j) { marked &= is_finite(c(i, j)) == (i < n - 1); });
            expect(marked, "gemm with an infinity", n);
            sdfg::gemv<double>(n, n, alpha, a, b.row(0), 0.0, c.row(0));
            expect(is_finite(c(0, n - 2)) && !is_finite(c(0, n - 1)), "gemv with an infinity", n);
        }
    }
}

void check_concurrent_calls() {
    const auto work = [](int index) {
        check_product<double>(130 + index, 140, 150, index);
        check_product<double>(200 + index, 1, 210, index, true);
        check_solve<double>(70 + index, 2, index);
        check_solve<double>(70 + index, 20, index);
        check_cholesky<double>(90 + index, index, false);
    };
#ifdef SDFG_USE_BLAS
    openblas_set_num_threads(3);
#endif
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int index = 0; index < 6; ++index) work(index);
    std::vector<std::thread> threads;
    for (int index = 0; index < 4; ++index) threads.emplace_back(work, index);
    for (std::thread& thread : threads) thread.join();
#if defined(SDFG_USE_BLAS) && defined(_OPENMP)
    {
        const sdfg::BlasThreads guard;
        expect(openblas_get_parallel() != 1 || openblas_get_num_threads() == 1, "BlasThreads stops OpenBLAS's threads");
    }
    expect(openblas_get_num_threads() == 3, "BlasThreads restores the caller's setting");
#endif
}

}  // namespace

int main() {
    check_products<float>();
    check_products<double>();
    check_products<std::complex<float>>();
    check_products<std::complex<double>>();
    check_products<int64_t>();
    check_products<uint8_t>();
    check_transposes<std::complex<double>>();
    check_transposes<uint8_t>();
    check_factorisations<float>();
    check_factorisations<double>();
    check_factorisations<std::complex<float>>();
    check_factorisations<std::complex<double>>();
    check_infinity();
    check_concurrent_calls();
    return failures == 0 ? 0 : 1;
}
