// The second half of a build: the graph while it is being put together.
// Members first get their output signals, connections and probes then read those and add terms to inputs, and the
// members' own operators come last, when their inputs are complete and it is known which outputs are read.
#pragma once
#include <map>
#include <optional>

#include "builder/build.hpp"
#include "builder/cycles.hpp"
#include "builder/numbers.hpp"
#include "ir/terms.hpp"

namespace nefsim::builder {

struct NodeWiring {
    ir::Input input;
    ir::SignalId output = ir::no_signal;
    std::vector<ir::SignalId> states;
    std::unique_ptr<ir::Definition> parts;  // the output in terms of its parts, if the node is cut
};

struct EnsembleWiring {
    ir::Input vector;    // x
    ir::Input factored;  // from connections with full weights that were left as decoders and encoders
    ir::Input gained;
    ir::Input current;
    std::vector<ir::Input> further;

    // Each of these exists only once it is asked for.
    ir::SignalId output = ir::no_signal;  // the activity, or the value of a Direct ensemble
    ir::SignalId named_vector = ir::no_signal;
    ir::SignalId total_current = ir::no_signal;
    std::vector<ir::SignalId> states;
    ir::OperatorId learned_encoders = ir::no_operator;
};

struct RuleWiring {
    ir::Input input;
    ir::SignalId named_input = ir::no_signal;
    ir::OperatorId product = ir::no_operator;        // the LearnedProduct that it changes
    ir::Rule present;                                // on the values of this step, so that it gives this step's change
    std::map<std::string, ir::Input> traces;         // by the names under which they are probed
    ir::OperatorId gamma_product = ir::no_operator;  // these two are for RLS
    ir::Rule gamma_present;
};

struct ConnectionWiring {
    bool output_probed = false;
    bool weights_probed = false;
    ir::Input output;  // kept only if it is probed
    ir::OperatorId learned_weights = ir::no_operator;
    std::vector<RuleWiring> rules;
};

class Assembly {
public:
    Assembly(const model::Description& model, const Numbers& built_numbers, const Options& build_options);

    const model::Description& description;
    const Numbers& numbers;
    const Options& options;
    ir::Graph graph;
    std::vector<Problem> warnings;
    std::vector<NodeWiring> nodes;
    std::vector<EnsembleWiring> ensembles;
    std::vector<ConnectionWiring> connections;

    static ir::MemberId node_member(std::size_t node) { return static_cast<ir::MemberId>(node); }
    ir::MemberId ensemble_member(std::size_t ensemble) const { return node_member(nodes.size() + ensemble); }
    ir::MemberId connection_member(std::size_t index) const { return ensemble_member(ensembles.size() + index); }
    ir::MemberId probe_member(std::size_t probe) const { return connection_member(connections.size() + probe); }

    bool is_changeable(const char* kind, const std::string& name) const {
        return !options.changeable.empty() && options.changeable.contains(kind + name);
    }

    /// Throws Error if no signal can be that long.
    ir::SignalId add_signal(std::size_t size, ir::MemberId member);
    /// Returns `signal`, after making it if it is `no_signal`.
    ir::SignalId on_demand(ir::SignalId& signal, std::size_t size, ir::MemberId member);

    /// Adds an operator that has one output, of this size, and returns all of that.
    template <class Kind>
    ir::Input add(Kind kind, std::size_t size, ir::MemberId member) {
        const ir::SignalId output = kind.output = add_signal(size, member);
        graph.add(std::move(kind), member);
        return graph.whole(output);
    }
    ir::Input constant(ArrayPtr values, ir::MemberId member);
    ir::Input product(ArrayPtr matrix, ir::Input input, ir::MemberId member);
    /// Without the step of delay; `input` itself if `synapse` is null.
    ir::Input filtered(const model::ObjectPtr& synapse, ir::Input input, ir::MemberId member);
    /// The first result of `program`. Inputs beyond its variables are ignored.
    ir::Input evaluated(const model::ProgramPtr& program, std::vector<ir::Input> inputs, ir::MemberId member);
    const ir::Dynamics& dynamics(const types::Object& synapse, ir::MemberId member);
    ir::SignalId add_process(const types::Object& process, std::size_t size, model::Seed seed, ir::MemberId member);

    /// `error`, as a fault of this member.
    Error blame(const Error& error, ir::MemberId member) const;

private:
    std::map<Digest, ir::Dynamics> dynamics_;
};

}  // namespace nefsim::builder
