#include "run/tuning_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "builder/saved_build.hpp"
#include "builder/tuning.hpp"
#include "support/memo.hpp"
#include "types/equations.hpp"

namespace nefsim::run {
namespace {

using Tunings = std::shared_ptr<const std::vector<std::pair<double, double>>>;  // encoder and intercept

Tunings tunings_of(const model::Ensemble& ensemble) {
    std::vector<std::pair<double, double>> tunings(ensemble.n_neurons);
    for (const auto& [path, array] : builder::saved_ensemble(ensemble)) {
        if (path.back() != "encoders" && path.back() != "intercepts") continue;
        for (std::size_t i = 0; i < tunings.size(); ++i) {
            const double value = std::isnan(array->values[i]) ? INFINITY : array->values[i];
            // Encoders that were normalised may differ in their last bits.
            path.back() == "encoders" ? tunings[i].first = static_cast<float>(value) : tunings[i].second = value;
        }
    }
    return std::make_shared<const decltype(tunings)>(std::move(tunings));
}

}  // namespace

void save_tuning_orders(const model::Description& description, Memo* memo, builder::Built& built) {
    std::set<std::string_view> stored;
    for (const ir::Operator& op : built.graph.operators) {
        if (const auto* probe = op.as<ir::Probe>(); probe != nullptr && probe->stored)
            stored.insert(probe->recording.name);
    }
    Memo own;
    for (const model::Probe& probe : description.probes) {
        const model::End& target = probe.target;
        if (target.kind != model::End::Kind::neurons || probe.attr != "output" || probe.synapse || probe.directions ||
            probe.reduce != Reduction::none || !stored.contains(probe.name))
            continue;
        const model::Ensemble& ensemble = description.ensembles[target.index];
        if (ensemble.dimensions != 1) continue;
        // These represent nothing, and their intercepts would take a simulation of each neuron to find.
        const auto& equations = ensemble.neuron_type->equations;
        if (ensemble.gain && equations && equations->spikes) continue;
        const Tunings tunings =
            (memo != nullptr ? *memo : own)
                .get<Tunings>(
                    builder::tuning_digest(ensemble).add("order"), [&] { return tunings_of(ensemble); },
                    [](const Tunings& made) { return std::span(*made).size_bytes(); });
        std::vector<double> order(target.slice.count);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(
            order, {}, [&](double index) { return (*tunings)[target.slice[static_cast<std::size_t>(index)]]; });
        built.saved.push_back({{"tuning_order", probe.name}, share(Array::vector(std::move(order)))});
    }
}

}  // namespace nefsim::run
