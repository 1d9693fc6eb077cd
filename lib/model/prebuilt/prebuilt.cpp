#include "model/prebuilt/prebuilt.hpp"

#include "model/prebuilt/recipes.hpp"
#include "types/registry.hpp"

namespace nefsim::model {

using namespace prebuilt;

const ObjectPtr& prebuilt::usual_synapse() {
    static const ObjectPtr synapse = types::lowpass(0.005);
    return synapse;
}

void add_prebuilt(Prebuilt& network, const types::Object& options, const Ensemble& settings, const Extras& extras,
                  Description& description) {
    static const std::map<std::string, void (*)(Maker, const types::Object&, const Ensemble&)> recipes{
        {"Product", make_product},
        {"Scalar", make_scalar},
        {"CircularConvolution", make_circular_convolution},
        {"BasalGanglia", make_basal_ganglia},
        {"Thalamus", make_thalamus},
        {"AssociativeMemory", make_associative_memory},
        {"InputGatedMemory", make_input_gated_memory}};
    Maker net(network, description);
    if (options.is("State")) return make_state(net, options, settings, extras.pointer_size);
    if (options.is("Bind")) return make_bind(net, options, settings, extras.pointer_size);
    if (options.is("Compare")) return make_compare(net, options, settings, extras.pointer_size);
    if (options.is("Cleanup")) return make_cleanup(net, options, settings, extras.keys, *extras.values);
    if (!options.is("EnsembleArray")) return recipes.at(options.name())(net, options, settings);
    net.make_array(settings, options.count("n_neurons"), options.count("n_ensembles"), options.count("ens_dimensions"));
    net.port("output");
    for (const auto& [name, function] : extras.outputs) net.add_output(name, function);
}

}  // namespace nefsim::model
