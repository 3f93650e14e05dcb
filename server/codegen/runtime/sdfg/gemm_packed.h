// One thread's share of a large matrix product.
//
// A block of b is packed into narrow panels that stay in the second-level cache. A few rows of a, which stay in the
// first, meet each panel in turn, and the resulting tile of c is summed in registers.
//
// A complex product is a real one of twice the width and depth: a and c are read as pairs of reals, and each row of b
// is packed twice, the second time multiplied by i.
#pragma once

#include "lanes.h"
#include "scratch.h"
#include "transpose.h"

namespace sdfg::linalg {

// The sums of a tile take three quarters of the registers.
constexpr int tile_rows = 6, tile_registers = register_count / 8;
constexpr int panel_row_bytes = tile_registers * register_bytes;
constexpr int64_t packed_block_bytes = 256 * 1024;

template <class T>
constexpr int panel_columns = panel_row_bytes / sizeof(T);

// c = tile + beta * c, at the edge of a matrix.
template <class R>
__attribute__((noinline)) void add_partial_tile(int64_t m, int64_t n, const R* tile, int64_t tile_stride, R beta, R* c,
                                                int64_t c_stride) {
    using L = Lanes<R>;
    for (int64_t i = 0; i < m; ++i, tile += tile_stride, c += c_stride) {
        int64_t j = 0;
        for (; j + L::count <= n; j += L::count) {
            L::store(c + j, beta == R(0) ? L::load(tile + j) : L::load(tile + j) + beta * L::load(c + j));
        }
        for (int rest = 0; rest < n % L::count; ++rest, ++j) update(R(1), tile[j], beta, c[j]);
    }
}

// c = a * panel + beta * c, for m <= rows and as many columns n as fit the registers.
template <int rows, int registers, class R>
__attribute__((noinline)) void multiply_tile(int64_t m, int64_t n, int64_t k, const R* a, int64_t a_stride,
                                             const R* panel, R beta, R* c, int64_t c_stride) {
    using L = Lanes<R>;
    typename L::Register sums[rows][registers];
    const R* a_rows[rows];
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
        // A short tile repeats its last row.
        const int64_t row = smaller(i, m - 1);
        a_rows[i] = a + row * a_stride;
        __builtin_prefetch(c + row * c_stride + n - 1);
        for (int r = 0; r < registers; ++r) sums[i][r] = typename L::Register{};
    }
#pragma GCC unroll 2
    for (int64_t p = 0; p < k; ++p) {
#pragma GCC unroll 8
        for (int i = 0; i < rows; ++i) {
            for (int r = 0; r < registers; ++r) {
                sums[i][r] += a_rows[i][p] * L::load(panel + p * panel_columns<R> + r * L::count);
            }
        }
    }
    const bool whole = m == rows && n == registers * L::count;
    R partial[rows][registers * L::count];
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
        for (int r = 0; r < registers; ++r) {
            R* const out = (whole ? c + i * c_stride : partial[i]) + r * L::count;
            L::store(out, whole && beta != R(0) ? sums[i][r] + beta * L::load(out) : sums[i][r]);
        }
    }
    if (!whole) add_partial_tile(m, n, partial[0], registers * L::count, beta, c, c_stride);
}

// c = a * packed + beta * c.
template <class R>
__attribute__((noinline)) void multiply_block(int64_t m, int64_t n, int64_t k, const R* a, int64_t a_stride,
                                              const R* packed, R beta, R* c, int64_t c_stride) {
    constexpr int width = panel_columns<R>;
    for (int64_t i = 0; i < m; i += tile_rows) {
        const int64_t rows = smaller(tile_rows, m - i);
        int64_t fetched = 0;
        for (int64_t j = 0; j < n; j += width) {
            const int64_t columns = smaller(width, n - j);
            // The next rows of a come from far away, so each tile asks for a part of them.
            for (int64_t line = 0; line < 2 && fetched < k && i + 2 * tile_rows <= m; ++line) {
                for (int row = 0; row < tile_rows; ++row) {
                    __builtin_prefetch(a + (i + tile_rows + row) * a_stride + fetched, 0, 2);
                }
                fetched += cache_line_bytes / sizeof(R);
            }
            const auto tile = columns <= width / 2    ? multiply_tile<tile_rows, tile_registers / 2, R>
                              : rows <= tile_rows - 2 ? multiply_tile<tile_rows - 2, tile_registers, R>
                                                      : multiply_tile<tile_rows, tile_registers, R>;
            tile(rows, columns, k, a + i * a_stride, a_stride, packed + j * k, beta, c + i * c_stride + j, c_stride);
        }
    }
}

