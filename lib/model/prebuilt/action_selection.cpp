#include "expr/program.hpp"
#include "model/prebuilt/recipes.hpp"
#include "types/registry.hpp"

namespace nefsim::model::prebuilt {
namespace {

struct Nucleus {
    End input;
    End output;  // max(input - threshold, 0)
};

Nucleus add_nucleus(Maker net, const char* name, const char* output, double threshold, const types::Object& options,
                    Ensemble settings) {
    settings.radius = 1.5;
    Maker array = net.add_network(name);
    array.make_array(responding_upwards(std::move(settings), uniform(threshold, 1)),
                     options.count("n_neurons_per_ensemble"), options.count("dimensions"));
    array.use_solver(types::make_object("NnlsL2nz"));
    const ProgramPtr excess =
        expr::compile("max(x - threshold, 0)", {{"x", {1}}}, expr::scope_of({{"threshold", times(threshold)}}));
    return {array.port("input"), array.add_output(output, excess)};
}

}  // namespace

// The model of Gurney, Prescott and Redgrave (2001), in neurons as by Stewart, Choo and Eliasmith (2010).
void make_basal_ganglia(Maker net, const types::Object& options, const Ensemble& settings) {
    const std::size_t actions = options.count("dimensions");
    net.require_room_for_weights(actions, actions);
    const Nucleus d1 = add_nucleus(net, "strD1", "func_str", 0.2, options, settings);
    const Nucleus d2 = add_nucleus(net, "strD2", "func_str", 0.2, options, settings);
    const Nucleus stn = add_nucleus(net, "stn", "func_stn", -0.25, options, settings);
    const Nucleus gpe = add_nucleus(net, "gpe", "func_gpe", -0.2, options, settings);
    const Nucleus gpi = add_nucleus(net, "gpi", "func_gpi", -0.2, options, settings);

    const End input = net.add_port("input", actions);
    if (const double bias = options.number("input_bias"); bias != 0) {
        net.connect(net.add_constant("bias", std::vector(actions, bias)), input, {.synapse = usual_synapse()});
    }
    net.connect(input, d1.input, {times(1.2)});
    net.connect(input, d2.input, {times(0.8)});
    net.connect(input, stn.input);

    const ObjectPtr gaba = options.object("gaba_config");
    net.connect(d1.output, gpi.input, {times(-1), gaba});
    net.connect(d2.output, gpe.input, {times(-1), gaba});
    net.connect(gpe.output, stn.input, {times(-1), gaba});
    net.connect(gpe.output, gpi.input, {times(-0.3), gaba});

    const Link diffuse_excitation{square_matrix(actions, 0.9, 0.9), options.object("ampa_config")};
    net.connect(stn.output, gpe.input, diffuse_excitation);
    net.connect(stn.output, gpi.input, diffuse_excitation);
    net.connect(gpi.output, net.add_port("output", actions), {times(options.number("output_weight"))});
}

void make_thalamus(Maker net, const types::Object& options, const Ensemble& settings) {
    const std::size_t actions = options.count("dimensions");
    net.require_room_for_weights(actions, actions);
    Maker array = net.add_network("actions");
    array.make_array(responding_upwards(settings, uniform(options.number("threshold"), 1)),
                     options.count("n_neurons_per_ensemble"), actions);
    const End input = array.port("input");
    const End output = array.port("output");
    net.adopt_port("input", input);
    net.adopt_port("output", output);
    net.connect(output, input, {square_matrix(actions, 0, -options.number("mutual_inhib")), usual_synapse()});
    net.connect(net.add_constant("bias", std::vector(actions, 1.0)), input, {.synapse = usual_synapse()});
}

}  // namespace nefsim::model::prebuilt
