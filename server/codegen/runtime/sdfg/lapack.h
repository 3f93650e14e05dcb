// LAPACK's factorisations in place, with its pivots, which count from 1. Each returns LAPACK's status: 0, or the
// position of the first bad pivot.
#pragma once

#include "cholesky.h"
#include "solve.h"

namespace sdfg {
namespace linalg {

// Any shape, and it goes on past a zero pivot.
template <class T>
int factor_by_columns(int64_t m, int64_t n, Matrix<T> a, Vector<int32_t> pivots) {
    int status = 0;
    for (int64_t j = 0; j < smaller(m, n); ++j) {
        int64_t pivot = j;
        for (int64_t i = j + 1; i < m; ++i) {
            if (pivot_size(a(i, j)) > pivot_size(a(pivot, j))) pivot = i;
        }
        pivots[j] = int32_t(pivot + 1);
        if (a(pivot, j) == T(0)) {
            if (status == 0) status = int(j + 1);
            continue;
        }
        Factorisation<T>::exchange(n, a.row(j), a.row(pivot));
        for (int64_t i = j + 1; i < m; ++i) {
            const T factor = a(i, j) /= a(j, j);
            for (int64_t k = j + 1; k < n; ++k) a(i, k) -= multiply(factor, a(j, k));
        }
    }
    return status;
}

// Returns false, with nothing changed, if a pivot is zero or no number.
template <class T>
bool factor_by_blocks(int64_t n, Matrix<T> a, Vector<int32_t> pivots) {
    const BlasThreads guard;
    Scratch<T> scratch(n * padded_stride<T>(n));
    Scratch<int64_t> rows(3 * n);
    const Matrix<T> lu{scratch.data(), padded_stride<T>(n), 1};
    int64_t *const wanted = rows.data(), *const row_at = wanted + n, *const place_of = row_at + n;
    copy_matrix<T>(n, n, a, lu);
    for (int64_t i = 0; i < n; ++i) wanted[i] = row_at[i] = place_of[i] = i;
    Factorisation<T>{n, lu, wanted}.factor(0, n);
    for (int64_t i = 0; i < n; ++i) {
        if (!(pivot_size(lu(i, i)) > 0)) return false;
    }
    copy_matrix<T>(n, n, lu, a);
    // The exchanges that give this order of rows.
    for (int64_t i = 0; i < n; ++i) {
        const int64_t from = place_of[wanted[i]];
        pivots[i] = int32_t(from + 1);
        row_at[from] = row_at[i];
        place_of[row_at[i]] = from;
    }
    return true;
}

}  // namespace linalg

template <class T>
int getrf(int64_t m, int64_t n, Matrix<T> a, Vector<int32_t> pivots) {
    if (m == n && n > 32 && linalg::factor_by_blocks(n, a, pivots)) return 0;
    return linalg::factor_by_columns(m, n, a, pivots);
}

// Replaces b, which is n x columns, by the solution. A pivot outside the matrix gives a negative status.
template <class T>
int getrs(int64_t n, int64_t columns, Matrix<const T> lu, Matrix<T> b, Vector<const int32_t> pivots) {
    using namespace linalg;
    if (n <= 0 || columns <= 0) return 0;
    const BlasThreads guard;
    Scratch<T> scratch(n * (n + columns));
    const Matrix<T> factors{scratch.data(), n, 1}, x{scratch.data() + n * n, columns, 1};
    copy_matrix<T>(n, n, lu, factors);
    copy_matrix<T>(n, columns, b, x);
    for (int64_t i = 0; i < n; ++i) {
        if (pivots[i] < 1 || pivots[i] > n) return -1;
        Factorisation<T>::exchange(columns, x.row(i), x.row(pivots[i] - 1));
    }
    solve_triangular<T>(Triangle::lower_with_unit_diagonal, n, columns, factors, x);
    solve_triangular<T>(Triangle::upper, n, columns, factors, x);
    copy_matrix<T>(n, columns, x, b);
    return 0;
}

// Replaces the factors by the inverse, unless they are singular.
template <class T>
int getri(int64_t n, Matrix<T> lu, Vector<const int32_t> pivots) {
    if (n <= 0) return 0;
    linalg::Scratch<T> scratch(n * n);
    const Matrix<T> inverse{scratch.data(), n, 1};
    for (int64_t i = 0; i < n; ++i) {
        if (lu(i, i) == T(0)) return int(i + 1);
        for (int64_t j = 0; j < n; ++j) inverse(i, j) = T(i == j);
    }
    const int status = getrs<T>(n, n, lu, inverse, pivots);
    if (status == 0) linalg::copy_matrix<T>(n, n, inverse, lu);
    return status;
}

// Reads and writes only the lower triangle, and of that only the columns before a bad pivot.
template <class T>
int potrf(int64_t n, Matrix<T> a) {
    if (n <= 0) return 0;
    linalg::Scratch<T> scratch(n * n);
    const Matrix<T> factor{scratch.data(), n, 1};
    cholesky<T>(n, a, factor);
    int64_t good = 0;
    while (good < n && factor(good, good) == factor(good, good)) ++good;
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = 0; j < linalg::smaller(i + 1, good); ++j) a(i, j) = factor(i, j);
    }
    return good == n ? 0 : int(good + 1);
}

}  // namespace sdfg
