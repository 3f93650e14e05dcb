// An emulated FPGA: its kernels, and the streams that outlast them.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "fifo.h"

namespace sdfg::emulation {

class Board {
public:
    // The bytes of each argument. Those of a buffer are its address.
    using Arguments = std::vector<std::vector<char>>;
    using Kernel = std::function<void(const Arguments&)>;

    // That of the calling kernel.
    static Board& current() { return *own(); }

    // The host passes the first parameters, and `streams` are the rest.
    template <class... Parameters, class... Streams>
    void add_kernel(const char* name, void (*function)(Parameters...), Streams&... streams) {
        kernels[name] = [this, function, &streams...](const Arguments& arguments) {
            own() = this;
            call(function, arguments, std::make_index_sequence<sizeof...(Parameters) - sizeof...(Streams)>(), streams...);
        };
    }

    // It starts with the board, and again whenever it has ended.
    void add_autorun(const char* name, std::function<void()> body) {
        tasks.start(name, [this, body] {
            for (own() = this;; tasks.yield()) body();
        });
    }

    template <class T>
    Fifo<T>& add_stream(int64_t depth, std::string name) {
        const auto fifo = std::make_shared<Fifo<T>>();
        bound(*fifo, depth, std::move(name));
        streams.push_back(fifo);
        return *fifo;
    }

    template <class T>
    void add_channel(T& variable, int64_t depth, std::string name) { channels[&variable] = &add_stream<T>(depth, std::move(name)); }

    template <class T, size_t count>
    void add_channel(T (&variables)[count], int64_t depth, const std::string& name) {
        for (size_t at = 0; at < count; ++at) add_channel(variables[at], depth, name + "[" + std::to_string(at) + "]");
    }

    template <class T>
    Fifo<T>& fifo_of(T& variable) {
        const auto found = channels.find(&variable);
        if (found == channels.end()) fail("an index is outside its array of channels");
        return *static_cast<Fifo<T>*>(found->second);
    }

    std::map<std::string, Kernel> kernels;

private:
    std::vector<std::shared_ptr<void>> streams;
    std::unordered_map<const void*, Queue*> channels;

public:
    // Its threads end before their streams do.
    Tasks tasks{false};

private:
    static Board*& own() {
        static thread_local Board* board = nullptr;
        return board;
    }

    template <class T>
    static T as(const Arguments& arguments, size_t at) {
        T value;
        if (at >= arguments.size() || arguments[at].size() != sizeof value) fail("a kernel's arguments do not fit its parameters");
        std::memcpy(static_cast<void*>(&value), arguments[at].data(), sizeof value);
        return value;
    }

    template <class... Parameters, size_t... at, class... Streams>
    static void call(void (*function)(Parameters...), [[maybe_unused]] const Arguments& arguments, std::index_sequence<at...>, Streams&... streams) {
        function(as<std::tuple_element_t<at, std::tuple<Parameters...>>>(arguments, at)..., streams...);
    }
};

}  // namespace sdfg::emulation

// The kernels' languages cannot mark what is unused on purpose.
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
