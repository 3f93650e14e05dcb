// Clocks Verilator's model of a circuit, and joins its streams to FIFOs.
#pragma once

#include <verilated.h>

#include <cstring>
#include <vector>

#include "fifo.h"

namespace sdfg {

class Wires {
public:
    template <class T, class Data>
    void input(Fifo<T>& fifo, Data& data, CData& is_valid, const CData& is_ready) {
        static_assert(sizeof(Data) >= sizeof(T));
        const auto drive = [&] {
            is_valid = !fifo.empty();
            if (is_valid) std::memcpy(static_cast<void*>(&data), &fifo.front(), sizeof(T));
        };
        ports.push_back({&fifo, false, drive, [&] { return is_valid && is_ready && (fifo.pop(), true); }});
    }

    template <class T, class Data>
    void output(Fifo<T>& fifo, const Data& data, const CData& is_valid, CData& is_ready) {
        static_assert(sizeof(Data) >= sizeof(T));
        const auto move = [&] {
            if (!is_valid || !is_ready) return false;
            T word;
            std::memcpy(static_cast<void*>(&word), &data, sizeof(T));
            fifo.push(word);
            return true;
        };
        ports.push_back({&fifo, true, [&] { is_ready = !fifo.full(); }, move});
    }

    // It never returns: a circuit runs until its thread is stopped.
    template <class Model>
    void run(Model& model, const char* file, int line) {
        for (int64_t cycle = 0, idle = 0;; ++cycle) {
            model.ap_rst_n = cycle >= reset_cycles, model.ap_clk = 0;
            for (const Port& port : ports) port.drive();
            model.eval();
            bool has_moved = false;
            for (const Port& port : ports) has_moved |= model.ap_rst_n && port.move();
            model.ap_clk = 1;
            model.eval();
            idle = has_moved ? 0 : idle + 1;
            if (idle % cycles_between_turns == cycles_between_turns - 1) Tasks::current().yield();
            if (idle == most_idle_cycles) sleep(file, line), idle = 0;
        }
    }

private:
    struct Port {
        Queue* queue;
        bool is_output;
        std::function<void()> drive;
        std::function<bool()> move;
    };

    static constexpr int64_t reset_cycles = 4, cycles_between_turns = 32, most_idle_cycles = 1 << 24;

    std::vector<Port> ports;

    // A circuit that has been quiet for so long is taken to wait for one of its streams.
    void sleep(const char* file, int line) {
        const auto is_stuck = [](const Port& port) { return port.is_output && port.queue->size >= port.queue->depth; };
        const auto levels = [&] {
            std::vector<int64_t> all;
            for (const Port& port : ports) all.insert(all.end(), {port.queue->size, port.queue->depth});
            return all;
        };
        auto port = std::find_if(ports.begin(), ports.end(), is_stuck);
        if (port == ports.end()) port = std::find_if(ports.begin(), ports.end(), [](const Port& it) { return !it.is_output && it.queue->size == 0; });
        Tasks::current().wait({[&, before = levels()] { return levels() != before; }, port->queue, port->is_output, file, line});
    }
};

template <class Model, class Connect>
void simulate(Connect connect, SDFG_AT_CALLER) {
    VerilatedContext context;
    context.threads(1);
    Model model(&context);
    Wires wires;
    connect(model, wires);
    wires.run(model, file, line);
}

}  // namespace sdfg
