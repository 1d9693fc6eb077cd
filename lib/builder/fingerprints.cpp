#include "builder/fingerprints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "expr/program.hpp"
#include "types/equations.hpp"

namespace nefsim::builder {
namespace {

using model::End;

// Results store what is computed here, so none of it may change.
constexpr std::array aspects{"neuron type", "radius", "gain", "bias", "encoders"};
constexpr std::size_t side_size = 2 * aspects.size();

/// Between -1 and 1, without a pattern.
double scattered(std::uint64_t index) {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = (index + 1) * golden;
    return static_cast<double>((mixed ^ (mixed >> 32)) * golden) * 0x1p-63 - 1;
}

/// A weighted sum of some numbers, and their length. Unlike a hash, it changes little if they do.
struct Sketch {
    double sum = 0, squares = 0;
    std::uint64_t count = 0;

    void add(double value) {
        sum += scattered(count++) * value;
        squares += value * value;
    }
    /// So that no number drowns the others.
    void add_bounded(const Array& array) {
        for (const double value : array.values) add(std::isnan(value) ? 0 : std::atan(value));
    }
};

/// By what they compute from some arbitrary values, since their wording does not matter.
void add_equations(Sketch& sketch, const types::Equations& equations) {
    for (const auto& parameter : equations.parameters) sketch.add_bounded(*parameter.values);
    const expr::Program& program = *(equations.rate ? equations.rate : equations.measuring_step);
    std::vector<Array> variables(program.variables().size());
    std::uint64_t drawn = 0;
    for (double scale = 0.5; scale < 200; scale *= 1.5) {
        for (Array& variable : variables) variable = Array::scalar(scale * (0.5 + scattered(drawn++)));
        try {
            for (const Array& result : program.evaluate(variables)) sketch.add_bounded(result);
        } catch (const Error&) {
            // An index was out of range, for values that the neurons need never meet.
        }
    }
}

void add_type(Sketch& sketch, const types::Object& type) {
    if (type.equations) return add_equations(sketch, *type.equations);
    sketch.add(model::derived_seed(0, type.name()) * 0x1p-31);
    for (const types::Value& value : type.values) {
        if (value.is_array()) sketch.add_bounded(*value.array());
        if (value.is_object()) add_type(sketch, *value.object());
    }
}

class FingerprintMaker {
public:
    FingerprintMaker(const model::Description& description, const Numbers& numbers)
        : description_(description), numbers_(numbers) {}

    std::vector<Fingerprint> make() {
        for (const model::Connection& connection : description_.connections) {
            if (std::ranges::any_of(connection.rules, learns_encoders))
                with_learned_encoders_.insert(connection.post.index);
        }
        std::vector<Fingerprint> made;
        for (const std::size_t ensemble : with_learned_encoders_) {
            made.push_back({"ensembles/" + description_.ensembles[ensemble].name});
            add_side(made.back(), 1, {End::Kind::ensemble, ensemble});
        }
        for (const model::Connection& connection : description_.connections) {
            if (!learns_weights(connection)) continue;
            made.push_back({"connections/" + connection.name});
            add_side(made.back(), 0, connection.pre);
            // Weights that give a vector mean the same to any neurons.
            if (connection.full_weights || connection.post.kind != End::Kind::ensemble)
                add_side(made.back(), 1, connection.post);
        }
        return made;
    }

private:
    void add_side(Fingerprint& fingerprint, std::size_t side, const End& end) const {
        fingerprint.values.shape = {2, side_size};
        fingerprint.values.values.resize(2 * side_size);
        if (end.kind == End::Kind::node || end.kind == End::Kind::rule || !numbers_.ensembles[end.index].gain) return;
        const model::Ensemble& ensemble = description_.ensembles[end.index];
        const EnsembleNumbers& numbers = numbers_.ensembles[end.index];
        std::array<Sketch, aspects.size()> sketches;
        auto& [type, radius, gain, bias, encoders] = sketches;
        add_type(type, *ensemble.neuron_type);
        radius.add(ensemble.radius);
        const model::Slice used = end.kind == End::Kind::ensemble ? model::Slice::whole(ensemble.n_neurons) : end.slice;
        for (std::size_t i = 0; i < used.count; ++i) {
            const double own_gain = numbers.gain->values[used[i]];
            gain.add(own_gain);
            bias.add(numbers.bias->values[used[i]]);
            if (with_learned_encoders_.contains(end.index) || own_gain == 0) continue;  // the former are loaded too
            for (std::size_t j = 0; j < ensemble.dimensions; ++j)
                encoders.add((*numbers.encoders)(used[i], j) * ensemble.radius / own_gain);
        }
        fingerprint.ensembles[side] = ensemble.name;
        for (std::size_t i = 0; i < sketches.size(); ++i) {
            fingerprint.values(side, 2 * i) = sketches[i].sum;
            fingerprint.values(side, 2 * i + 1) = std::sqrt(sketches[i].squares);
        }
    }

    const model::Description& description_;
    const Numbers& numbers_;
    std::set<std::size_t> with_learned_encoders_;
};

}  // namespace

std::vector<Fingerprint> fingerprints(const model::Description& description, const Numbers& numbers) {
    return FingerprintMaker(description, numbers).make();
}

std::vector<std::string> differences(const Fingerprint& now, const Array& earlier_values) {
    constexpr double tolerance = 1e-6;  // covers other machines, and numbers that were saved in float32
    std::vector<std::string> found;
    for (std::size_t side = 0; side < 2 && earlier_values.shape == now.values.shape; ++side) {
        std::vector<const char*> changed;
        for (std::size_t i = 0; i < aspects.size(); ++i) {
            const auto gap = [&](std::size_t j) { return std::abs(now.values(side, j) - earlier_values(side, j)); };
            if (std::max(gap(2 * i), gap(2 * i + 1)) > tolerance * now.values(side, 2 * i + 1))
                changed.push_back(aspects[i]);
        }
        const std::string& name = now.ensembles[side];
        if (changed.empty() || (side == 1 && !found.empty() && name == now.ensembles[0])) continue;
        found.push_back(name.empty() ? "one of its ends had neurons then"
                                     : fmt::format("{} differs in {}", name, fmt::join(changed, ", ")));
    }
    return found;
}

}  // namespace nefsim::builder
