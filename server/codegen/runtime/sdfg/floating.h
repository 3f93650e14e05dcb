// Floating-point functions.
#pragma once

#include <cmath>

#include "anywhere.h"

namespace sdfg {

// Python's `%`: the remainder has the sign of the divisor.
template <class T>
SDFG_ANYWHERE T floor_fmod(T a, T b) {
    const T rest = std::fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

}  // namespace sdfg
