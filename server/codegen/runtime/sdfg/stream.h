// Streams: queues that grow as needed. One thread uses a stream at a time.
#pragma once

#include "failure.h"

namespace sdfg {

// All zeros are an empty stream, and it can be moved as bytes, so that a `Buffer` can hold it.
template <class T>
struct Stream {
    using Element = T;

    T* ring;
    int64_t capacity, first, size;

    void push(const T& element) {
        if (size == capacity) grow();
        ring[(first + size++) & (capacity - 1)] = element;
    }

    T pop(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        if (size == 0) fail("this reads a stream that is empty, and nothing runs beside it to fill it", file, line);
        const T element = ring[first];
        first = (first + 1) & (capacity - 1);
        --size;
        return element;
    }

    // For C++ tasklets.
    void push(const T* elements, int64_t count) {
        for (int64_t at = 0; at < count; ++at) push(elements[at]);
    }
    void pop(T& element) { element = pop(); }
    bool pop_try(T& element) {
        if (size == 0) return false;
        element = pop();
        return true;
    }

    void release() { std::free(ring); }

private:
    void grow() {
        const int64_t larger = capacity ? 2 * capacity : 64;
        T* const fresh = static_cast<T*>(std::malloc(size_t(larger) * sizeof(T)));
        if (!fresh) fail("out of memory for a stream");
        for (int64_t at = 0; at < size; ++at) fresh[at] = ring[(first + at) & (capacity - 1)];
        release();
        *this = {fresh, larger, 0, size};
    }
};

template <class T>
void push(Stream<T>* stream, const typename Stream<T>::Element& element) { stream->push(element); }

template <class T>
T pop(Stream<T>* stream, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return stream->pop(file, line);
}

template <class T>
bool has_elements(const Stream<T>* stream) { return stream->size > 0; }

template <class T>
void clear(Stream<T>* stream) { stream->size = 0; }

}  // namespace sdfg
