// The kinds of operator. Each writes whole signals, and no signal has two writers.
// An output that is `no_signal` is not computed.
#pragma once
#include <array>
#include <string>
#include <variant>

#include "ir/input.hpp"
#include "ir/sampling.hpp"
#include "support/array.hpp"
#include "types/device_function.hpp"

namespace nefsim::ir {

/// The same values in every step. It is never read with a delay.
struct Constant {
    ArrayPtr values;
    SignalId output = no_signal;
};

/// Gives its input a name, as a pass-through node does.
struct Sum {
    Input input;
    SignalId output = no_signal;
};

/// y += rate * (u - y), as Lowpass is. A rate of 1 passes u on.
struct FirstOrder {
    double rate = 1;
    auto operator<=>(const FirstOrder&) const = default;
};

/// y = c x + d u, and then x += a x + b u: `a` is the transition matrix less the identity, which keeps slow poles
/// accurate in float32.
struct StateSpace {
    std::vector<double> a;  // order x order, by rows
    std::vector<double> b;
    std::vector<double> c;
    double d = 0;
    auto operator<=>(const StateSpace&) const = default;
};

/// y[k] = sum over j of taps[j] * u[k - j].
struct MovingSum {
    std::vector<double> taps;
    auto operator<=>(const MovingSum&) const = default;
};

/// y[k] = u[k - steps], with steps >= 1.
struct DelayLine {
    std::uint32_t steps = 1;
    auto operator<=>(const DelayLine&) const = default;
};

using Dynamics = std::variant<FirstOrder, StateSpace, MovingSum, DelayLine>;

/// A linear filter on each element, starting from zero. Its output already depends on the input of the same step, so
/// the target of a synapse reads it delayed.
struct Filter {
    Dynamics dynamics;
    Input input;
    SignalId output = no_signal;
};

/// output = weights * input.
struct MatrixProduct {
    ArrayPtr weights;
    Input input;
    SignalId output = no_signal;
};

/// Compressed rows. A pair may occur more than once.
struct SparseMatrix {
    std::vector<std::uint64_t> row_starts;  // one more than there are rows
    std::vector<std::uint32_t> columns;
    std::vector<double> values;
};

struct SparseProduct {
    std::shared_ptr<const SparseMatrix> weights;
    Input input;
    SignalId output = no_signal;
};

/// A convolution or its transpose over two axes. With one axis, the first has length 1.
struct Convolution {
    using Pair = std::array<std::uint32_t, 2>;
    ArrayPtr kernel;  // kernel_size[0] x kernel_size[1] x (input_channels / groups) x output_channels
    Pair input_size{}, output_size{}, kernel_size{}, strides{}, leading_pad{};
    std::uint32_t input_channels = 1, output_channels = 1, groups = 1;
    bool channels_last = true;
    bool transposed = false;
    Input input;
    SignalId output = no_signal;
};

/// An expression of t and the inputs, which are its other variables in order. Each result is flattened into an output.
/// A node's state is an output that the same operator reads delayed.
struct Expression {
    std::shared_ptr<const expr::Program> program;
    std::vector<Input> inputs;
    std::vector<SignalId> outputs;
};

/// In step k, row k modulo the number of rows.
struct PeriodicTable {
    ArrayPtr rows;
    SignalId output = no_signal;
};

/// In step k, with j the last piece that starts at or before k, the polynomial of piece j at (k - first_steps[j]) * dt.
struct Piecewise {
    std::vector<std::uint64_t> first_steps;  // strictly rising from 0
    ArrayPtr coefficients;                   // pieces x (degree + 1) x size, the constant first
    SignalId output = no_signal;
};

/// How a step's noise is drawn, with `values` holding what each law lists.
enum class Law {
    uniform,       // low, high
    integer,       // low, high
    gaussian,      // mean, deviation
    exponential,   // scale, shift, largest value
    choice,        // N cumulative weights, then N options of 1 value (drawn per element) or of `size` values
    interpolated,  // N cumulative probabilities, then N values
    sphere,        // smallest magnitude, which is 1 for the surface
    sqrt_beta,     // a, b, and 1 if the sign is random: the root of a Beta(a, b) variate
};

/// A fresh sample in each step, times `scale`. It depends on the seed, the step and the element alone.
struct Noise {
    Law law = Law::uniform;
    std::vector<double> values;
    std::uint32_t entries = 0;  // N
    double scale = 1;
    std::uint32_t seed = 0;
    SignalId output = no_signal;
};

/// Rows of weights on the activities that are applied inside the neurons' own kernel.
struct Readout {
    ArrayPtr weights;  // rows x n
    SignalId output = no_signal;
};

/// J = bias + encoders * vector + gain * gained + current. The first stage turns J into its output, each later stage
/// takes the output of the one before, and the last gives the activity.
struct Neurons {
    std::uint32_t count = 0;
    std::vector<types::DeviceFunction> stages;
    ArrayPtr bias;
    ArrayPtr gain;
    ArrayPtr encoders;  // count x vector.size, scaled; null if vector.size is 0
    Input vector;
    Input gained;
    Input current;
    std::vector<Input> further;  // those of all stages, in order
    double spike_height = 0;     // if above 0, every activity is a whole multiple of it, and most are 0

    SignalId activity = no_signal;
    SignalId total_current = no_signal;
    std::vector<SignalId> states;  // after the step; one for each state of all stages, in order
    std::vector<Readout> readouts;
};

/// What a rule's operand holds one value for.
enum class Side { row, column, all };

struct Operand {
    Side side = Side::row;
    Input input;
};

/// Gives the change of one weight.
struct Rule {
    types::DeviceFunction change;
    std::vector<Operand> operands;
};

/// From step 2 on, first adds every rule's change to the weights, all from the old weights; so operands that are not
/// constant are read delayed. Then output = weights * input.
struct LearnedProduct {
    ArrayPtr weights;  // at the start
    std::vector<Rule> rules;
    Input input;
    std::string saved_as;  // the path of the final weights in the result, or empty
    SignalId output = no_signal;
    SignalId present_weights = no_signal;  // those that this step used, by rows
};

/// A rule's change as a signal of rows x columns values. It exists only for probes.
struct WeightChange {
    std::uint32_t rows = 0, columns = 0;
    Rule rule;
    Input weights;
    SignalId output = no_signal;
};

struct Probe {
    std::string name;
    Input input;
    Shape shape;  // of one sample
    Sampling sampling;
    Reduction reduction = Reduction::none;
    double event_height = 0;  // if above 0, each multiple of it is stored as an event
    bool stored = true;       // false if the command line left it out; it still keeps its sources alive
};

/// Ends the run after the first step in which its input, one value, is not 0.
struct Stop {
    Input input;
};

/// A function of t and the input that the host calls once in each step. It may have side effects, so it is never
/// dropped, merged or folded.
struct HostCall {
    std::uint32_t function = 0;  // its place among those given to the simulator; also orders independent calls
    bool ahead = false;          // a pure function of t alone, which may be called a block early
    Input input;
    SignalId output = no_signal;
};

using Kind = std::variant<Constant, Sum, Filter, MatrixProduct, SparseProduct, Convolution, Expression, PeriodicTable,
                          Piecewise, Noise, Neurons, LearnedProduct, WeightChange, Probe, Stop, HostCall>;

}  // namespace nefsim::ir
