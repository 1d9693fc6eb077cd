#include "builder/numerics/processes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "builder/numerics/distributions.hpp"
#include "builder/numerics/filters.hpp"
#include "builder/numerics/piecewise.hpp"
#include "builder/numerics/white_signal.hpp"
#include "expr/program.hpp"
#include "types/registry.hpp"

namespace nefsim::numerics {
namespace {

using types::Object;

ir::Noise tabulated_law(ir::Law law, std::vector<double> cumulative, const Array& values) {
    const auto entries = static_cast<std::uint32_t>(cumulative.size());
    cumulative.insert(cumulative.end(), values.values.begin(), values.values.end());
    return {law, std::move(cumulative), entries};
}

ir::Noise choice_law(const Object& choice, std::size_t size) {
    const Array& options = *choice.array("options");
    const std::size_t width = options.size() / options.rows();
    if (width == 1 || width == size) return tabulated_law(ir::Law::choice, cumulative_weights(choice), options);
    throw Error(choice.where,
                fmt::format("the options of Choice have {} values each, but the noise has {}", width, size));
}

/// One sample a step has no neighbours to keep its distance from, so scattered points are simply uniform.
ir::Noise law_of(const Object& distribution, std::size_t size) {
    using enum ir::Law;
    const auto number = [&](const char* field) { return distribution.number(field); };
    if (distribution.is("Gaussian")) return {gaussian, {number("mean"), number("std")}};
    if (distribution.is("Uniform"))
        return {distribution.flag("integer") ? integer : uniform, {number("low"), number("high")}};
    if (distribution.is("QuasirandomSequence")) return {uniform, {0, 1}};
    if (distribution.is("Exponential"))
        return {exponential, {number("scale"), number("shift"), exponential_ceiling(distribution)}};
    if (distribution.is("Choice")) return choice_law(distribution, size);
    if (distribution.is("PDF"))
        return tabulated_law(interpolated, cumulative_weights(distribution), *distribution.array("x"));
    if (distribution.is("Samples")) {
        RandomStream unused(0);
        return tabulated_law(choice, {1}, sample(distribution, 1, size, unused));
    }
    if (distribution.has_field("surface"))
        return {sphere, {distribution.flag("surface") ? 1 : number("min_magnitude")}};
    const RootOfBeta law = root_of_beta(distribution);
    return {sqrt_beta, {law.a, law.b, law.random_sign ? 1.0 : 0.0}};
}

ir::Expression presentation(const Object& process, std::size_t size, double dt) {
    const Array& inputs = *process.array("inputs");
    // After 10^9 items, rounding outgrows the 1e-7 that keeps a change of item in its step.
    const double shortened = process.array("presentation_time")->values[0] * (1 - 1e-15);
    const expr::Scope scope = expr::scope_of({{"inputs", share({{inputs.rows(), size}, inputs.values})},
                                              {"count", share(Array::scalar(static_cast<double>(inputs.rows())))},
                                              {"presentation_time", share(Array::scalar(shortened))},
                                              {"dt", share(Array::scalar(dt))}});
    return {.program = expr::compile("inputs[floor((t - dt) / presentation_time + 1e-7) % count]", {}, scope)};
}

/// Adds operators of one size for one member.
struct Adder {
    ir::Graph& graph;
    ir::MemberId member;
    std::uint32_t size;

    template <class Operator>
    ir::SignalId operator()(Operator op) const {
        const ir::SignalId output = graph.add_signal(size);
        if constexpr (std::is_same_v<Operator, ir::Expression>) {
            op.outputs = {output};
        } else {
            op.output = output;
        }
        graph.add(std::move(op), member);
        return output;
    }
};

ir::SignalId add_noise(const Adder& add, const Object& process, std::uint32_t seed) {
    const double dt = add.graph.dt;
    const bool is_walk = process.is("BrownNoise");
    ir::Noise noise = law_of(*process.object("dist"), add.size);
    noise.seed = seed;
    noise.scale = is_walk ? std::sqrt(dt) : process.flag("scale") ? 1 / std::sqrt(dt) : 1;
    const ir::SignalId white = add(std::move(noise));
    if (process.is("WhiteNoise")) return white;
    const ir::StateSpace running_sum{.a = {0}, .b = {1}, .c = {1}, .d = 1};
    return add(ir::Filter{is_walk ? running_sum : discretize(*process.object("synapse"), dt), add.graph.whole(white)});
}

ArrayPtr signal_table(const Object& process, std::uint32_t size, double dt, std::uint32_t seed, Memo* memo) {
    const auto make = [&] { return share(white_signal_table(process, size, dt, seed)); };
    if (memo == nullptr) return make();
    return memo->get<ArrayPtr>(Digest(process.digest).add(size).add(dt).add(seed), make,
                               [](const ArrayPtr& table) { return table->size() * sizeof(double); });
}

}  // namespace

ir::SignalId add_process(ir::Graph& graph, ir::MemberId member, const Object& process, std::uint32_t size,
                         std::uint32_t default_seed, Memo* memo) {
    if (const std::size_t own_size = types::process_size(process).value_or(size); own_size != size) {
        throw Error(process.where,
                    fmt::format("{} gives {}, but must give {}", process.name(), describe({own_size}), size));
    }
    const Adder add{graph, member, size};
    const std::uint32_t seed =
        process.is_set("seed") ? static_cast<std::uint32_t>(process.count("seed")) : default_seed;
    if (process.is("WhiteSignal")) return add(ir::PeriodicTable{signal_table(process, size, graph.dt, seed, memo)});
    if (process.is("Piecewise")) return add(piecewise_operator(process, graph.dt));
    if (process.is("PresentInput")) return add(presentation(process, size, graph.dt));
    return add_noise(add, process, seed);
}

}  // namespace nefsim::numerics
