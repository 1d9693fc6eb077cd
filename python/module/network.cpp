#include "python/module/network.hpp"

#include "builder/decoders.hpp"
#include "builder/saved_build.hpp"
#include "builder/tuning.hpp"
#include "python/module/process.hpp"

namespace nefsim::python {
namespace {

template <class Member>
std::map<std::string, std::size_t> places_by_name(const std::vector<Member>& members) {
    std::map<std::string, std::size_t> places;
    for (const Member& member : members) places.emplace(member.name, places.size());
    return places;
}

NamedArrays by_name(const std::vector<builder::SavedArray>& saved) {
    NamedArrays arrays;
    for (const builder::SavedArray& each : saved) arrays[each.path.back()] = each.values;
    return arrays;
}

void add_fit(const model::Ensemble& ensemble, const model::Connection& connection,
             const builder::ConnectionNumbers& numbers, NamedArrays& arrays) {
    const builder::SampledEnsemble sampled = builder::sample_ensemble(ensemble);
    numerics::RandomStream stream(connection.seed);
    const ArrayPtr points =
        share(connection.eval_points ? builder::own_eval_points(connection, ensemble, stream) : sampled.eval_points);
    arrays["eval_points"] = points;
    if (numbers.solved_whole) return;
    arrays["activities"] = share(builder::activities_at(*points, ensemble, sampled));
    arrays["targets"] = builder::targets_at(points, {&connection, &connection, connection.pre.slice});
    arrays["decoders"] = numbers.decoders;
}

}  // namespace

Network::Network(bool optimize, const device::Context& context) : context_(context) {
    request_.planning.mode = optimize ? plan::Mode::fused : plan::Mode::plain;
}

void Network::describe(std::string json, const NamedArrays& arrays, const HostNodes& hosts,
                       std::set<std::string> changeable) {
    document_.emplace("network", std::move(json));
    arrays_.insert(arrays.begin(), arrays.end());
    for (const auto& [name, array] : arrays_) document_->provide_array(name, array);
    request_.host_nodes.clear();
    for (std::uint32_t i = 0; i < hosts.size(); ++i) request_.host_nodes[hosts[i].first] = {i, hosts[i].second};
    request_.changeable = std::move(changeable);
    numbers_.reset();
}

std::vector<Problem> Network::build(model::Seed noise_seed, const std::map<std::string, model::Seed>& seeds) {
    const OneBlasThread limit;
    const Cache cache = Cache::standard();
    run::DeviceSolver solver([this] { return context_; }, cache);
    run::ModelRequest request = request_;
    request.accelerator = &solver;
    request.overrides.noise_seed = noise_seed;
    for (const auto& [parameter, seed] : seeds)
        request.overrides.settings.emplace_back(parameter, std::to_string(seed));
    description_ = run::read_requested(request, document_.value());
    ensembles_ = places_by_name(description_.ensembles);
    connections_ = places_by_name(description_.connections);

    std::vector<Problem> warnings = description_.warnings;
    request.warn = [&](const Problem& problem) { warnings.push_back(problem); };
    run::Phases unreported;
    prepared_ = run::prepare(description_, request, cache, unreported);
    return warnings;
}

std::shared_ptr<Network::Kernels> Network::kernels() const {
    std::shared_ptr<Kernels> alive = kernels_.lock();
    if (!alive) kernels_ = alive = std::make_shared<Kernels>();
    return alive;
}

NamedArrays Network::ensemble(const std::string& name) const {
    const OneBlasThread limit;
    return by_name(builder::saved_ensemble(description_.ensembles[ensembles_.at(name)]));
}

NamedArrays Network::connection(const std::string& name) {
    const OneBlasThread limit;
    const std::size_t index = connections_.at(name);
    if (!numbers_) {
        const Cache cache = Cache::standard();
        run::DeviceSolver solver([this] { return context_; }, cache);
        numbers_ = builder::make_numbers(description_, {.cache = &cache, .accelerator = &solver});
    }
    NamedArrays arrays = by_name(builder::saved_connection(description_, *numbers_, index));
    const model::Connection& connection = description_.connections[index];
    const builder::ConnectionNumbers& numbers = numbers_->connections[index];
    if (numbers.decoders) add_fit(description_.ensembles[connection.pre.index], connection, numbers, arrays);
    return arrays;
}

}  // namespace nefsim::python
