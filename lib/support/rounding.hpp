#pragma once
#include <cstdint>
#include <type_traits>

namespace nefsim {

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
    return divide_up(value, multiple) * multiple;
}

}  // namespace nefsim
