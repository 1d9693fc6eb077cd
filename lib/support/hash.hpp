#pragma once
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/array.hpp"

namespace nefsim {

/// A 128-bit digest of content, for cache keys and for finding equal things.
struct Digest {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    /// Each call folds one more item in. Items keep their bounds: "ab", "c" differs from "a", "bc".
    Digest& add_bytes(const void* data, std::size_t size);
    Digest& add(std::string_view text) { return add_bytes(text.data(), text.size()); }
    Digest& add(const Digest& other) { return add(other.low).add(other.high); }
    Digest& add(const Array& array) { return add_all(array.shape).add_all(array.values); }
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>>>
    Digest& add(Number number) {
        return add_bytes(&number, sizeof number);
    }
    template <class Numbers>
    Digest& add_all(const Numbers& numbers) {
        return add_bytes(numbers.data(), std::span(numbers).size_bytes());
    }

    std::string hex() const;
    auto operator<=>(const Digest&) const = default;
};

}  // namespace nefsim
