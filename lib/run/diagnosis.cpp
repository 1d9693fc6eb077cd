#include "run/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "builder/decoders.hpp"
#include "builder/numbers.hpp"
#include "builder/tuning.hpp"
#include "numerics/linear_algebra.hpp"
#include "results/read/result.hpp"
#include "run/observation.hpp"
#include "support/memo.hpp"
#include "types/registry.hpp"
#include "types/solvers.hpp"

namespace nefsim::run {
namespace {

using Kind = Finding::Kind;

// From these on, an ensemble needs attention.
constexpr double time_far_beyond = 0.03;
constexpr double silent_in_all = 0.75;  // a steady input leaves half the neurons silent
constexpr double silent_in_detector = 0.95;
constexpr double silent_without_reason = 0.25;
constexpr double saturated_neurons = 0.05;
constexpr double saturated_time = 0.25;  // of one neuron
constexpr double decoding_error = 0.2;

double share_of(auto part, auto whole) { return static_cast<double>(part) / static_cast<double>(whole); }

struct Decoded {
    builder::DecoderRequest request;
    ArrayPtr decoders;
};

/// By ensemble, what is solved for and does not learn.
std::vector<std::vector<Decoded>> decoded_functions(const model::Description& description,
                                                    const builder::Numbers& numbers) {
    std::vector<std::vector<Decoded>> all(description.ensembles.size());
    const model::ObjectPtr usual = types::make_object("LstsqL2");
    const auto add = [&](const auto& member, const model::Connection* connection, const model::End& source,
                         const ArrayPtr& decoders) {
        if (!decoders || (member.solver && types::gives_decoders(*member.solver))) return;
        all[source.index].push_back(
            {{&member, connection, source.slice, member.solver ? member.solver : usual, member.seed}, decoders});
    };
    for (std::size_t i = 0; i < description.connections.size(); ++i) {
        const model::Connection& connection = description.connections[i];
        if (builder::learns_weights(connection) || numbers.connections[i].solved_whole) continue;
        add(connection, &connection, connection.pre, numbers.connections[i].decoders);
    }
    const std::vector<const model::Probe*> probes = builder::all_probes(description);
    for (std::size_t i = 0; i < probes.size(); ++i)
        add(*probes[i], nullptr, probes[i]->target, numbers.probe_decoders[i]);
    return all;
}

class Examiner {
public:
    Examiner(const model::Description& description, std::size_t index, const Observation& seen)
        : description_(description),
          ensemble_(description.ensembles[index]),
          sampled_(builder::sample_ensemble(ensemble_)),
          seen_(seen) {}

    std::vector<Finding> examine(const std::vector<Decoded>& functions) && {
        if (seen_.steps > 0) check_radius();
        if (seen_.rated_steps > 0) check_silence();
        if (seen_.rated_steps > 0) check_saturation();
        std::set<Digest> checked;
        for (const Decoded& function : functions) {
            if (checked.insert(function.request.digest()).second) check_decoding(function);
        }
        return std::move(findings_);
    }

private:
    /// Whether all encoders of a single dimension point one way. Any input on the other side just switches it off.
    bool detects_only(double direction) const {
        return ensemble_.dimensions == 1 &&
               std::ranges::all_of(sampled_.encoders.values, [&](double encoder) { return encoder * direction > 0; });
    }

    bool is_detector() const { return detects_only(1) || detects_only(-1); }

    void check_radius() {
        const Observation::Excess up = detects_only(-1) ? Observation::Excess() : seen_.upwards;
        const Observation::Excess down = detects_only(1) ? Observation::Excess() : seen_.downwards;
        if (share_of(up.far_beyond + down.far_beyond, seen_.steps) < time_far_beyond) return;
        findings_.push_back({ensemble_.name, Kind::radius, share_of(up.beyond + down.beyond, seen_.steps)});
    }

    /// Silent neurons that no input within the radius could wake, or that their input should have made fire often.
    std::size_t count_unexplained() const {
        const std::size_t n = ensemble_.n_neurons;
        std::vector<double> at_radius(n);
        std::ranges::transform(sampled_.gain, sampled_.bias, at_radius.begin(),
                               [](double gain, double bias) { return std::abs(gain) + bias; });
        types::currents_to_rates(*ensemble_.neuron_type, at_radius, n);
        const Array rates = builder::activities_at(seen_.visited, ensemble_, sampled_);
        const double seconds_each = share_of(seen_.steps, rates.rows()) * description_.dt;
        std::size_t count = 0;
        for (std::size_t i = 0; i < n; ++i) {
            double spikes = 0;
            for (std::size_t row = 0; row < rates.rows(); ++row) spikes += rates(row, i) * seconds_each;
            count += !seen_.has_fired[i] && (at_radius[i] == 0 || spikes > 5) ? 1 : 0;
        }
        return count;
    }

