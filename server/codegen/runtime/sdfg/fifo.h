// Queues of a bounded depth between processing elements.
#pragma once

#include <deque>

#include "tasks.h"

#define SDFG_AT_CALLER const char *file = __builtin_FILE(), int line = __builtin_LINE()

namespace sdfg {

template <class T>
class Fifo : public Queue {
public:
    Fifo() = default;
    Fifo(const Fifo&) = delete;
    Fifo& operator=(const Fifo&) = delete;

    // On a chip they would be the first words of the next launch.
    ~Fifo() {
        const std::string words = size == 1 ? "word" : std::to_string(size) + " words";
        if (size > 0) std::fprintf(stderr, "warning: nothing popped the last %s of `%s`\n", words.c_str(), name.c_str());
    }

    bool empty() const { return size == 0; }
    bool full() const { return size >= depth; }
    const T& front() const { return words.front(); }

    void push(const T& word, SDFG_AT_CALLER) {
        if (full()) Tasks::current().wait({[this] { return !full(); }, this, true, file, line});
        words.push_back(word);
        ++size;
    }

    T pop(SDFG_AT_CALLER) {
        if (empty()) Tasks::current().wait({[this] { return !empty(); }, this, false, file, line});
        const T word = words.front();
        words.pop_front();
        --size;
        return word;
    }

    // Vitis's names.
    void write(const T& word, SDFG_AT_CALLER) { push(word, file, line); }
    T read(SDFG_AT_CALLER) { return pop(file, line); }

private:
    std::deque<T> words;
};

template <class T>
void bound(Fifo<T>& fifo, int64_t depth, std::string name) { fifo.depth = depth, fifo.name = std::move(name); }

template <class T, size_t count>
void bound(Fifo<T> (&fifos)[count], int64_t depth, const std::string& name) {
    for (size_t at = 0; at < count; ++at) bound(fifos[at], depth, name + "[" + std::to_string(at) + "]");
}

}  // namespace sdfg
