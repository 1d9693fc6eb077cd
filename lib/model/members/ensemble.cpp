#include "model/members/ensemble.hpp"

#include "model/members/node.hpp"
#include "types/equations.hpp"
#include "types/neurons.hpp"

namespace nefsim::model {
namespace {

void check_per_neuron(const ArrayPtr& values, const Ensemble& ensemble, const Fields& fields, std::string_view key,
                      const std::string& part = "") {
    if (!values || values->rank() == 0 || values->size() == ensemble.n_neurons) return;
    Item item = fields.at(key);
    item.path += part;
    fail(item, "has {}, but the ensemble has {} neurons\ngive one number for all, or one for each",
         describe(values->shape), ensemble.n_neurons);
}

void check_neuron_type(const types::Object& neuron, const Ensemble& ensemble, const Fields& fields) {
    if (neuron.has_field("initial_state") && neuron["initial_state"].is_map()) {
        for (const auto& [name, start] : neuron["initial_state"].map()) {
            if (!start.is_array()) continue;
            check_per_neuron(start.array(), ensemble, fields, "neuron_type", ".initial_state." + name);
        }
    }
    if (neuron.equations) {
        for (const auto& [name, values] : neuron.equations->parameters) {
            check_per_neuron(values, ensemble, fields, "neuron_type", "." + name);
        }
    }
    if (!neuron.has_field("base_type")) return;
    const types::Object& base = *neuron.object("base_type");
    check_neuron_type(base, ensemble, fields);
    if (types::spike_height(base, 1) > 0) {
        fields.scope().reading().diagnostics.warn(
            fields.at("neuron_type"), fmt::format("makes spikes from {}, which spikes already", base.name()));
    }
}

void check_tuning(const Ensemble& ensemble, const Fields& fields) {
    if (static_cast<bool>(ensemble.gain) != static_cast<bool>(ensemble.bias)) {
        fail(fields.item(), "has a \"{}\" but no \"{}\"\ngive both, or use \"max_rates\" and \"intercepts\" instead",
             ensemble.gain ? "gain" : "bias", ensemble.gain ? "bias" : "gain");
    }
    check_per_neuron(ensemble.gain.array, ensemble, fields, "gain");
    check_per_neuron(ensemble.bias.array, ensemble, fields, "bias");
    if (ensemble.gain) return;
    check_per_neuron(ensemble.intercepts.array, ensemble, fields, "intercepts");
    check_per_neuron(ensemble.max_rates.array, ensemble, fields, "max_rates");
}

void check_encoders(const Ensemble& ensemble, const Fields& fields) {
    const Shape wanted = {ensemble.n_neurons, ensemble.dimensions};
    if (!ensemble.encoders.array || ensemble.encoders.array->shape == wanted) return;
    fail(fields.at("encoders"), "is {}, but must be {}\nit needs a row for each neuron and a column for each dimension",
         describe(ensemble.encoders.array->shape), describe(wanted));
}

void check_noise(const Ensemble& ensemble, const Fields& fields) {
    const bool is_direct = types::is_direct(*ensemble.neuron_type);
    const std::size_t wanted = is_direct ? ensemble.dimensions : ensemble.n_neurons;
    const std::size_t size = ensemble.noise ? types::process_size(*ensemble.noise).value_or(wanted) : wanted;
    if (size == wanted) return;
    fail(fields.at("noise"), "has size {}, but must have {}: one value for each {}", size, wanted,
         is_direct ? "dimension" : "neuron");
}

void admit_ensemble(const Ensemble& ensemble, const Fields& fields) {
    constexpr double beside_encoders = 6;  // gain, bias, tuning and state
    const auto neurons = static_cast<double>(types::is_direct(*ensemble.neuron_type) ? 1 : ensemble.n_neurons);
    const auto dimensions = static_cast<double>(ensemble.dimensions);
    fields.scope().reading().admit_values(neurons * (dimensions + beside_encoders), fields.item());
    require_size(ensemble.n_neurons, fields.at("n_neurons"));
    require_size(ensemble.dimensions, fields.at("dimensions"));
    if (ensemble.n_eval_points) require_size(*ensemble.n_eval_points, fields.at("n_eval_points"));
}

void check_ensemble(const Ensemble& ensemble, const Fields& fields) {
    Diagnostics& diagnostics = fields.scope().reading().diagnostics;
    diagnostics.attempt([&] { check_noise(ensemble, fields); });
    if (types::is_direct(*ensemble.neuron_type)) return;
    if (!fields.any_failed({"gain", "bias"})) diagnostics.attempt([&] { check_tuning(ensemble, fields); });
    diagnostics.attempt([&] { check_encoders(ensemble, fields); });
    diagnostics.attempt([&] { check_eval_points(ensemble.eval_points, ensemble, fields.at("eval_points")); });
    diagnostics.attempt([&] { check_neuron_type(*ensemble.neuron_type, ensemble, fields); });
}

}  // namespace

void EnsembleDraft::read_tuning(Fields& fields) {
    fields.read("radius", ensemble.radius);
    fields.read("encoders", ensemble.encoders);
    fields.read("normalize_encoders", ensemble.normalize_encoders);
    fields.read("intercepts", ensemble.intercepts);
    fields.read("max_rates", ensemble.max_rates);
    fields.read("gain", ensemble.gain);
    fields.read("bias", ensemble.bias);
    fields.read("eval_points", ensemble.eval_points);
    fields.read("n_eval_points", ensemble.n_eval_points);
    fields.read("neuron_type", ensemble.neuron_type);
    fields.read("noise", ensemble.noise);
}

void EnsembleDraft::read(Fields& fields) {
    fields.read("n_neurons", ensemble.n_neurons);
    fields.read("dimensions", ensemble.dimensions);
    fields.read("seed", seed);
    read_tuning(fields);
}

void check_eval_points(const Values& points, const Ensemble& ensemble, const Item& item) {
    if (!points.array || (points.array->rows() > 0 && points.array->columns() == ensemble.dimensions)) return;
    fail(item, "is {}, but needs a row for each point and {} columns, one for each dimension of {}",
         describe(points.array->shape), ensemble.dimensions, ensemble.name);
}

void check_generated(std::size_t first, const Fields& fields) {
    Reading& reading = fields.scope().reading();
    const std::vector<Ensemble>& ensembles = reading.description.ensembles;
    const std::size_t failures = reading.diagnostics.failures();
    for (std::size_t i = first; i < ensembles.size() && reading.diagnostics.failures() == failures; ++i) {
        admit_ensemble(ensembles[i], fields);
        check_ensemble(ensembles[i], fields);
    }
}

void check_generated(std::size_t first, const Item& item, Scope& scope) {
    const Json no_fields{.kind = Json::Kind::object, .where = item->where};
    const Keys no_keys;
    check_generated(first, Fields({&no_fields, item.path}, no_keys, scope));
}

Ensemble read_ensemble(const Item& item, const std::string& name, Seed seed, EnsembleDraft draft, Scope& scope) {
    Fields fields(item, keys().ensemble, scope);
    draft.read(fields);
    if (!draft.is_sound) throw AlreadyReported{};
    Ensemble& ensemble = draft.ensemble;
    std::vector<std::string> missing;
    if (ensemble.n_neurons == 0) missing.emplace_back("n_neurons");
    if (ensemble.dimensions == 0) missing.emplace_back("dimensions");
    fields.report_missing(missing);
    if (fields.any_failed({"n_neurons", "dimensions", "neuron_type"})) throw AlreadyReported{};
    ensemble.name = name;
    ensemble.where = item->where;
    ensemble.seed = draft.seed.value_or(seed);
    ensemble.noise_seed = derived_seed(scope.reading().description.noise_seed, name);
    admit_ensemble(ensemble, fields);
    check_ensemble(ensemble, fields);
    return std::move(ensemble);
}

}  // namespace nefsim::model
