// What the C++ bindings take and throw.
#ifndef SDFG_VIEW_H
#define SDFG_VIEW_H

#include <iterator>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "launch.h"

namespace sdfg {

class Error : public std::runtime_error {
public:
    Error(sdfg_status status, const char* message) : std::runtime_error(message), status(status) {}

    sdfg_status status;
};

// Any integer, so that a list of sizes does not narrow.
struct Count {
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Count(Integer value) : value(int64_t(value)) {}

    int64_t value;
};

// An array that the caller owns.
template <class T, int rank>
class View {
public:
    // Row-major, as in `{a.data(), {rows, columns}}`.
    View(T* data, const Count (&sizes)[rank]) : data(data) {
        int64_t bytes = sizeof(T);
        for (int axis = rank - 1; axis >= 0; --axis) strides[axis] = bytes, bytes *= shape[axis] = sizes[axis].value;
    }

    // The steps count elements.
    View(T* data, const Count (&sizes)[rank], const Count (&steps)[rank]) : View(data, sizes) {
        for (int axis = 0; axis < rank; ++axis) strides[axis] = steps[axis].value * int64_t(sizeof(T));
    }

    // A vector, an array or a span.
    template <class Range, std::enable_if_t<rank == 1 && std::is_convertible_v<decltype(std::data(std::declval<Range&>())), T*>, int> = 0>
    View(Range&& range) : View(std::data(range), {std::size(range)}) {}

    template <class Mutable, std::enable_if_t<std::is_same_v<const Mutable, T>, int> = 0>
    View(const View<Mutable, rank>& other) : data(other.data) {
        for (int axis = 0; axis < rank; ++axis) shape[axis] = other.shape[axis], strides[axis] = other.strides[axis];
    }

    sdfg_argument argument(int32_t dtype) const {
        return {const_cast<std::remove_const_t<T>*>(data), shape, strides, dtype, rank, std::is_const_v<T> ? SDFG_CONSTANT : 0};
    }

private:
    template <class, int>
    friend class View;

    T* data;
    int64_t shape[rank], strides[rank];
};

// Owns a handle of one library.
template <auto open, auto launch, auto close>
class Kernel {
public:
    Kernel() {
        if (open(&handle) != SDFG_OK) throw std::bad_alloc();
    }
    Kernel(Kernel&& other) noexcept : handle(std::exchange(other.handle, {})) {}
    Kernel& operator=(Kernel&& other) noexcept { return std::swap(handle, other.handle), *this; }
    ~Kernel() { close(&handle); }

    // A `cudaStream_t` or a `hipStream_t` for the calls that follow.
    void set_stream(void* stream) { handle.stream = stream; }

    // With arguments whose number and types are known only now.
    void call(const sdfg_argument* arguments, size_t count) {
        sdfg_error error;
        if (const sdfg_status status = launch(&handle, arguments, count, &error)) throw Error(status, error.message);
    }

private:
    sdfg_handle handle;
};

}  // namespace sdfg

#endif
