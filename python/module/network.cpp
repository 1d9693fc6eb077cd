#include "python/module/network.hpp"

#include <algorithm>
#include <cmath>

#include "builder/decoders.hpp"
#include "builder/sampler.hpp"
#include "builder/saved_build.hpp"
#include "builder/tuning.hpp"
#include "numerics/linear_algebra.hpp"
#include "python/module/process.hpp"
#include "support/cache.hpp"

namespace nefsim::python {
namespace {

template <class Member>
std::map<std::string, std::size_t> places_by_name(const std::vector<Member>& members) {
    std::map<std::string, std::size_t> places;
    for (const Member& member : members) places.emplace(member.name, places.size());
    return places;
}

/// For each decoded value, the root mean square of its error at the evaluation points.
Array decoding_errors(const Array& activities, const Array& decoders, const Array& targets) {
    const Array decoded = numerics::multiply(activities, decoders, numerics::Transpose::no, numerics::Transpose::yes);
    std::vector<double> errors(targets.columns());
    for (std::size_t i = 0; i < targets.size(); ++i) {
        errors[i % errors.size()] += std::pow(decoded.values[i] - targets.values[i], 2);
    }
    for (double& error : errors) error = std::sqrt(error / static_cast<double>(targets.rows()));
    return Array::vector(std::move(errors));
}

void add_fit(const model::Ensemble& ensemble, const model::Connection& connection,
             const builder::ConnectionNumbers& numbers, NamedArrays& arrays) {
    const builder::SampledEnsemble sampled = builder::sample_ensemble(ensemble);
    numerics::RandomStream stream(connection.seed);
    const ArrayPtr points =
        share(connection.eval_points ? builder::own_eval_points(connection, ensemble, stream) : sampled.eval_points);
    arrays["eval_points"] = points;
    if (numbers.solved_whole) return;
    const ArrayPtr targets = builder::targets_at(points, {&connection, &connection, connection.pre.slice});
    arrays["rmses"] =
        share(decoding_errors(builder::activities_at(*points, ensemble, sampled), *numbers.decoders, *targets));
}

}  // namespace

Network::Network(std::string json, const NamedArrays& arrays, const std::vector<HostNode>& hosts, bool optimize)
    : document_("network", std::move(json)) {
    for (const auto& [name, array] : arrays) document_.provide_array(name, array);
    for (std::uint32_t i = 0; i < hosts.size(); ++i) request_.host_nodes[hosts[i].name] = {i, hosts[i].ahead};
    request_.overrides.sampler = builder::sample_parameter;
    request_.planning.mode = optimize ? plan::Mode::fused : plan::Mode::plain;
}

std::vector<std::string> Network::build(model::Seed noise_seed) {
    const OneBlasThread limit;
    run::ModelRequest request = request_;
    request.overrides.noise_seed = noise_seed;
    description_ = document_.read(request.overrides);
    ensembles_ = places_by_name(description_.ensembles);
    connections_ = places_by_name(description_.connections);

    std::vector<std::string> warnings;
    request.warn = [&](const Problem& problem) { warnings.push_back(problem.message); };
    std::ranges::for_each(description_.warnings, request.warn);
    run::Phases unreported;
    prepared_ = run::prepare(description_, request, Cache::standard(), unreported);
    return warnings;
}

NamedArrays Network::ensemble(const std::string& name) const {
    const OneBlasThread limit;
    const model::Ensemble& ensemble = description_.ensembles[ensembles_.at(name)];
    NamedArrays arrays;
    for (const builder::SavedArray& saved : builder::saved_ensemble(ensemble)) arrays[saved.path.back()] = saved.values;
    return arrays;
}

NamedArrays Network::connection(const std::string& name) {
    const OneBlasThread limit;
    const std::size_t index = connections_.at(name);
    if (!numbers_) {
        const Cache cache = Cache::standard();
        numbers_ = builder::make_numbers(description_, {.cache = &cache});
    }
    NamedArrays arrays;
    for (const builder::SavedArray& saved : builder::saved_connection(description_, *numbers_, index)) {
        arrays[saved.path.back()] = saved.values;
    }
    const model::Connection& connection = description_.connections[index];
    const builder::ConnectionNumbers& numbers = numbers_->connections[index];
    if (numbers.decoders) add_fit(description_.ensembles[connection.pre.index], connection, numbers, arrays);
    return arrays;
}

}  // namespace nefsim::python
