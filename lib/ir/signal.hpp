#pragma once
#include <array>
#include <cstdint>

#include "support/array.hpp"
#include "support/fields.hpp"

namespace nefsim::ir {

using SignalId = std::uint32_t;
inline constexpr SignalId no_signal = UINT32_MAX;

enum class Type : std::uint8_t {
    reals,
    spikes,       // reals that are whole multiples of the unit, and mostly 0
    fixed_point,  // 64-bit multiples of the unit, which can be added up in any order. Their one reader sets them to 0
    scratch,      // working memory of its writer, as large as that many reals
};

constexpr auto names_of(Type /*any*/) {
    return std::to_array<std::string_view>({"reals", "spikes", "fixed_point", "scratch"});
}

/// A vector with one writer, and one value for each step.
struct Signal {
    std::uint32_t size = 0;
    ArrayPtr initial;  // what a delayed read gives in step 1; null means zeros
    Type type = Type::reals;
    double unit = 0;
    std::uint32_t parts = 1;  // if its writer works in tiles: that many partial sums, one after another
    NEFSIM_FIELDS(size, initial, type, unit, parts)
};

/// A field that names a signal which its operator writes. One that is `no_signal` is not computed.
struct Output {
    SignalId signal;

    Output(SignalId id = no_signal) : signal(id) {}
    operator SignalId() const { return signal; }
};

}  // namespace nefsim::ir
