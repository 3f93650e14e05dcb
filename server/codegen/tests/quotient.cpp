// Holds the division by reciprocals against the real one.
#include "sdfg/quotient.h"

#include <cmath>
#include <limits>

template <class T>
bool agrees() {
    const T infinity = std::numeric_limits<T>::infinity();
    for (int whole = 1; whole < 300; ++whole) {
        const T divisor = T(whole);
        if (sdfg::quotient(-infinity, divisor) != -infinity) return false;
        if (!std::signbit(sdfg::quotient(T(-0.0), divisor))) return false;
        for (int count = -2000; count < 2000; ++count) {
            const T x = T(count) * T(0.731), rounded = x / divisor;
            if (sdfg::quotient(T(count) * divisor, divisor) != T(count)) return false;
            if (std::nextafter(sdfg::quotient(x, divisor), rounded) != rounded) return false;
        }
    }
    return true;
}

int main() { return !(agrees<float>() && agrees<double>()); }
