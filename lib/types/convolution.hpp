#pragma once
#include "types/registry.hpp"

namespace nefsim::types {

/// The sizes of a Convolution or ConvolutionTranspose. The vectors have one entry for each spatial axis.
struct ConvolutionShape {
    std::vector<std::size_t> input, output, kernel, strides, leading_pad;
    std::size_t input_channels = 1, output_channels = 1, groups = 1;
    bool channels_last = true;
    bool transposed = false;

    std::size_t size_in() const { return element_count(input) * input_channels; }
    std::size_t size_out() const { return element_count(output) * output_channels; }
    /// kernel... x (input_channels / groups) x output_channels
    Shape kernel_shape() const;
};

ConvolutionShape convolution_shape(const Object& convolution);

/// Whether the sizes fit together. Every object that the registry made has passed this.
std::optional<Complaint> check_convolution(const Object& convolution);

}  // namespace nefsim::types
