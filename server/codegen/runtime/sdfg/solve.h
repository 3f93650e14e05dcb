// Solves linear systems by LU factorisation with partial pivoting.
#pragma once

#include "triangular.h"

namespace sdfg {
namespace linalg {

// Ranks pivots well enough, and needs no square root.
template <class T>
inline Real<T> pivot_size(T value) {
    if constexpr (is_complex<T>) {
        return pivot_size(value.real()) + pivot_size(value.imag());
    } else {
        return T(__builtin_fabs(value));
    }
}

// An n x n matrix with contiguous rows, on its way to holding both of its factors.
template <class T>
struct Factorisation {
    int64_t n;
    Matrix<T> lu;
    int64_t* original_row;

    static constexpr int64_t panel_width = 16, lapack_panel_width = 64;

    // Factors `width` columns from the diagonal element `first` down.
    void factor(int64_t first, int64_t width) const {
        if constexpr (blas::supports<T>) {
            const bool is_panel = blas::factors_whole(n) || width <= lapack_panel_width;
            if (blas::should_factor(n) && is_panel) return factor_panel_with_lapack(first, int(width));
        }
        if (width <= panel_width) return factor_panel(first, width);
        const int64_t left = first_half(width), right = width - left, middle = first + left;
        factor(first, left);
        solve_triangular<T>(Triangle::lower_with_unit_diagonal, left, right, lu.from(first, first),
                            lu.from(first, middle));
        gemm_large<T>(n - middle, right, left, T(-1), lu.from(middle, first), lu.from(first, middle), T(1),
                      lu.from(middle, middle));
        factor(middle, right);
    }

    // Works on a transposed copy, in which each column is contiguous.
    void factor_panel(int64_t first, int64_t width) const {
        const int64_t height = n - first;
        Scratch<T> scratch(width * padded_stride<T>(height));
        const Matrix<T> panel{scratch.data(), 1, padded_stride<T>(height)};
        copy_across<T>(width, height, lu.from(first, first).transposed(), panel.transposed());
        for (int64_t j = 0; j < width; ++j) {
            T* const column = panel.column(j).data;
            for (int64_t i = 1; i < j; ++i) column[i] -= dot_short<T>(i, panel.row(i), {column, 1});
            if (j > 0) {
                combine_rows<T>(1, height - j, j, T(-1), {column, 0, 1}, panel.from(j, 0).transposed(), T(1),
                                {column + j, 0, 1});
            }
            const int64_t pivot = j + largest(height - j, column + j);
            if (pivot != j) {
                exchange(width, panel.row(j), panel.row(pivot));
                exchange_rows(first + j, first + pivot, first, width);
            }
            const Divisor<T> diagonal(column[j]);
            for (int64_t i = j + 1; i < height; ++i) column[i] = diagonal.divide(column[i]);
        }
        copy_across<T>(height, width, panel, lu.from(first, first));
    }

    __attribute__((noinline)) void factor_panel_with_lapack(int64_t first, int width) const {
        const int height = int(n - first), stride = int(padded_stride<T>(height));
        Scratch<T> scratch(int64_t(width) * stride);
        Scratch<int> pivots(width);
        const Matrix<T> panel{scratch.data(), 1, stride};
        copy_matrix<T>(height, width, lu.from(first, first), panel);
        // It goes on past a zero pivot, by which the substitution then divides.
        int zero_pivot = 0;
        blas::getrf_for<T>(&height, &width, panel.data, &stride, pivots.data(), &zero_pivot);
        for (int j = 0; j < width; ++j) exchange_rows(first + j, first + pivots.data()[j] - 1, first, width);
        copy_matrix<T>(height, width, panel, lu.from(first, first));
    }

    // Leaves out the columns of the panel, which its copy will overwrite.
    __attribute__((noinline)) void exchange_rows(int64_t i, int64_t j, int64_t first, int64_t width) const {
        const int64_t end = first + width;
        exchange(first, {lu.row(i).data, 1}, {lu.row(j).data, 1});
        exchange(n - end, {lu.row(i).data + end, 1}, {lu.row(j).data + end, 1});
        std::swap(original_row[i], original_row[j]);
    }

