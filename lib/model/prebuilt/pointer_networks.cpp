#include <fmt/format.h>

#include <numbers>

#include "expr/program.hpp"
#include "model/prebuilt/recipes.hpp"
#include "numerics/linear_algebra.hpp"
#include "types/registry.hpp"

namespace nefsim::model::prebuilt {
namespace {

/// Tuned to a few elements of a unit vector of `size`, which are small.
Ensemble narrow(Ensemble settings, std::size_t size) {
    const ObjectPtr element = types::make_object("CosineSimilarity", {{"dimensions", static_cast<double>(size) + 2}});
    settings.intercepts = settings.eval_points = {nullptr, element};
    return settings;
}

std::size_t block_size(const Maker& net, const types::Object& options, std::size_t size) {
    std::size_t block = options.is_set("subdimensions") ? options.count("subdimensions") : 16;
    if (options.is_set("subdimensions") && size % block != 0) {
        net.fail(
            fmt::format("subdimensions is {}, which does not divide the vocabulary's {} dimensions\n"
                        "leave it out to get the largest number up to 16 that does",
                        block, size));
    }
    while (size % block != 0) --block;
    return block;
}

}  // namespace

void make_state(Maker net, const types::Object& options, const Ensemble& settings, std::size_t size) {
    const std::size_t block = block_size(net, options, size);
    const std::size_t n = options.count("neurons_per_dimension");
    const Ensemble tuned = narrow(settings, size);
    const End input = net.add_port("input", size);
    const End output = net.add_port("output", size);
    std::size_t done = 0;
    const auto pass_through = [&](const End& in, const End& out) {
        net.connect(part_of(input, done, in.slice.count), in);
        net.connect(out, part_of(output, done, in.slice.count));
        done += in.slice.count;
    };
    const auto add_ensemble = [&](const char* name, const Ensemble& tuning, std::size_t dimensions) {
        const End ensemble = net.add_ensemble(tuning, n * dimensions, dimensions, name);
        pass_through(ensemble, ensemble);
    };
    if (options.flag("represent_cc_identity")) {
        add_ensemble("first", settings, 1);
        if (block > 1) add_ensemble("second", tuned, block - 1);
    }
    if (done < size) {
        Maker rest = net.add_network("rest");
        rest.make_array(tuned, n * block, (size - done) / block, block);
        pass_through(rest.port("input"), rest.port("output"));
    }
    if (const double feedback = options.number("feedback"); feedback != 0) {
        net.connect(output, input, {times(feedback), options.object("feedback_synapse")});
    }
}

void make_scalar(Maker net, const types::Object& options, const Ensemble& settings) {
    const End scalar = net.add_ensemble(settings, options.count("n_neurons"), 1, "scalar");
    net.connect(net.add_port("input", 1), scalar);
    net.connect(scalar, net.add_port("output", 1));
}

void make_bind(Maker net, const types::Object& options, const Ensemble& settings, std::size_t size) {
    const types::ValueMap fields{{"n_neurons", options["neurons_per_dimension"]},
                                 {"dimensions", static_cast<double>(size)},
                                 {"invert_a", options["unbind_left"]},
                                 {"invert_b", options["unbind_right"]},
                                 {"input_magnitude", 1 / std::numbers::sqrt2}};
    make_circular_convolution(net, *types::make_object("CircularConvolution", fields), settings);
}

void make_compare(Maker net, const types::Object& options, const Ensemble& settings, std::size_t size) {
    const types::ValueMap fields{{"n_neurons", options["neurons_per_dimension"]},
                                 {"dimensions", static_cast<double>(size)}};
    Maker product = net.add_network("product");
    make_product(product, *types::make_object("Product", fields), narrow(settings, size));
    for (const char* port : {"input_a", "input_b"}) net.adopt_port(port, product.port(port));
    net.connect(product.port("output"), net.add_port("output", 1),
                {share(Array::filled({1, size}, 1)), usual_synapse()});
}

void make_cleanup(Maker net, const types::Object& options, const Ensemble& settings, const ArrayPtr& keys,
                  const Array& values) {
    const std::size_t count = keys->rows();
    const double threshold = options.number("threshold");
    Ensemble tuned = responding_upwards(settings, types::make_object("Exponential", {{"scale", 0.15}, {"high", 1}}));
    tuned.eval_points = {nullptr, uniform(0, 1)};
    Maker items = net.add_network("items");
    items.make_array(tuned, options.count("n_neurons"), count);
    const End similarities = items.port("input");
    net.connect(net.add_port("input", keys->columns()), similarities, {keys, usual_synapse()});
    net.connect(net.add_constant("bias", std::vector(count, 1.0)), similarities, {times(-threshold), usual_synapse()});

    // All thresholds from 0 up give 1 at every eval point, so a sweep over them can keep its decoders.
    const ProgramPtr matches = expr::compile("x + threshold > 0", {{"x", {1}}},
                                             expr::scope_of({{"threshold", times(std::min(threshold, 0.0))}}));
    net.connect(items.add_output("matches", matches), net.add_port("output", values.columns()),
                {share(numerics::transposed(values)), usual_synapse()});
    if (!options.flag("wta")) return;
    net.require_room_for_weights(count, count);
    net.connect(items.port("output"), similarities, {square_matrix(count, 0, -1), usual_synapse()});
}

}  // namespace nefsim::model::prebuilt
