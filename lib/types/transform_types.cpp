#include "types/transform_types.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/counts.hpp"
#include "types/catalog.hpp"
#include "types/convolution.hpp"

namespace nefsim::types {

struct TransformModel {
    Behaviour<double(const Object&, std::size_t rows, std::size_t columns)> entries;
    Behaviour<ir::Weights(const Object&, std::size_t rows, std::size_t columns, std::uint32_t seed)> draw;
    Behaviour<ir::Kind(const Object&, const ir::Weights&, ir::Input, ir::Output)> apply;
    bool has_pattern = false;
};

namespace {

using namespace fields;

Verdict check_shape(const Object& transform) {
    if (!transform.is_set("shape") || transform.array("shape")->size() == 2) return {};
    return Complaint{"shape", "must be the numbers of rows and of columns, but is " + to_text(transform["shape"])};
}

Verdict check_indices(const Array& indices, const Value& init) {
    if (indices.columns() != 2) {
        return Complaint{"indices", "must list pairs of a row and a column, but is " + describe(indices.shape)};
    }
    for (const double index : indices.values) {
        if (index == std::floor(index)) continue;
        return Complaint{"indices", fmt::format("must be whole numbers, but holds {}", index)};
    }
    if (init.is_array() && init.array()->size() != 1 && init.array()->size() != indices.rows()) {
        return Complaint{"init",
                         fmt::format("has {} for {}", describe(init.array()->shape), counted(indices.rows(), "pair"))};
    }
    return {};
}

Verdict check_sparse(const Object& sparse) {
    std::vector<std::string> patterns;
    for (const char* field : {"indices", "fan_in", "probability"}) {
        if (sparse.is_set(field)) patterns.emplace_back(field);
    }
    const std::string advice = "\nSparse takes exactly one of indices, fan_in and probability";
    if (patterns.empty()) return Complaint{"indices", "is missing" + advice};
    if (patterns.size() > 1) return Complaint{patterns[1], "is given together with " + patterns[0] + advice};
    if (Verdict complaint = check_shape(sparse)) return complaint;
    return sparse.is_set("indices") ? check_indices(*sparse.array("indices"), sparse["init"]) : Verdict{};
}

double sparse_entries(const Object& sparse, std::size_t rows, std::size_t columns) {
    if (const ArrayPtr pairs = sparse.array("indices")) return static_cast<double>(pairs->size()) / 2;
    const double per_row =
        sparse.is_set("fan_in") ? sparse.number("fan_in") : sparse.number("probability") * static_cast<double>(columns);
    return per_row * static_cast<double>(rows);
}

ir::Kind sparse_product(const Object& /*sparse*/, const ir::Weights& weights, ir::Input input, ir::Output output) {
    return ir::SparseProduct{weights, std::move(input), output};
}

double kernel_entries(const Object& convolution, std::size_t /*rows*/, std::size_t /*columns*/) {
    return static_cast<double>(element_count(convolution_shape(convolution).kernel_shape()));
}

}  // namespace

void add_transforms(Catalog& catalog) {
    const auto add = [&](Type type, TransformModel model) {
        type.transform = std::make_shared<const TransformModel>(std::move(model));
        catalog.add(Category::transform, std::move(type));
    };
    const TransformModel convolution{.entries = kernel_entries, .draw = make_kernel, .apply = convolve};
    const Field shape = wholes("shape", none, "Rows and columns; if given, it must agree with the connection");
    const auto convolution_fields = [&](Field own) -> std::vector<Field> {
        return {
            whole("n_filters", required, positive_count, "The number of output channels"),
            wholes("input_shape", required, "One or two lengths, and the number of channels"),
            wholes("kernel_size", Array::vector({3, 3}), "The kernel's length along each axis"),
            wholes("strides", Array::vector({1, 1}), "The kernel's step along each axis"),
            word("padding", {"valid", "same"}, "Whether the kernel stays inside the image, or meets zeros around it"),
            flag("channels_last", true, "Whether the channels are the last axis, not the first"),
            samples("init", catalog.make("Uniform", {{"low", -1}, {"high", 1}}), {0, 4},
                    "The kernel: kernel_size, by input channels in a group, by n_filters"),
            std::move(own)};
    };

    catalog.add(
        Category::transform,
        {.name = "Dense",
         .description = "A number, a diagonal or a full matrix. Writing `init` alone as the transform does the same.",
         .fields = {shape, samples("init", 1, {0, 2}, "The weights")},
         .check = check_shape});
    add({.name = "Sparse",
         .description = "A matrix with few entries, placed by one of `indices`, `fan_in` and `probability`.",
         .fields = {shape,
                    array("indices", none, {2, 2}, "Pairs of a row and a column; repeats add up",
                          from_to(0, largest_count)),
                    whole("fan_in", none, from_to(0, largest_count), "Columns drawn for each row, with replacement"),
                    number("probability", none, from_to(0, 1), "The chance of each entry"),
                    samples("init", 1, {0, 1}, "The entries' weights")},
         .check = check_sparse},
        {.entries = sparse_entries, .draw = make_sparse, .apply = sparse_product, .has_pattern = true});
    add({.name = "Convolution",
         .description = "Slides a kernel, unflipped, over a flattened image of one or two axes.",
         .fields = convolution_fields(whole("groups", 1, positive_count, "Splits the channels into separate groups")),
         .check = check_convolution},
        convolution);
    add({.name = "ConvolutionTranspose",
         .description = "The transpose of a convolution: each input value spreads a kernel over the output.",
         .fields = convolution_fields(wholes("output_shape", none, "Like input_shape; the smallest that fits if null")),
         .check = check_convolution},
        convolution);
}

double expected_entries(const Object& transform, std::size_t rows, std::size_t columns) {
    return transform.type->transform->entries(transform, rows, columns);
}

bool has_pattern(const Object& transform) { return transform.type->transform->has_pattern; }

ir::Weights draw_weights(const Object& transform, std::size_t rows, std::size_t columns, std::uint32_t seed) {
    return transform.type->transform->draw(transform, rows, columns, seed);
}

ir::Kind transform_operator(const Object& transform, const ir::Weights& weights, ir::Input input, ir::Output output) {
    return transform.type->transform->apply(transform, weights, std::move(input), output);
}

}  // namespace nefsim::types
