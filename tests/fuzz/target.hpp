// What the fuzz targets share. A reader may return or throw Error; anything else is a finding.
#pragma once
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "support/array.hpp"
#include "support/error.hpp"

namespace nefsim::tests {

inline void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

inline void require_whole(const Array& array) {
    require(element_count(array.shape) == array.size(), "an array holds as many values as its shape says");
}

inline Location input_file() { return {std::make_shared<const std::string>("input")}; }

template <class Read>
void attempt(Read read) {
    try {
        read();
    } catch (const Error& error) {
        require(!error.problems().empty(), "an error says what is wrong");
        require(std::string_view(error.what()).find_first_of("\x1b\r\a\b") == std::string_view::npos,
                "a message cannot drive a terminal");
    }
}

/// The body of a target. With so little memory, large arrays are refused and every input is quick.
template <class Read>
int fuzz(const std::uint8_t* data, std::size_t size, const char* memory, Read read) {
    [[maybe_unused]] static const int once = setenv("NEFSIM_MEMORY_LIMIT", memory, 1);
    attempt([&] { read(std::string(reinterpret_cast<const char*>(data), size)); });
    return 0;
}

}  // namespace nefsim::tests
