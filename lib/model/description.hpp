// A checked model as flat plain data: parameters, `for`, files and prebuilt networks are already expanded.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/reduction.hpp"
#include "support/array.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/provenance.hpp"

namespace nefsim::expr {
class Program;
}
namespace nefsim::types {
struct Object;
}

namespace nefsim::model {

using Seed = std::uint32_t;
using ObjectPtr = std::shared_ptr<const types::Object>;  // members that use one value mostly share the pointer
using ProgramPtr = std::shared_ptr<const expr::Program>;

/// The seed of the member `name` in a network with the seed `parent`: FNV-1a of "<parent>/<name>", modulo 2^31 - 1.
Seed derived_seed(Seed parent, std::string_view name);

/// Given numbers, a distribution to draw them from, or neither.
struct Values {
    ArrayPtr array;
    ObjectPtr distribution;

    explicit operator bool() const { return array || distribution; }
};

/// Which elements of an end are used. Indices are never negative and always in range.
struct Slice {
    enum class Form : std::uint8_t { whole, range, list };  // as written: no index, `i` or `a:b:c`, `[i, j]`

    Form form = Form::whole;
    std::size_t count = 0;
    std::size_t start = 0;
    std::ptrdiff_t step = 1;
    std::shared_ptr<const std::vector<std::size_t>> indices;  // Form::list only; may hold repeats

    static Slice whole(std::size_t size) { return {Form::whole, size, 0, 1, nullptr}; }
    static Slice range(std::size_t start, std::size_t count, std::ptrdiff_t step = 1) {
        return {Form::range, count, start, step, nullptr};
    }
    std::size_t operator[](std::size_t i) const {
        return indices ? (*indices)[i] : start + static_cast<std::size_t>(static_cast<std::ptrdiff_t>(i) * step);
    }
};

/// An end of a connection, or the target of a probe.
struct End {
    enum class Kind : std::uint8_t {
        node,          // nodes[index]
        ensemble,      // ensembles[index], its vector
        neurons,       // ensembles[index].neurons
        neuron_input,  // the further input number `port` of the equations of ensembles[index]
        neuron_state,  // the state number `port` of the neurons of ensembles[index]; `pre` only
        connection,    // connections[index]; probes only
        rule,          // connections[index].rules[port]
    };

    Kind kind = Kind::node;
    std::size_t index = 0;
    std::size_t port = 0;
    Slice slice;  // `count` is 0 for a probed matrix or connection weights, which cannot be sliced
};

/// What every member has.
struct Member {
    std::string name;  // full and dotted, such as "motor.plan"
    Location where;
};

struct Node : Member {
    enum class Kind : std::uint8_t { pass_through, constant, expression, process, synapse };

    Kind kind = Kind::pass_through;
    std::size_t size_in = 0;
    std::size_t size_out = 0;
    ArrayPtr constant;  // a vector of size_out
    /// Of t and the variables (x if size_in > 0, state...), with the results (output, new state...).
    ProgramPtr program;
    std::vector<std::pair<std::string, ArrayPtr>> state;  // names and initial values
    ObjectPtr object;                                     // the process or synapse
    Seed noise_seed = 0;  // the process's own seed, or else derived from the model's noise_seed
};

/// Null and empty fields take Nengo's defaults; `Ensemble{}` with its sizes set is a default ensemble.
struct Ensemble : Member {
    std::size_t n_neurons = 0;
    std::size_t dimensions = 0;
    double radius = 1;
    bool normalize_encoders = true;
    Values encoders;    // n x d; empty: ScatteredHypersphere(surface=true)
    Values intercepts;  // a scalar for all, or n; empty: Uniform(-1, 0.9)
    Values max_rates;   // a scalar or n; empty: Uniform(200, 400)
    Values gain;        // a scalar or n; both or neither of gain and bias
    Values bias;
    Values eval_points;  // m x d; empty: ScatteredHypersphere()
    std::optional<std::size_t> n_eval_points;
    ObjectPtr neuron_type;  // never null in a finished description
    ObjectPtr noise;        // a process, or null
    Seed seed = 0;
    Seed noise_seed = 0;   // from the model's noise_seed and `name`: for stochastic spiking, and `noise` without a seed
    std::string made_for;  // if it is generated: the network, route or rule that was written

