// The operands of the linear algebra routines. Strides count elements and may have any sign.
#pragma once

#include <cstdint>
#include <type_traits>

namespace sdfg {

template <class Same, class T>
using IfConst = std::enable_if_t<std::is_same_v<Same, const T>>;

template <class T>
struct Vector {
    T* data;
    int64_t stride;

    T& operator[](int64_t index) const { return data[index * stride]; }
    Vector from(int64_t index) const { return {data + index * stride, stride}; }
    template <class Same, class = IfConst<Same, T>>
    operator Vector<Same>() const { return {data, stride}; }
};

template <class T>
struct Matrix {
    T* data;
    int64_t row_stride, column_stride;

    T& operator()(int64_t row, int64_t column) const { return data[row * row_stride + column * column_stride]; }
    Vector<T> row(int64_t index) const { return {data + index * row_stride, column_stride}; }
    Vector<T> column(int64_t index) const { return {data + index * column_stride, row_stride}; }
    // The block whose first element is (row, column).
    Matrix from(int64_t row, int64_t column) const {
        return {data + row * row_stride + column * column_stride, row_stride, column_stride};
    }
    Matrix transposed() const { return {data, column_stride, row_stride}; }
    template <class Same, class = IfConst<Same, T>>
    operator Matrix<Same>() const { return {data, row_stride, column_stride}; }
};

namespace linalg {

constexpr int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t divide_up(int64_t size, int64_t step) { return (size + step - 1) / step; }
constexpr int64_t round_up(int64_t size, int64_t step) { return divide_up(size, step) * step; }

}  // namespace linalg
}  // namespace sdfg
