#include "types/convolution.hpp"

#include <fmt/format.h>

#include "types/catalog.hpp"
#include "types/distributions.hpp"
#include "types/transform_types.hpp"

namespace nefsim::types {
namespace {

struct Layout {
    std::vector<std::size_t> space;
    std::size_t channels = 0;
};

Layout layout_of(const Object& convolution, const char* field) {
    const std::vector<std::size_t> shape = convolution.counts(field);
    if (convolution.flag("channels_last")) return {{shape.begin(), shape.end() - 1}, shape.back()};
    return {{shape.begin() + 1, shape.end()}, shape.front()};
}

bool pads(const Object& convolution) { return convolution.word("padding") == "same"; }

bool has_output_shape(const Object& convolution) {
    return convolution.has_field("output_shape") && convolution.is_set("output_shape");
}

/// The output length of a convolution along one axis, or 0 if the kernel does not fit.
std::size_t convolved_length(std::size_t length, std::size_t kernel, std::size_t stride, bool padded) {
    if (!padded && kernel > length) return 0;
    return ((padded ? length : length - kernel + 1) + stride - 1) / stride;
}

Verdict check_axes(const Object& convolution) {
    const std::size_t entries = convolution.array("input_shape")->size();
    if (entries != 2 && entries != 3) {
        return Complaint{"input_shape",
                         fmt::format("must list one or two lengths and the number of channels, but is {}",
                                     to_text(convolution["input_shape"]))};
    }
    for (const char* field : {"kernel_size", "strides"}) {
        if (convolution.array(field)->size() == entries - 1) continue;
        return Complaint{field, fmt::format("needs one entry for each spatial axis, but is {}\ninput_shape {} has {}",
                                            to_text(convolution[field]), to_text(convolution["input_shape"]),
                                            entries == 2 ? "one such axis" : "two such axes")};
    }
    if (has_output_shape(convolution) && convolution.array("output_shape")->size() != entries) {
        return Complaint{"output_shape", fmt::format("must have {} entries, like input_shape", entries)};
    }
    return {};
}

Verdict check_lengths(const Object& convolution, const ConvolutionShape& shape) {
    for (std::size_t axis = 0; axis < shape.input.size(); ++axis) {
        if (shape.output[axis] == 0) {
            return Complaint{"kernel_size", fmt::format("is {} along an axis of length {}\nuse a smaller kernel, or "
                                                        "\"padding\": \"same\"",
                                                        shape.kernel[axis], shape.input[axis])};
        }
        if (!shape.transposed) continue;
        const std::size_t back =
            convolved_length(shape.output[axis], shape.kernel[axis], shape.strides[axis], pads(convolution));
        if (back == shape.input[axis]) continue;
        return Complaint{"output_shape", fmt::format("has the length {}, which a Convolution with these settings maps "
                                                     "to {}, not to the input's {}",
                                                     shape.output[axis], back, shape.input[axis])};
    }
    return {};
}

Verdict check_channels(const Object& convolution, const ConvolutionShape& shape) {
    if (shape.input_channels % shape.groups != 0 || shape.output_channels % shape.groups != 0) {
        return Complaint{"groups", fmt::format("must divide both the {} input channels and the {} filters, but is {}",
                                               shape.input_channels, shape.output_channels, shape.groups)};
    }
    if (has_output_shape(convolution) && layout_of(convolution, "output_shape").channels != shape.output_channels) {
        return Complaint{"output_shape", fmt::format("must have n_filters = {} channels", shape.output_channels)};
    }
    return {};
}

bool is_countable(const std::vector<std::size_t>& lengths, std::size_t channels) {
    auto count = static_cast<double>(channels);
    for (const std::size_t length : lengths) count *= static_cast<double>(length);
    return count <= fields::largest_count;
}

Verdict check_sizes(const Object& convolution, const ConvolutionShape& shape) {
    const auto too_big = [](const char* field, const char* what) {
        return Complaint{field, fmt::format("gives {} of more than {} values", what, fields::largest_count)};
    };
    if (!is_countable(shape.input, shape.input_channels)) return too_big("input_shape", "an input");
    if (!is_countable(shape.output, shape.output_channels)) return too_big("n_filters", "an output");
    if (!is_countable(shape.kernel_shape(), 1)) return too_big("kernel_size", "a kernel");
    const Value& init = convolution["init"];
    if (!init.is_array() || init.is_number()) return {};
    // Expressions and CSV files have at most two axes, so those serve if they hold as many values.
    const bool fits = init.array()->rank() <= 2 ? init.array()->size() == element_count(shape.kernel_shape())
                                                : init.array()->shape == shape.kernel_shape();
    if (fits) return {};
    return Complaint{"init", fmt::format("is {}, but the kernel is {}", to_text(init), describe(shape.kernel_shape()))};
}

/// With one axis, the first of the pair is `absent`.
ir::Convolution::Pair as_pair(const std::vector<std::size_t>& sides, std::uint32_t absent) {
    return {sides.size() == 2 ? static_cast<std::uint32_t>(sides[0]) : absent,
            static_cast<std::uint32_t>(sides.back())};
}

}  // namespace

Shape ConvolutionShape::kernel_shape() const {
    Shape shape = kernel;
    shape.push_back(input_channels / groups);
    shape.push_back(output_channels);
    return shape;
}

ConvolutionShape convolution_shape(const Object& convolution) {
    const Layout input = layout_of(convolution, "input_shape");
    const bool transposed = convolution.has_field("output_shape");
    const bool padded = pads(convolution);
    ConvolutionShape shape{.input = input.space,
                           .kernel = convolution.counts("kernel_size"),
                           .strides = convolution.counts("strides"),
                           .input_channels = input.channels,
                           .output_channels = convolution.count("n_filters"),
                           .groups = transposed ? 1 : convolution.count("groups"),
                           .channels_last = convolution.flag("channels_last"),
                           .transposed = transposed};
    for (std::size_t axis = 0; axis < shape.input.size(); ++axis) {
        const std::size_t in = shape.input[axis];
        const std::size_t kernel = shape.kernel[axis];
        const std::size_t stride = shape.strides[axis];
        std::size_t out =
            transposed ? (in - 1) * stride + (padded ? 1 : kernel) : convolved_length(in, kernel, stride, padded);
        if (has_output_shape(convolution)) out = layout_of(convolution, "output_shape").space[axis];
        const std::size_t covered = ((transposed ? in : out) - 1) * stride + kernel;
        const std::size_t available = transposed ? out : in;
        shape.output.push_back(out);
        shape.leading_pad.push_back(padded && covered > available ? (covered - available) / 2 : 0);
    }
    return shape;
}

std::optional<Complaint> check_convolution(const Object& convolution) {
    if (Verdict complaint = check_axes(convolution)) return complaint;
    const ConvolutionShape shape = convolution_shape(convolution);
    for (const auto check : {check_lengths, check_channels, check_sizes}) {
        if (Verdict complaint = check(convolution, shape)) return complaint;
    }
    return {};
}

/// A distribution gives each position of the kernel one sample of all filters for each input channel.
ir::Weights make_kernel(const Object& convolution, std::size_t /*rows*/, std::size_t /*columns*/, std::uint32_t seed) {
    const ConvolutionShape shape = convolution_shape(convolution);
    const Value& init = convolution["init"];
    if (init.is_array() && init.array()->size() == 1) return share(Array::filled(shape.kernel_shape(), init.number()));
    if (init.is_array()) return share({shape.kernel_shape(), init.array()->values});
    numerics::RandomStream stream(seed);
    Array kernel{shape.kernel_shape(), {}};
    for (std::size_t position = 0; position < element_count(shape.kernel); ++position) {
        const Array part = sample(*init.object(), shape.input_channels / shape.groups, shape.output_channels, stream);
        kernel.values.insert(kernel.values.end(), part.values.begin(), part.values.end());
    }
    return share(std::move(kernel));
}

ir::Kind convolve(const Object& convolution, const ir::Weights& kernel, ir::Input input, ir::Output output) {
    const ConvolutionShape shape = convolution_shape(convolution);
    Array over_two_axes = *kernel;
    if (shape.kernel.size() == 1) over_two_axes.shape.insert(over_two_axes.shape.begin(), 1);
    return ir::Convolution{.kernel = share(std::move(over_two_axes)),
                           .input_size = as_pair(shape.input, 1),
                           .output_size = as_pair(shape.output, 1),
                           .kernel_size = as_pair(shape.kernel, 1),
                           .strides = as_pair(shape.strides, 1),
                           .leading_pad = as_pair(shape.leading_pad, 0),
                           .input_channels = static_cast<std::uint32_t>(shape.input_channels),
                           .output_channels = static_cast<std::uint32_t>(shape.output_channels),
                           .groups = static_cast<std::uint32_t>(shape.groups),
                           .channels_last = shape.channels_last,
                           .transposed = shape.transposed,
                           .input = std::move(input),
                           .output = output};
}

}  // namespace nefsim::types
