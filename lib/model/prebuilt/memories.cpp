#include "expr/program.hpp"
#include "model/prebuilt/recipes.hpp"
#include "types/registry.hpp"

namespace nefsim::model::prebuilt {
namespace {

ArrayPtr filled(std::size_t rows, std::size_t columns, double value) {
    return share(Array::filled({rows, columns}, value));
}

/// For ensembles that are silent at 0 and have to decode well only where `points` lie.
Ensemble detecting(const Ensemble& defaults, ObjectPtr intercepts, ObjectPtr points) {
    Ensemble settings = responding_upwards(defaults, std::move(intercepts));
    settings.radius = 1;
    settings.eval_points = {nullptr, std::move(points)};
    settings.n_eval_points = 5000;
    return settings;
}

class AssociativeMemory {
public:
    AssociativeMemory(Maker net, const types::Object& options, const Ensemble& defaults)
        : net_(net),
          options_(options),
          defaults_(defaults),
          item_settings_(
              detecting(defaults, types::make_object("Exponential", {{"scale", 0.15}, {"high", 1}}), uniform(0, 1))),
          items_(options.array("input_vectors")->rows()) {}

    void make() {
        net_.require_room_for_members(4 * static_cast<double>(items_));
        similarities_ = net_.add_port("elem_input", items_);
        responses_ = net_.add_port("elem_output", items_);
        add_input();
        add_items();
        if (options_.flag("inhibitable")) net_.add_port("inhibit", 1);
        inhibit(similarities_);
        if (options_.flag("wta")) {
            net_.require_room_for_weights(items_, items_);
            net_.connect(responses_, similarities_, {square_matrix(items_, 0, -inhibition), usual_synapse()});
        }
        if (options_.flag("threshold_output")) responses_ = add_thresholds();
        add_output();
        if (options_.is_set("default_output")) add_default_output();
    }

private:
    static constexpr double inhibition = 1.5;
    static constexpr std::size_t helper_neurons = 50;

    double per_item(const char* field, std::size_t item) const {
        const ArrayPtr values = options_.array(field);
        return values->values[values->size() == 1 ? 0 : item];
    }

    void inhibit(const End& target) {
        if (!options_.flag("inhibitable")) return;
        net_.connect(net_.port("inhibit"), target, {filled(target.slice.count, 1, -inhibition)});
    }

    void add_input() {
        Array keys = *options_.array("input_vectors");
        for (std::size_t item = 0; item < items_; ++item) {
            const double scale = per_item("input_scales", item);
            for (std::size_t i = 0; i < keys.columns(); ++i) keys(item, i) *= scale;
        }
        const End input = net_.add_port("input", keys.columns());
        net_.connect(input, similarities_, {share(std::move(keys))});
    }

    void add_items() {
        static const ProgramPtr soft_step = expr::compile("max(1 - exp(-15 * x), 0)", {{"x", {1}}});
        std::vector<double> offsets;
        for (std::size_t item = 0; item < items_; ++item) offsets.push_back(-per_item("threshold", item));
        const End bias = net_.add_constant("bias", std::move(offsets));
        for (std::size_t item = 0; item < items_; ++item) {
            const End ensemble = net_.add_ensemble(item_settings_, options_.count("n_neurons"), 1);
            net_.connect(part_of(similarities_, item), ensemble);
            net_.connect(part_of(bias, item), ensemble);
            net_.connect(ensemble, part_of(responses_, item), {.function = soft_step});
        }
    }

    /// Two stages that are on unless the one before inhibits them, so that a response becomes 0 or 1.
    End add_thresholds() {
        const Ensemble settings = detecting(defaults_, uniform(0.5, 1), uniform(0.75, 1.1));
        const End on = net_.add_constant("threshold_bias", std::vector(items_, 1.0));
        const auto add_stage = [&](const char* name, const End& inhibitor) {
            Maker stage = net_.add_network(name);
            stage.make_array(settings, helper_neurons, items_);
            net_.connect(on, stage.port("input"));
            net_.connect(inhibitor, stage.port("input"), {times(-10), usual_synapse()});
            return stage;
        };
        Maker last = add_stage("thresh_ens", add_stage("thresh_bias", responses_).port("output"));
        inhibit(last.port("input"));
        return last.port("output");
    }

    void add_output() {
        const Array& vectors = *options_.array("output_vectors");
        Array columns = Array::filled({vectors.columns(), items_});
        for (std::size_t item = 0; item < items_; ++item) {
            for (std::size_t i = 0; i < vectors.columns(); ++i) columns(i, item) = vectors(item, i);
        }
        net_.connect(responses_, net_.add_port("output", vectors.columns()), {share(std::move(columns))});
    }

    /// One more ensemble, which responses that add up to `least_response` switch off.
    void add_default_output() {
        constexpr double least_response = 0.5;
        const End ensemble = net_.add_ensemble(item_settings_, helper_neurons, 1);
        net_.connect(net_.add_constant("default_bias", {1}), ensemble);
        net_.connect(responses_, ensemble, {filled(1, items_, -1 / least_response), usual_synapse()});
        inhibit(ensemble);
        const std::vector<double>& vector = options_.array("default_output")->values;
        net_.connect(ensemble, net_.port("output"), {share(Array{{vector.size(), 1}, vector})});
    }

    Maker net_;
    const types::Object& options_;
    const Ensemble& defaults_;
    Ensemble item_settings_;
    std::size_t items_;
    End similarities_;
    End responses_;
};

}  // namespace

void make_associative_memory(Maker net, const types::Object& options, const Ensemble& settings) {
    AssociativeMemory(net, options, settings).make();
}

void make_input_gated_memory(Maker net, const types::Object& options, const Ensemble& settings) {
    const auto add_array = [&](const char* name, const char* silencing_port, double weight) {
        Maker array = net.add_network(name);
        array.make_array(settings, options.count("n_neurons"), options.count("dimensions"));
        const End neurons = array.port("neuron_input");
        net.connect(net.add_port(silencing_port, 1), neurons, {filled(neurons.slice.count, 1, weight)});
        return std::pair{array.port("input"), array.port("output")};
    };
    const auto [into_memory, memory] = add_array("mem", "reset", -3);
    const auto [into_difference, difference] = add_array("diff", "gate", -10);
    net.adopt_port("input", into_difference);
    net.adopt_port("output", memory);

    const ObjectPtr recurrent = options.object("recurrent_synapse");
    const ObjectPtr updating = options.is_set("difference_synapse") ? options.object("difference_synapse") : recurrent;
    net.connect(memory, into_memory, {times(options.number("feedback")), recurrent});
    net.connect(memory, into_difference, {times(-1), usual_synapse()});
    net.connect(difference, into_memory, {times(options.number("difference_gain")), updating});
}

}  // namespace nefsim::model::prebuilt
