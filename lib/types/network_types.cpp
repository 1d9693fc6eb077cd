#include <fmt/format.h>

#include "support/counts.hpp"
#include "types/catalog.hpp"

namespace nefsim::types {
namespace {

using namespace fields;

Verdict check_associative_memory(const Object& memory) {
    const std::size_t items = memory.array("input_vectors")->rows();
    const ArrayPtr outputs = memory.array("output_vectors");
    if (outputs->rows() != items) {
        return Complaint{"output_vectors",
                         fmt::format("has {}, but input_vectors has {}", counted(outputs->rows(), "row"), items)};
    }
    for (const char* field : {"threshold", "input_scales"}) {
        const std::size_t given = memory.array(field)->size();
        if (given != 1 && given != items)
            return Complaint{field, fmt::format("has {} values for {}", given, counted(items, "item"))};
    }
    const ArrayPtr fallback = memory.array("default_output");
    if (!fallback || fallback->size() == outputs->columns()) return {};
    return Complaint{"default_output",
                     fmt::format("has {}, but the output has {}", describe(fallback->shape), outputs->columns())};
}

Type associative_memory() {
    Field output_vectors = array("output_vectors", none, {2, 2}, "A row for each item: what it gives");
    output_vectors.nullable = false;
    output_vectors.fallback_from = "input_vectors";
    return {.name = "AssociativeMemory",
            .description = "Gives the output vectors of the items that `input` resembles.",
            .fields = {array("input_vectors", required, {2, 2}, "A row for each item: what it responds to"),
                       output_vectors, whole("n_neurons", 50, positive_count, "For each item"),
                       array("threshold", 0.3, {0, 1}, "The similarity at which an item responds"),
                       array("input_scales", 1, {0, 1}, "Multiplies an item's similarity"),
                       flag("inhibitable", false, "Adds the port `inhibit`, which silences the memory"),
                       array("default_output", none, {1, 1}, "The output while no item responds"),
                       flag("wta", false, "Whether the items inhibit one another, so that one wins"),
                       flag("threshold_output", false, "Whether each item's response is made all or nothing")},
            .check = check_associative_memory};
}

void add_pointer_networks(Catalog& catalog) {
    const auto add = [&](Type type) { catalog.add(Category::network, std::move(type)); };
    const Field product_neurons =
        whole("neurons_per_dimension", 200, positive_count, "For each product of two numbers");
    add({.name = "State",
         .description = "Passes a semantic pointer from `input` to `output`, and with feedback remembers it.",
         .fields = {
             whole("neurons_per_dimension", 50, positive_count, "For each element of the pointer"),
             whole("subdimensions", none, positive_count,
                   "Of each ensemble; if null, the largest number up to 16 that divides the vocabulary's"),
             flag("represent_cc_identity", true, "Whether element 0 has an ensemble of its own, which can hold a 1"),
             number("feedback", 0, any, "The strength of the loop; 1 holds the pointer"),
             object("feedback_synapse", catalog.make("Lowpass", {{"tau", 0.1}}), Category::synapse,
                    "The synapse of the loop")}});
    add({.name = "Scalar",
         .description = "Passes one number from `input` to `output`.",
         .fields = {whole("n_neurons", 50, positive_count, "Of its ensemble")}});
    add({.name = "Bind",
         .description = "Binds the semantic pointers `input_a` and `input_b`.",
         .fields = {product_neurons, flag("unbind_left", false, "Whether to invert input_a first"),
                    flag("unbind_right", false, "Whether to invert input_b first")}});
    add({.name = "Compare",
         .description = "Gives the dot product of the semantic pointers `input_a` and `input_b`.",
         .fields = {product_neurons}});
    add({.name = "Cleanup",
         .description = "Gives the semantic pointers whose keys `input` resembles, each at full strength.",
         .fields = {
             of_kind(FieldKind::pointers, "mapping", none,
                     "A list of words, or an object from keys to the pointers that they give; all words if null"),
             number("threshold", 0.3, any, "The similarity at which a key matches"),
             flag("wta", false, "Whether only the best match responds"),
             whole("n_neurons", 50, positive_count, "For each key")}});
}

}  // namespace

void add_networks(Catalog& catalog) {
    const auto add = [&](Type type) { catalog.add(Category::network, std::move(type)); };
    const auto count = [](const char* name, const Fallback& fallback, const char* description) {
        return whole(name, fallback, positive_count, description);
    };
    const auto filter = [&](double tau) { return catalog.make("Lowpass", {{"tau", tau}}); };
    const Field n_neurons = count("n_neurons", required, "For each ensemble");
    const Field product_neurons = count("n_neurons", required, "For each product of two numbers");
    const Field dimensions = count("dimensions", required, "Of the vectors");
    const Field actions = count("dimensions", required, "The number of actions");
    const Field input_magnitude = number("input_magnitude", 1, above(0), "The expected size of the inputs");

    add({.name = "EnsembleArray",
         .description = "Like ensembles that each represent a part of `input`. It also takes an ensemble's fields.",
         .fields = {n_neurons, count("n_ensembles", required, "The number of ensembles"),
                    count("ens_dimensions", 1, "For each ensemble"),
                    of_kind(FieldKind::functions, "outputs", none,
                            "More ports, each with the function that it decodes")},
         .takes_ensemble_fields = true});
    add({.name = "Product",
         .description = "Multiplies `input_a` and `input_b`, element by element.",
         .fields = {product_neurons, dimensions, input_magnitude}});
    add({.name = "CircularConvolution",
         .description = "Binds `input_a` and `input_b` by circular convolution.",
         .fields = {product_neurons, dimensions, flag("invert_a", false, "Whether to unbind input_a instead"),
                    flag("invert_b", false, "Whether to unbind input_b instead"), input_magnitude}});
    add({.name = "BasalGanglia",
         .description = "Selects an action: `output` is near 0 for the highest `input`, and negative for the others.",
         .fields = {actions, count("n_neurons_per_ensemble", 100, "For each action in each nucleus"),
                    number("output_weight", -3, any, "Multiplies the output"),
                    number("input_bias", 0, any, "Added to every input"),
                    synapse("ampa_config", filter(0.002), "The synapse of the excitatory connections"),
                    synapse("gaba_config", filter(0.008), "The synapse of the inhibitory connections")}});
    add({.name = "Thalamus",
         .description = "Turns the output of the basal ganglia into 1 for the selected action and 0 for the others.",
         .fields = {actions, count("n_neurons_per_ensemble", 50, "For each action"),
                    number("mutual_inhib", 1, any, "How strongly the actions inhibit one another"),
                    number("threshold", 0, {.high = 1}, "The value below which an action is silent")}});
    add(associative_memory());
    add({.name = "InputGatedMemory",
         .description = "Follows `input` while `gate` is 0, and holds its value while `gate` is 1. `reset` clears it.",
         .fields = {n_neurons, dimensions, number("feedback", 1, any, "The strength of the memory's loop"),
                    number("difference_gain", 1, any, "How fast the memory follows the input"),
                    synapse("recurrent_synapse", filter(0.1), "The synapse of the loop"),
                    synapse("difference_synapse", none, "The synapse into the memory; recurrent_synapse if null")}});
    add_pointer_networks(catalog);
}

}  // namespace nefsim::types
