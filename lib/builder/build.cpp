#include "builder/build.hpp"

#include "builder/assembly.hpp"
#include "builder/fingerprints.hpp"
#include "builder/members.hpp"
#include "builder/saved_build.hpp"
#include "support/progress.hpp"

namespace nefsim::builder {

Built build(const model::Description& description, const Options& options) {
    NodeCuts cuts = cut_cycles(description);
    Numbers numbers = make_numbers(description, options);
    std::set<std::size_t> instant;
    for (std::size_t i = 0; i < description.connections.size(); ++i) {
        const ir::ListingPtr& listing = numbers.connections[i].sparse.synapses.listing;
        if (listing && description.connections[i].delay_steps > 0 && listing->shortest_delay() == 0) instant.insert(i);
    }
    if (!instant.empty()) cuts = cut_cycles(description, instant);

    const Progress::Stage stage("connecting the members");
    Assembly assembly(description, numbers, options);
    start_nodes(assembly, cuts);
    start_ensembles(assembly);
    start_learning(assembly);
    mark_probed(assembly);
    for (std::size_t i = 0; i < description.connections.size(); ++i) {
        Progress::check();
        add_connection(assembly, i);
    }
    add_rules(assembly);
    add_probes(assembly);
    finish_nodes(assembly);
    finish_ensembles(assembly);

    Built built{.graph = std::move(assembly.graph),
                .warnings = std::move(assembly.warnings),
                .decoders_solved = numbers.decoders_solved,
                .decoders_cached = numbers.decoders_cached,
                .seconds = std::move(numbers.seconds)};
    for (const EnsembleNumbers& ensemble : numbers.ensembles)
        built.neurons += ensemble.gain ? ensemble.gain->size() : 0;
    built.fingerprints = fingerprints(description, numbers);
    if (options.save_build) built.saved = saved_build(description, numbers);
    return built;
}

}  // namespace nefsim::builder
