#include "types/transform_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/program.hpp"
#include "support/counts.hpp"
#include "types/catalog.hpp"
#include "types/convolution.hpp"
#include "types/equations.hpp"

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
    for (const char* field : {"indices", "fan_in", "fan_out", "total", "probability"}) {
        if (sparse.is_set(field)) patterns.emplace_back(field);
    }
    const std::string advice = "\nSparse takes exactly one of indices, fan_in, fan_out, total and probability";
    if (patterns.empty()) return Complaint{"indices", "is missing" + advice};
    if (patterns.size() > 1) return Complaint{patterns[1], "is given together with " + patterns[0] + advice};
    if (Verdict complaint = check_shape(sparse)) return complaint;
    if (sparse.flag("procedural") && (sparse.is_set("indices") || sparse.is_set("fan_in")))
        return Complaint{"procedural", "cannot go with " + patterns[0] + "\nuse fan_out, total or probability"};
    for (const char* field : {"repeats", "self"}) {
        if (sparse.is_set("indices") && !sparse.flag(field))
            return Complaint{field, "is for pairs that are drawn, but indices lists them\nleave the unwanted ones out"};
    }
    return sparse.is_set("indices") ? check_indices(*sparse.array("indices"), sparse["init"]) : Verdict{};
}

/// Of an expression, from pairs that cover the matrix evenly.
double mean_chance(const expr::Program& chance, std::size_t rows, std::size_t columns) {
    constexpr int samples = 1024;
    double sum = 0;
    for (int i = 1; i <= samples; ++i) {
        const auto place = [&](double stride, std::size_t size) {
            return Array::scalar(std::floor(std::fmod(i * stride, 1) * static_cast<double>(size)));
        };
        const double one = chance.evaluate({place(0.7548776662, rows), place(0.5698402910, columns)})[0].values[0];
        sum += one > 0 ? std::min(one, 1.0) : 0;
    }
    return sum / samples;
}

double sparse_entries(const Object& sparse, std::size_t rows, std::size_t columns) {
    if (const ArrayPtr pairs = sparse.array("indices")) return static_cast<double>(pairs->size()) / 2;
    if (sparse.is_set("total")) return sparse.number("total");
    if (sparse.is_set("fan_in")) return sparse.number("fan_in") * static_cast<double>(rows);
    if (sparse.is_set("fan_out")) return sparse.number("fan_out") * static_cast<double>(columns);
    const Value& chance = sparse["probability"];
    return (chance.is_array() ? chance.number() : mean_chance(*chance.object()->equations->step, rows, columns)) *
           static_cast<double>(columns) * static_cast<double>(rows);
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
         .description =
             "A matrix with few entries, placed by one of `indices`, `fan_in`, `fan_out`, `total` and `probability`. "
             "`probability` and `init` may be expressions of an entry's `row` and `column`.",
         .fields = {shape,
                    array("indices", none, {2, 2}, "Pairs of a row and a column; repeats add up",
                          from_to(0, largest_count)),
                    whole("fan_in", none, from_to(0, largest_count), "Columns drawn for each row"),
                    whole("fan_out", none, from_to(0, largest_count), "Rows drawn for each column"),
                    whole("total", none, from_to(0, 1e15), "Pairs drawn in all"),
                    by_position(number("probability", none, from_to(0, 1), "The chance of each entry")),
                    flag("repeats", true, "Whether fan_in, fan_out and total may draw a pair twice"),
                    flag("self", true, "Whether a neuron may be drawn as its own target"),
                    flag("procedural", false,
                         "Whether a neuron's synapses are drawn again for each spike, and not stored"),
                    by_position(samples("init", 1, {0, 1}, "The entries' weights"))},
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
