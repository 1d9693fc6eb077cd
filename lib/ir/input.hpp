#pragma once
#include <compare>
#include <cstdint>
#include <vector>

#include "ir/signal.hpp"

namespace nefsim::ir {

/// input[to + i] += weight * signal[from + i] for every i < count.
struct Term {
    SignalId signal = no_signal;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t count = 0;
    double weight = 1;
    bool delayed = false;  // reads the signal of the step before
    NEFSIM_FIELDS(signal, from, to, count, weight, delayed)

    auto operator<=>(const Term&) const = default;
};

/// A vector that an operator reads: the sum of its terms, and 0 where there is none.
struct Input {
    std::uint32_t size = 0;
    std::vector<Term> terms;
    NEFSIM_FIELDS(size, terms)

    /// All of one signal, unchanged.
    static Input whole(SignalId signal, std::uint32_t size, bool delayed = false) {
        return {size, {{signal, 0, 0, size, 1, delayed}}};
    }
    /// Whether this is one range of one signal times one number.
    bool is_contiguous() const { return terms.size() == 1 && terms[0].count == size; }
    /// Whether it is one range of one signal as it stands.
    bool is_plain() const { return is_contiguous() && terms[0].weight == 1; }

    auto operator<=>(const Input&) const = default;
};

}  // namespace nefsim::ir