    /// What a message puts before one of its keys.
    std::string key_prefix() const { return made_for.empty() ? "ensembles." + name + "." : made_for + ": "; }
};

struct Transform {
    enum class Kind : std::uint8_t {
        none,
        dense,   // `values`: a scalar, a vector of size_out, a size_out x size_mid matrix, or a distribution
        object,  // `object`: Sparse, Convolution or ConvolutionTranspose. Dense is always unwrapped
    };

    Kind kind = Kind::none;
    Values values;
    ObjectPtr object;
};

struct Rule {
    ObjectPtr type;
    std::size_t size_in = 0;  // of the rule's input; 0 if it has none
};

/// The name is as written, or else "<pre>-><post>" with "#2", "#3" for repeats; both after the network's prefix.
struct Connection : Member {
    bool named = false;
    End pre;
    End post;
    std::size_t size_in = 0;   // after the pre slice
    std::size_t size_mid = 0;  // after the function
    std::size_t size_out = 0;  // after the transform
    ProgramPtr function;       // of x; or null
    ArrayPtr targets;          // instead of `function`: eval points x size_mid
    Transform transform;
    ObjectPtr synapse;  // null: none
    ObjectPtr solver;   // null: LstsqL2()
    /// The solver has `weights` set, and it has effect: from an ensemble that is not Direct to an ensemble.
    bool full_weights = false;
    Values eval_points;  // m x d; empty: those of the ensemble
    bool scale_eval_points = true;
    std::vector<Rule> rules;
    /// With `delays`, the least that a synapse can get; for an expression, 1 until the synapses are known.
    std::uint64_t delay_steps = 0;
    Values delays;  // in seconds, if each synapse has its own
    Seed seed = 0;
};

struct Probe : Member {
    End target;
    std::string attr;   // never empty: "output", "decoded_output", "voltage", "weights", a node's state, ...
    ObjectPtr synapse;  // null: none
    ObjectPtr solver;   // for decoded_output; null: LstsqL2()
    std::optional<double> sample_every;  // seconds, like the next three
    double start = 0;
    std::optional<double> end;
    std::optional<double> every;
    Reduction reduce = Reduction::none;
    bool events = false;
    Seed seed = 0;
    ArrayPtr directions;              // if set, it records the dot product of its value with each row
    std::vector<std::string> labels;  // one for each value of a sample, or none
    std::string unit;
};

struct Stop {
    Probe probe;      // named "stop"
    ProgramPtr when;  // a scalar of t and x
};

struct Description {
    double dt = 0.001;
    double duration = 1;
    Seed seed = 0;
    Seed noise_seed = 1;

    // The order never depends on the order of keys in a file.
    std::vector<Node> nodes;
    std::vector<Ensemble> ensembles;
    std::vector<Connection> connections;
    std::vector<Probe> probes;
    std::optional<Stop> stop;

    std::string json;                   // the model, with overrides applied
    std::vector<Parameter> parameters;  // of the top level, by name
    std::vector<InputFile> inputs;      // the model file first
    std::vector<Problem> warnings;

    bool uses_trial = false;  // the value in ReadOptions, and not a name that hides it

    /// round(duration / dt), ties to even.
    std::uint64_t steps() const;
    /// "memory", "memory.neurons" or "channel.learning_rule", without the slice.
    std::string name_of(const End& end) const;
    /// "the connection from a to b", or "the connection channel, from a to b".
    std::string describe(const Connection& connection) const;
};

}  // namespace nefsim::model
