#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// A convolution or its transpose over two axes. With one axis, the first has length 1.
struct Convolution {
    static constexpr const char* kind = "Convolution";
    using Pair = std::array<std::uint32_t, 2>;
    Weights kernel;  // kernel_size[0] x kernel_size[1] x (input_channels / groups) x output_channels
    Pair input_size{}, output_size{}, kernel_size{}, strides{}, leading_pad{};
    std::uint32_t input_channels = 1, output_channels = 1, groups = 1;
    bool channels_last = true;
    bool transposed = false;
    Input input;
    Output output;
    NEFSIM_FIELDS(kernel, input_size, output_size, kernel_size, strides, leading_pad, input_channels, output_channels,
                  groups, channels_last, transposed, input, output)

    static std::size_t area(Pair size) { return std::size_t{size[0]} * size[1]; }
    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(groups > 0 && input_channels % groups == 0 && output_channels % groups == 0,
                      "has groups that do not divide its channels");
        check.require(area(strides) > 0, "has a stride of 0");
        check.require(kernel && kernel.size() == area(kernel_size) * (input_channels / groups) * output_channels,
                      "has a kernel of the wrong size");
        check.require(input.size == area(input_size) * input_channels, "has an input of the wrong size");
        check.output(output, area(output_size) * output_channels);
    }
};

}  // namespace nefsim::ir
