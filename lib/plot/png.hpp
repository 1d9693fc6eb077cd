#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace nefsim::plot {

using Colour = std::array<std::uint8_t, 3>;  // red, green, blue

/// A "data:" address that holds a PNG picture. `pixels` are places in `palette`, in rows from the top.
std::string png_address(std::span<const std::uint8_t> pixels, std::size_t width, std::span<const Colour> palette);

}  // namespace nefsim::plot
