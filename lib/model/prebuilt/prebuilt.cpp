#include "model/prebuilt/prebuilt.hpp"

#include "model/prebuilt/recipes.hpp"
#include "types/registry.hpp"

namespace nefsim::model {
namespace {

using namespace prebuilt;

void make_ensemble_array(Maker net, const PrebuiltRequest& request) {
    const types::Object& options = *request.network;
    net.make_array(request.ensemble, options.count("n_neurons"), options.count("n_ensembles"),
                   options.count("ens_dimensions"));
    net.port("output");
    for (const auto& [name, function] : request.outputs) net.add_output(name, function);
}

}  // namespace

const ObjectPtr& prebuilt::usual_synapse() {
    static const ObjectPtr synapse = types::lowpass(0.005);
    return synapse;
}

std::shared_ptr<Prebuilt> add_prebuilt(const PrebuiltRequest& request, Description& description) {
    static const std::map<std::string, void (*)(Maker, const types::Object&, const Ensemble&)> recipes{
        {"Product", make_product},
        {"CircularConvolution", make_circular_convolution},
        {"BasalGanglia", make_basal_ganglia},
        {"Thalamus", make_thalamus},
        {"AssociativeMemory", make_associative_memory},
        {"InputGatedMemory", make_input_gated_memory}};
    auto network = std::make_shared<Network>();
    network->name = request.name;
    network->where = request.where;
    network->seed = request.seed;
    network->noise_seed = request.noise_seed;
    const Maker net(*network, description);
    if (request.network->is("EnsembleArray")) {
        make_ensemble_array(net, request);
    } else {
        recipes.at(request.network->name())(net, *request.network, request.ensemble);
    }
    return network;
}

}  // namespace nefsim::model