// Packs alpha * b, which is k x n, and fills the last panel up with zeros.
template <class T>
__attribute__((noinline)) void pack_panels(int64_t k, int64_t n, T alpha, Matrix<const T> b, T* packed) {
    using L = Lanes<T>;
    constexpr int width = panel_columns<T>, step = width * reals_in<T>;
    const typename L::Register zero{};
    // A few rows at a time read a wide, row-major b in order. Otherwise whole columns do.
    const int64_t group = b.column_stride == 1 && n >= width ? 8 : k;
    for (int64_t first = 0; first < k; first += group) {
        const int64_t end = smaller(first + group, k);
        for (int64_t j = 0; j < n; j += width) {
            T* const panel = packed + j * k * reals_in<T>;
            Matrix<const T> from = b.from(0, j);
            if (b.column_stride != 1 || j + width > n) {
                for (int64_t p = first; p < end; ++p) {
                    for (int r = 0; r < tile_registers; ++r) L::store(panel + p * step + r * L::count, zero);
                }
                for (int64_t column = 0; column < smaller(width, n - j); ++column) {
                    for (int64_t p = first; p < end; ++p) panel[p * step + column] = from(p, column);
                }
                from = {panel, step, 1};
            }
            for (int64_t p = first; p < end; ++p) {
                for (int r = 0; r < tile_registers; ++r) {
                    const auto value = L::scale(alpha, L::load(from.row(p).data + r * L::count));
                    L::store(panel + p * step + r * L::count, value);
                    if constexpr (is_complex<T>) L::store(panel + p * step + width + r * L::count, L::times_i(value));
                }
            }
        }
    }
}

// A block length up to `most` that cuts `size` evenly, so that no sliver is left. Both are multiples of `step`.
constexpr int64_t even_block(int64_t size, int64_t most, int64_t step) {
    return round_up(divide_up(size, divide_up(size, most)), step);
}

// The rows of c must be contiguous.
template <class T>
void gemm_packed(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
    using R = Real<T>;
    constexpr int reals = reals_in<T>;
    R real_beta;
    if constexpr (is_complex<T>) {
        real_beta = beta.imag() == 0 ? beta.real() : 1;
        // The real kernel cannot apply a complex factor.
        for (int64_t i = 0; i < m && beta.imag() != 0; ++i) {
            for (int64_t j = 0; j < n; ++j) c(i, j) = multiply(beta, c(i, j));
        }
    } else {
        real_beta = beta;
    }

    const bool copies_a = a.column_stride != 1;
    const int64_t height = copies_a ? even_block(m, 128 * tile_rows, tile_rows) : m;
    const int64_t depth = even_block(k, 256 / reals, 1);
    const int64_t panels = packed_block_bytes / (depth * reals * panel_row_bytes);
    const int64_t width = even_block(n, panels * panel_columns<T>, panel_columns<T>);
    Scratch<T> scratch(depth * reals * width + (copies_a ? height * padded_stride<T>(depth) : 0));
    T* const packed = scratch.data();
    const Matrix<T> a_copy{packed + depth * reals * width, padded_stride<T>(depth), 1};

    for (int64_t i = 0; i < m; i += height) {
        for (int64_t p = 0; p < k; p += depth) {
            const int64_t rows = smaller(height, m - i), terms = smaller(depth, k - p);
            Matrix<const T> a_block = a.from(i, p);
            if (copies_a) {
                copy_across(rows, terms, a_block, a_copy);
                a_block = a_copy;
            }
            for (int64_t j = 0; j < n; j += width) {
                const int64_t columns = smaller(width, n - j);
                pack_panels(terms, columns, alpha, b.from(p, j), packed);
                multiply_block(rows, columns * reals, terms * reals, reinterpret_cast<const R*>(a_block.data),
                               a_block.row_stride * reals, reinterpret_cast<const R*>(packed),
                               p == 0 ? real_beta : R(1), reinterpret_cast<R*>(&c(i, j)), c.row_stride * reals);
            }
        }
    }
}

}  // namespace sdfg::linalg
