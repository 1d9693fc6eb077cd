// The numbers of a run, as they lie in buffers and files.
#pragma once
#include <cstddef>
#include <cstring>

namespace nefsim {

enum class Precision { float32, float64 };

constexpr const char* to_text(Precision precision) { return precision == Precision::float32 ? "float32" : "float64"; }

constexpr std::size_t real_bytes(Precision precision) {
    return precision == Precision::float32 ? sizeof(float) : sizeof(double);
}

/// Real number `index` of `reals`, which need not be aligned.
inline double read_real(const std::byte* reals, std::size_t index, Precision precision) {
    const auto read = [&](auto value) {
        std::memcpy(&value, reals + index * sizeof value, sizeof value);
        return static_cast<double>(value);
    };
    return precision == Precision::float32 ? read(0.0F) : read(0.0);
}

inline void write_real(std::byte* reals, std::size_t index, Precision precision, double value) {
    const auto write = [&](auto rounded) { std::memcpy(reals + index * sizeof rounded, &rounded, sizeof rounded); };
    if (precision == Precision::float32) {
        write(static_cast<float>(value));
    } else {
        write(value);
    }
}

}  // namespace nefsim
