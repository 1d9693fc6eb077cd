#include "model/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "model/constant_inputs.hpp"
#include "types/neurons.hpp"
#include "types/registry.hpp"

namespace nefsim::model {
namespace {

/// Those of one kind: one for each place in the file, however many members it makes.
class Warnings {
public:
    explicit Warnings(std::vector<Problem>& all) : all_(all) {}

    bool wants(const Location& where) {
        constexpr std::size_t most = 5;
        return places_.size() < most && places_.insert(to_text({where, ""})).second;
    }
    void add(const Location& where, std::string message) { all_.push_back({where, std::move(message)}); }

private:
    std::vector<Problem>& all_;
    std::set<std::string> places_;
};

void check_windows(const Description& description, Warnings warnings) {
    const auto steps = static_cast<double>(description.steps());
    for (const Probe& probe : description.probes) {
        if (steps == 0 || std::nearbyint(probe.start / description.dt) < steps || !warnings.wants(probe.where))
            continue;
        warnings.add(probe.where,
                     fmt::format("the probe {} has a window that starts at {:g} s, but the run ends at {:g} s\n"
                                 "it records nothing; lower its \"start\", or raise the duration",
                                 probe.name, probe.start, description.duration));
    }
}

class TimeConstants {
public:
    TimeConstants(const Description& description, std::vector<Problem>& all)
        : description_(description), warnings_(all) {}

    void check() {
        for (const Node& node : description_.nodes) check(node.object, node, [&] { return "the node " + node.name; });
        for (const Ensemble& ensemble : description_.ensembles) {
            const auto subject = [&] { return "the ensemble " + ensemble.name; };
            check(ensemble.neuron_type, ensemble, subject);
            check(ensemble.noise, ensemble, subject);
        }
        for (const Connection& connection : description_.connections) {
            const auto subject = [&] { return description_.describe(connection); };
            check(connection.synapse, connection, subject);
            for (const Rule& rule : connection.rules) check(rule.type, connection, subject);
            const double delay = static_cast<double>(connection.delay_steps) * description_.dt;
            if (is_too_long(delay)) warn(connection, subject, "a delay", delay);
        }
        for (const Probe& probe : description_.probes)
            check(probe.synapse, probe, [&] { return "the probe " + probe.name; });
        if (const auto& stop = description_.stop) check(stop->probe.synapse, stop->probe, [] { return "stop"; });
    }

private:
    /// Below a second, a short run is more likely a trial than the time constant a mistake.
    bool is_too_long(double seconds) const { return seconds >= 1 && seconds > 2 * description_.duration; }

    void check(const ObjectPtr& object, const Member& member, const auto& subject) {
        if (!object || object->equations) return;
        for (std::size_t i = 0; i < object->values.size(); ++i) {
            const types::Field& field = object->type->fields[i];
            const types::Value& value = object->values[i];
            if (value.is_object() && !is_default(value, field)) check(value.object(), member, subject);
            if (!value.is_number() || !is_too_long(value.number()) || is_default(value, field)) continue;
            const bool is_time = field.name == "t" || (field.name.starts_with("tau") && field.name != "tau_recovery");
            if (!is_time || !reported_.insert(object.get()).second) continue;
            const bool is_synapse = object->type->category == types::Category::synapse;
            warn(member, subject, is_synapse ? "a synapse with a time constant" : "a time constant " + field.name,
                 value.number());
        }
    }

    static bool is_default(const types::Value& value, const types::Field& field) {
        return value.digest() == field.fallback.digest();
    }

    void warn(const Member& member, const auto& subject, const std::string& what, double seconds) {
        if (!warnings_.wants(member.where)) return;
        warnings_.add(member.where, fmt::format("{} has {} of {:g} s, far longer than the run of {:g} s\n"
                                                "times are in seconds; if milliseconds were meant, write {:g}",
                                                subject(), what, seconds, description_.duration, seconds / 1000));
    }

    const Description& description_;
    Warnings warnings_;
    std::set<const types::Object*> reported_;  // members share those that come from defaults
};

void check_constants(const Description& description, Warnings warnings) {
    for (const auto& [index, input] : constant_inputs(description)) {
        const Ensemble& ensemble = description.ensembles[index];
        const double length = std::sqrt(std::inner_product(input.begin(), input.end(), input.begin(), 0.0));
        if (!(length > 2 * ensemble.radius) || types::is_direct(*ensemble.neuron_type) ||
            !warnings.wants(ensemble.where))
            continue;
        warnings.add(ensemble.where,
                     fmt::format("the ensemble {} gets a constant of length {:.4g}, far beyond its radius of {:g}\n"
                                 "its neurons cannot represent that; scale the constant down, or raise the radius",
                                 ensemble.name, length, ensemble.radius));
    }
}

}  // namespace

std::vector<Problem> likely_mistakes(const Description& description) {
    std::vector<Problem> all;
    const bool learns =
        std::ranges::any_of(description.connections, [](const Connection& one) { return !one.rules.empty(); });
    if (description.probes.empty() && !learns && !description.stop) {
        const Location file{std::make_shared<const std::string>(description.inputs.at(0).name)};
        all.push_back(
            {file, "the model has no probes, so a run records no values\nname what to record under \"probes\""});
    }
    check_windows(description, Warnings(all));
    TimeConstants(description, all).check();
    check_constants(description, Warnings(all));
    return all;
}

}  // namespace nefsim::model
