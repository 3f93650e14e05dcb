// Python's `print`.
#pragma once

#include <iostream>
#include <sstream>

namespace sdfg {

// In one piece, so that the lines of threads do not mix.
template <class... Values>
void print(const Values&... values) {
    std::ostringstream line;
    [[maybe_unused]] const char* separator = "";
    // The unary plus makes numbers of 8-bit integers, which would print as characters.
    ((line << separator << +values, separator = " "), ...);
    std::cout << line.str() + "\n" << std::flush;
}

}  // namespace sdfg