    static int64_t largest(int64_t count, const T* values) {
        int64_t best = 0;
        Real<T> best_size = pivot_size(values[0]);
        for (int64_t i = 1; i < count; ++i) {
            if (__builtin_expect(pivot_size(values[i]) > best_size, false)) {
                best = i;
                best_size = pivot_size(values[i]);
            }
        }
        return best;
    }

    static void exchange(int64_t count, Vector<T> x, Vector<T> y) {
        for (int64_t i = 0; i < count; ++i) std::swap(x[i], y[i]);
    }
};

template <class T>
__attribute__((noinline)) void factor_and_solve(int64_t n, int64_t columns, Matrix<const T> a, Matrix<const T> b,
                                                Matrix<T> x) {
    const bool in_scratch = x.column_stride != 1;
    const int64_t stride = padded_stride<T>(n);
    Scratch<T> scratch(n * stride + (in_scratch ? n * columns : 0));
    Scratch<int64_t> order(n);
    const Matrix<T> lu{scratch.data(), stride, 1};
    const Matrix<T> solution = in_scratch ? Matrix<T>{scratch.data() + n * stride, columns, 1} : x;

    copy_matrix(n, n, a, lu);
    for (int64_t i = 0; i < n; ++i) order.data()[i] = i;
    Factorisation<T>{n, lu, order.data()}.factor(0, n);

    split_columns<T>(n, columns, [&](int64_t first, int64_t count) {
        const Matrix<T> part = solution.from(0, first);
        for (int64_t i = 0; i < n; ++i) {
            const Vector<const T> row = b.row(order.data()[i]).from(first);
            for (int64_t j = 0; j < count; ++j) part.row(i).data[j] = row[j];
        }
        substitute<T>(Triangle::lower_with_unit_diagonal, n, count, lu, part);
        substitute<T>(Triangle::upper, n, count, lu, part);
    });
    if (in_scratch) copy_matrix<T>(n, columns, solution, x);
}

// Returns false, with x as it was, if a is singular: some libraries would hide that where b is 0.
template <class T>
__attribute__((noinline)) bool solve_with_lapack(int n, int columns, Matrix<const T> a, Matrix<const T> b,
                                                 Matrix<T> x) {
    const int stride = int(padded_stride<T>(n));
    Scratch<T> scratch((int64_t(n) + columns) * stride);
    Scratch<int> pivots(n);
    const Matrix<T> lu{scratch.data(), 1, stride}, solution = lu.from(0, n);
    int status = 0;
    copy_matrix(n, n, a, lu);
    blas::getrf_for<T>(&n, &n, lu.data, &stride, pivots.data(), &status);
    if (status != 0) return false;
    copy_matrix(n, columns, b, solution);
    blas::getrs_for<T>("N", &n, &columns, lu.data, &stride, pivots.data(), solution.data, &stride, &status, 1);
    copy_matrix<T>(n, columns, solution, x);
    return true;
}

// With more right-hand sides, our substitution on LAPACK's factors is faster than LAPACK's own.
constexpr int64_t most_lapack_columns = 8;

}  // namespace linalg

// Finds the x for which a * x = b, where a is n x n and b is n x columns. A zero pivot gives NaNs or infinities.
template <class T>
inline void solve(int64_t n, int64_t columns, Matrix<const T> a, Matrix<const T> b, Matrix<T> x) {
    if (n <= 0 || columns <= 0) return;
    const bool large = linalg::blas::should_factor(n);
    const BlasThreads guard(large);
    if constexpr (linalg::blas::supports<T>) {
        const bool whole = large && linalg::blas::factors_whole(n) && columns <= linalg::most_lapack_columns;
        if (whole && linalg::solve_with_lapack(int(n), int(columns), a, b, x)) return;
    }
    linalg::factor_and_solve(n, columns, a, b, x);
}

}  // namespace sdfg
