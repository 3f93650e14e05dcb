// Solves triangular systems, for the Cholesky and LU factorisations.
#pragma once

#include "gemm.h"

namespace sdfg::linalg {

enum class Triangle { lower, lower_with_unit_diagonal, upper };

// Divides many numbers by one. True division keeps exact quotients exact, but is too slow for complex numbers.
template <class T>
class Divisor {
    T value;

public:
    explicit Divisor(T divisor) : value(is_complex<T> ? T(1) / divisor : divisor) {}
    T divide(T dividend) const { return is_complex<T> ? multiply(dividend, value) : dividend / value; }
};

// Where to cut a problem in two so that the first part is whole tiles. `size` must be more than 12.
constexpr int64_t first_half(int64_t size) { return round_up(size / 2 - 5, 12); }

// Replaces x, n x columns with contiguous rows, by the solution of t * solution = x. Reads only the triangle of t.
template <class T>
void substitute(Triangle triangle, int64_t n, int64_t columns, Matrix<const T> t, Matrix<T> x) {
    const bool upper = triangle == Triangle::upper;
    if (n > 12) {
        // Solves one half, and takes its share out of the other, which leaves most of the work to gemm.
        const int64_t early = first_half(n), late = n - early;
        const int64_t early_row = upper ? late : 0, late_row = upper ? 0 : early;
        substitute(triangle, early, columns, t.from(early_row, early_row), x.from(early_row, 0));
        gemm_large<T>(late, columns, early, T(-1), t.from(late_row, early_row), x.from(early_row, 0), T(1),
                      x.from(late_row, 0));
        return substitute(triangle, late, columns, t.from(late_row, late_row), x.from(late_row, 0));
    }
    for (int64_t solved = 0; solved < n; ++solved) {
        const int64_t i = upper ? n - 1 - solved : solved, first = upper ? i + 1 : 0;
        if (solved > 0) {
            combine_rows<T>(1, columns, solved, T(-1), t.from(i, first), x.from(first, 0), T(1), x.from(i, 0));
        }
        if (triangle == Triangle::lower_with_unit_diagonal) continue;
        const Divisor<T> diagonal(t(i, i));
        T* const row = x.row(i).data;
        for (int64_t j = 0; j < columns; ++j) row[j] = diagonal.divide(row[j]);
    }
}

// Shares the right-hand sides of an n x n system among the threads.
template <class T, class Task>
void split_columns(int64_t n, int64_t columns, const Task& task) {
    const int64_t threads = threads_for(multiplications<T>(n, columns, n / 2), arithmetic_grain);
    split_range(columns, 4 * Lanes<T>::count, threads, task);
}

// `substitute` on all threads.
template <class T>
void solve_triangular(Triangle triangle, int64_t n, int64_t columns, Matrix<const T> t, Matrix<T> x) {
    split_columns<T>(n, columns,
                     [&](int64_t first, int64_t count) { substitute(triangle, n, count, t, x.from(0, first)); });
}

}  // namespace sdfg::linalg
