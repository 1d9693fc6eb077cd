#include "run/observation.hpp"

#include <cmath>
#include <unordered_map>

#include "lower/lower.hpp"
#include "run/device_opener.hpp"
#include "run/engine.hpp"
#include "run/signals.hpp"
#include "types/neurons.hpp"

namespace nefsim::run {
namespace {

using model::End;

constexpr double rate_seconds = 0.1;  // over which a rate is measured
constexpr std::uint64_t most_visited = 100;

/// Infinite for neurons without a refractory period.
double highest_activity(const types::Object& neuron) {
    if (neuron.equations) return INFINITY;
    const double amplitude = neuron.has_field("amplitude") ? neuron.number("amplitude") : 1;
    if (neuron.has_field("base_type")) return amplitude * highest_activity(*neuron.object("base_type"));
    return neuron.has_field("tau_ref") ? amplitude / neuron.number("tau_ref") : INFINITY;
}

/// The model's own probes stay if they decode, so that the cached decoders serve, but they record nothing.
void replace_probes(model::Description& description) {
    std::erase_if(description.probes, [](const model::Probe& probe) { return probe.attr != "decoded_output"; });
    for (model::Probe& probe : description.probes) probe.end = probe.start = 0;
    for (std::size_t i = 0; i < description.ensembles.size(); ++i) {
        const model::Ensemble& ensemble = description.ensembles[i];
        if (types::is_direct(*ensemble.neuron_type)) continue;
        const End vector{End::Kind::ensemble, i, 0, model::Slice::whole(ensemble.dimensions)};
        const End neurons{End::Kind::neurons, i, 0, model::Slice::whole(ensemble.n_neurons)};
        model::Probe input{{ensemble.name + "[input]", ensemble.where}, vector, "input"};
        model::Probe rates{{ensemble.name + "[rates]", ensemble.where}, neurons, "output"};
        rates.reduce = Reduction::mean;
        rates.every = rate_seconds;
        description.probes.insert(description.probes.end(), {input, rates});
    }
}

class Observer : public SampleSink {
public:
    Observer(const model::Description& description, const plan::Plan& plan)
        : description_(description), precision_(plan.options.precision), observations_(description.ensembles.size()) {
        std::unordered_map<std::string, End> by_name;
        for (const model::Probe& probe : description.probes) by_name[probe.name] = probe.target;
        for (const plan::ProbeBuffer& buffer : plan.probes) targets_.push_back(by_name.at(buffer.probe.name));
    }

    void add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) override {
        const End& target = targets_[probe];
        std::vector<double> sample(target.slice.count);
        for (std::size_t row = 0; row < times.size(); ++row) {
            for (std::size_t i = 0; i < sample.size(); ++i)
                sample[i] = read_real(rows.data(), row * sample.size() + i, precision_);
            if (target.kind == End::Kind::ensemble) {
                add_input(target.index, sample);
            } else {
                add_rates(target.index, sample, static_cast<std::uint64_t>(std::llround(times[row] / description_.dt)));
            }
        }
    }
    void add_events(std::size_t /*probe*/, std::span<const double> /*times*/,
                    std::span<const std::uint32_t> /*neurons*/) override {}

    std::vector<Observation> take() { return std::move(observations_); }

private:
    void add_input(std::size_t ensemble, const std::vector<double>& input) {
        Observation& seen = observations_[ensemble];
        if (seen.steps++ % (description_.steps() / most_visited + 1) == 0) {
            seen.visited.values.insert(seen.visited.values.end(), input.begin(), input.end());
            seen.visited.shape = {seen.visited.size() / input.size(), input.size()};
        }
        double squares = 0;
        for (const double value : input) squares += value * value;
        const double radii = std::sqrt(squares) / description_.ensembles[ensemble].radius;
        Observation::Excess& excess = input.size() == 1 && input[0] < 0 ? seen.downwards : seen.upwards;
        excess.beyond += radii > 1 + 1e-6 ? 1 : 0;  // more than float32 rounds by
        excess.far_beyond += radii > 1.1 ? 1 : 0;
    }

    void add_rates(std::size_t ensemble, const std::vector<double>& rates, std::uint64_t last_step) {
        Observation& seen = observations_[ensemble];
        const std::uint64_t steps = last_step - std::exchange(seen.rated_steps, last_step);
        const types::Object& neuron = *description_.ensembles[ensemble].neuron_type;
        const double one_spike = types::spike_height(neuron, description_.dt) / static_cast<double>(steps);
        const double saturated = 0.8 * highest_activity(neuron) + 1.01 * one_spike;
        seen.has_fired.resize(rates.size());
        seen.saturated_steps.resize(rates.size());
        for (std::size_t i = 0; i < rates.size(); ++i) {
            if (rates[i] != 0) seen.has_fired[i] = true;
            if (std::abs(rates[i]) > saturated) seen.saturated_steps[i] += steps;
        }
    }

    const model::Description& description_;
    Precision precision_;
    std::vector<End> targets_;  // by the plan's probes
    std::vector<Observation> observations_;
};

}  // namespace

std::vector<Observation> observe(model::Description description, const Job& job, const Cache& cache) {
    const DeviceOpener opener(job.devices.empty() ? "" : job.devices.back(), [](const Problem&) {});
    replace_probes(description);
    Phases unreported;
    PreparedModel prepared = prepare(description, job.model, cache, unreported);
    Batch batch;
    batch.add(lower::make_plan(std::move(prepared.built.graph), opener.devices()[0].target, prepared.planning),
              description.steps());
    Observer observer(description, *batch.plan);
    Engine engine(opener.context(0), {.cache = &cache});
    engine.load(std::move(batch), unreported);
    engine.advance(
        Engine::to_the_end, [&](std::span<const std::size_t>) { engine.read(0, observer); },
        [] { return stop_signal() == 0; });
    if (engine.run(0).has_ended) engine.finish(0, observer);
    return observer.take();
}

}  // namespace nefsim::run
