#include "checkpoint/graph_format.hpp"

#include "checkpoint/fields.hpp"
#include "checkpoint/program_format.hpp"
#include "ir/verify.hpp"
#include "types/built_in.hpp"

namespace nefsim::checkpoint {

using types::DeviceFunction;
using types::NamedValues;

static void transfer(Column& at, ir::SparseMatrix& matrix) {
    fields(at, "row_starts", matrix.row_starts, "columns", matrix.columns, "values", matrix.values);
}

namespace {

struct Pools;

/// Those of the graph that this thread is transferring.
thread_local Pools* pools = nullptr;

struct Pools {
    explicit Pools(Column& at)
        : arrays(at["arrays"]), sparse(at["sparse_matrices"]), programs(at["expressions"]), files(at["files"]) {
        pools = this;
    }
    Pools(const Pools&) = delete;
    Pools& operator=(const Pools&) = delete;
    ~Pools() { pools = nullptr; }

    Pool<Array> arrays;
    Pool<ir::SparseMatrix> sparse;
    Pool<expr::Program> programs;
    Pool<std::string> files;
};

bool has_same_names(const std::vector<NamedValues>& a, const std::vector<NamedValues>& b) {
    return std::ranges::equal(a, b, {}, &NamedValues::name, &NamedValues::name);
}

/// The file has only the function's name, so its code is that of the release that reads it.
void link_built_in(const Column& at, DeviceFunction& function) {
    std::optional<DeviceFunction> known = types::built_in_neuron_function(function.name);
    if (!known) known = types::built_in_rule_function(function.name);
    at.require(
        known && has_same_names(known->parameters, function.parameters) && has_same_names(known->state, function.state),
        "names an unknown neuron type or learning rule");
    known->parameters = std::move(function.parameters);
    known->state = std::move(function.state);
    known->small_argument_bound = function.small_argument_bound;
    function = std::move(*known);
}

}  // namespace

static void transfer(Column& at, ArrayPtr& array) { pools->arrays.refer(at, array); }

static void transfer(Column& at, std::shared_ptr<const ir::SparseMatrix>& matrix) { pools->sparse.refer(at, matrix); }

static void transfer(Column& at, expr::ProgramPtr& program) { pools->programs.refer(at, program, transfer_program); }

static void transfer(Column& at, NamedValues& field) {
    fields(at, "name", field.name, "values", field.values);
    at.require(field.values && field.values->size() > 0, "has no values");
}

static void transfer(Column& at, DeviceFunction& function) {
    fields(at, "name", function.name, "parameters", function.parameters, "state", function.state, "further_inputs",
           function.further_inputs, "small_argument_bound", function.small_argument_bound, "equations",
           function.equations);
    if (at.is_reading() && !function.equations) link_built_in(at, function);
}

static void transfer(Column& at, ir::Term& term) {
    fields(at, "signal", term.signal, "from", term.from, "to", term.to, "count", term.count, "weight", term.weight,
           "delayed", term.delayed);
}

static void transfer(Column& at, ir::Input& input) { fields(at, "size", input.size, "terms", input.terms); }

static void transfer(Column& at, ir::Constant& op) { fields(at, "values", op.values, "output", op.output); }

static void transfer(Column& at, ir::Sum& op) { fields(at, "input", op.input, "output", op.output); }

static void transfer(Column& at, ir::FirstOrder& filter) { fields(at, "rate", filter.rate); }

static void transfer(Column& at, ir::StateSpace& filter) {
    fields(at, "a", filter.a, "b", filter.b, "c", filter.c, "d", filter.d);
}

static void transfer(Column& at, ir::MovingSum& filter) { fields(at, "taps", filter.taps); }

static void transfer(Column& at, ir::DelayLine& filter) { fields(at, "steps", filter.steps); }

static void transfer(Column& at, ir::Filter& op) {
    transfer_variant(at["dynamics"], op.dynamics, Named<ir::FirstOrder>{{}, "FirstOrder"},
                     Named<ir::StateSpace>{{}, "StateSpace"}, Named<ir::MovingSum>{{}, "MovingSum"},
                     Named<ir::DelayLine>{{}, "DelayLine"});
    fields(at, "input", op.input, "output", op.output);
}

template <class Product>
requires std::is_same_v<Product, ir::MatrixProduct> || std::is_same_v<Product, ir::SparseProduct>
static void transfer(Column& at, Product& op) {
    fields(at, "weights", op.weights, "input", op.input, "output", op.output);
}

static void transfer(Column& at, ir::Convolution& op) {
    fields(at, "kernel", op.kernel, "input_size", op.input_size, "output_size", op.output_size, "kernel_size",
           op.kernel_size, "strides", op.strides, "leading_pad", op.leading_pad, "input_channels", op.input_channels,
           "output_channels", op.output_channels, "groups", op.groups, "channels_last", op.channels_last, "transposed",
           op.transposed, "input", op.input, "output", op.output);
}

static void transfer(Column& at, ir::Expression& op) {
    fields(at, "expression", op.program, "inputs", op.inputs, "outputs", op.outputs);
}

static void transfer(Column& at, ir::PeriodicTable& op) { fields(at, "rows", op.rows, "output", op.output); }

static void transfer(Column& at, ir::Piecewise& op) {
    fields(at, "first_steps", op.first_steps, "coefficients", op.coefficients, "output", op.output);
}

static void transfer(Column& at, ir::Noise& op) {
    using enum ir::Law;
    // clang-format off
    transfer_named(at["law"], op.law, {
        {uniform, "uniform"}, {integer, "integer"}, {gaussian, "gaussian"}, {exponential, "exponential"},
        {choice, "choice"}, {interpolated, "interpolated"}, {sphere, "sphere"}, {sqrt_beta, "sqrt_beta"}});
    // clang-format on
    fields(at, "values", op.values, "entries", op.entries, "scale", op.scale, "seed", op.seed, "output", op.output);
}

static void transfer(Column& at, ir::Readout& readout) {
    fields(at, "weights", readout.weights, "output", readout.output);
}

static void transfer(Column& at, ir::Neurons& op) {
    fields(at, "count", op.count, "stages", op.stages, "bias", op.bias, "gain", op.gain, "encoders", op.encoders,
           "vector", op.vector, "gained", op.gained, "current", op.current, "further", op.further, "spike_height",
           op.spike_height, "activity", op.activity, "total_current", op.total_current, "states", op.states, "readouts",
           op.readouts);
}

static void transfer(Column& at, ir::Operand& operand) {
    using enum ir::Side;
    transfer_named(at["side"], operand.side, {{row, "row"}, {column, "column"}, {all, "all"}});
    fields(at, "input", operand.input);
}

static void transfer(Column& at, ir::Rule& rule) { fields(at, "change", rule.change, "operands", rule.operands); }

static void transfer(Column& at, ir::LearnedProduct& op) {
    fields(at, "weights", op.weights, "rules", op.rules, "input", op.input, "saved_as", op.saved_as, "output",
           op.output, "present_weights", op.present_weights);
}

static void transfer(Column& at, ir::WeightChange& op) {
    fields(at, "rows", op.rows, "columns", op.columns, "rule", op.rule, "weights", op.weights, "output", op.output);
}

static void transfer(Column& at, ir::Probe& op) {
    using enum Reduction;
    // clang-format off
    transfer_named(at["reduction"], op.reduction, {
        {none, "none"}, {mean, "mean"}, {sum, "sum"}, {min, "min"}, {max, "max"}, {rms, "rms"}, {last, "last"}});
    // clang-format on
    fields(at, "name", op.name, "input", op.input, "shape", op.shape, "period", op.sampling.period, "start",
           op.sampling.start, "end", op.sampling.end, "part_steps", op.sampling.part_steps, "event_height",
           op.event_height, "stored", op.stored);
}

static void transfer(Column& at, ir::Stop& op) { fields(at, "input", op.input); }

static void transfer(Column& at, ir::Operator& op) {
    fields(at, "member", op.member);
    transfer_variant(at, op.kind, Named<ir::Constant>{{}, "Constant"}, Named<ir::Sum>{{}, "Sum"},
                     Named<ir::Filter>{{}, "Filter"}, Named<ir::MatrixProduct>{{}, "MatrixProduct"},
                     Named<ir::SparseProduct>{{}, "SparseProduct"}, Named<ir::Convolution>{{}, "Convolution"},
                     Named<ir::Expression>{{}, "Expression"}, Named<ir::PeriodicTable>{{}, "PeriodicTable"},
                     Named<ir::Piecewise>{{}, "Piecewise"}, Named<ir::Noise>{{}, "Noise"},
                     Named<ir::Neurons>{{}, "Neurons"}, Named<ir::LearnedProduct>{{}, "LearnedProduct"},
                     Named<ir::WeightChange>{{}, "WeightChange"}, Named<ir::Probe>{{}, "Probe"},
                     Named<ir::Stop>{{}, "Stop"});
}

static void transfer(Column& at, ir::Member& member) {
    fields(at, "kind", member.kind, "name", member.name, "line", member.where.line, "column", member.where.column);
    pools->files.refer(at["file"], member.where.file);
}

static void transfer(Column& at, ir::Signal& signal) { fields(at, "size", signal.size, "initial", signal.initial); }

void transfer_graph(Column& at, ir::Graph& graph) {
    Pools own(at);
    fields(at, "dt", graph.dt, "members", graph.members, "signals", graph.signals, "operators", graph.operators);
    try {
        if (at.is_reading()) ir::verify(graph);
    } catch (const std::logic_error& flaw) {
        throw hdf5::Failure(flaw.what());
    }
}

}  // namespace nefsim::checkpoint