    void check_silence() {
        const double silent =
            share_of(std::count(seen_.has_fired.begin(), seen_.has_fired.end(), false), ensemble_.n_neurons);
        if (silent < silent_without_reason) return;
        const bool are_most = silent >= (is_detector() ? silent_in_detector : silent_in_all);
        if (are_most || share_of(count_unexplained(), ensemble_.n_neurons) >= silent_without_reason) {
            findings_.push_back({ensemble_.name, Kind::silent, silent});
        }
    }

    void check_saturation() {
        const auto is_saturated = [&](std::uint64_t steps) {
            return share_of(steps, seen_.rated_steps) >= saturated_time;
        };
        const double share = share_of(std::ranges::count_if(seen_.saturated_steps, is_saturated), ensemble_.n_neurons);
        if (share >= saturated_neurons) findings_.push_back({ensemble_.name, Kind::saturated, share});
    }

    /// At the points for which it was solved.
    void check_decoding(const Decoded& function) {
        const model::Connection* connection = function.request.connection;
        numerics::RandomStream stream(function.request.seed);
        const ArrayPtr points = share(connection != nullptr && connection->eval_points
                                          ? builder::own_eval_points(*connection, ensemble_, stream)
                                          : sampled_.eval_points);
        const ArrayPtr targets = builder::targets_at(points, function.request);
        Array rates = builder::activities_at(*points, ensemble_, sampled_);
        const Array decoded =
            numerics::multiply(rates, *function.decoders, numerics::Transpose::no, numerics::Transpose::yes);
        const bool may_be_off = is_detector();
        double missed = 0, wanted = 0;
        for (std::size_t row = 0; row < rates.rows(); ++row) {
            if (may_be_off && std::ranges::max(numerics::row_of(rates, row)) == 0) continue;
            for (std::size_t i = 0; i < decoded.columns(); ++i) {
                missed += std::pow(decoded(row, i) - (*targets)(row, i), 2);
                wanted += std::pow((*targets)(row, i), 2);
            }
        }
        if (wanted == 0 || std::sqrt(missed / wanted) < decoding_error) return;
        findings_.push_back({ensemble_.name, Kind::decoding, std::sqrt(missed / wanted),
                             connection != nullptr ? description_.describe(*connection)
                                                   : "the probe " + function.request.member->name});
    }

    const model::Description& description_;
    const model::Ensemble& ensemble_;
    builder::SampledEnsemble sampled_;
    const Observation& seen_;
    std::vector<Finding> findings_;
};

}  // namespace

const char* to_text(Kind kind) {
    return std::array{"radius", "silent", "saturated", "decoding"}.at(static_cast<std::size_t>(kind));
}

std::vector<Finding> diagnose(Job job, const Report& report, const Cache& cache) {
    // The stored model has the overrides, and the file may have been a pipe.
    const model::Document stored(job.model.path, results::Result(report.output).source().model);
    const model::Description description = stored.read({.steps = report.steps});
    Memo memo;
    job.model = {.path = job.model.path,
                 .planning = job.model.planning,
                 .load_from = job.model.load_from,
                 .load_run = job.model.load_run,
                 .no_learning = job.model.no_learning,
                 .memo = &memo};
    const std::vector<Observation> observations =
        report.steps > 0 ? observe(description, job, cache) : std::vector<Observation>(description.ensembles.size());
    const auto functions =
        decoded_functions(description, builder::make_numbers(description, {.cache = &cache, .memo = &memo}));

    std::vector<std::vector<Finding>> by_ensemble(description.ensembles.size());
    numerics::for_each_index(by_ensemble.size(), [&](std::size_t i) {
        if (types::is_direct(*description.ensembles[i].neuron_type)) return;
        by_ensemble[i] = Examiner(description, i, observations[i]).examine(functions[i]);
    });
    std::vector<Finding> findings;
    for (std::vector<Finding>& own : by_ensemble) std::ranges::move(own, std::back_inserter(findings));
    return findings;
}

}  // namespace nefsim::run
