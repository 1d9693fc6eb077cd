// What the planner asks of each kind of operator. lib/lower has the answers.
#pragma once
#include <functional>
#include <optional>
#include <span>

#include "ir/graph.hpp"
#include "support/hash.hpp"

namespace nefsim::plan {

class Emitter;
class PartialSums;
struct Work;

using OperatorIds = std::span<const ir::OperatorId>;

/// Rough figures for one step of an operator, and where in a step it may stand.
struct Price {
    double cost = 0;  // in the units of `Tuning::group_rate`
    double flops = 0;
    double bytes = 0;           // read or written in each step
    double array_bytes = 0;     // of weights and state, which a stage may keep in registers or cache
    double shared_bytes = 0;    // those of them that one task can use for several runs of a batch
    double serial_share = 0;    // of `Tuning::step_latency`, if it has state and must take its steps in turn
    bool is_divisible = false;  // it can be cut into as many tasks as the device has use for
    bool fills_gaps = false;    // in lockstep it may wait for a phase whose teams have nothing to do
    bool exchanges = false;     // its lanes wait for one another, or exchange more than sums

    const Array* steady_values = nullptr;    // if its output is these in every step, and nothing runs
    std::uint32_t joins_from = UINT32_MAX;   // it is better run inside the loop that writes it a signal of this size
    bool trails_loop = false;                // or inside any loop that writes all that it reads
    std::optional<std::uint32_t> host_turn;  // if the host computes it within the step: its place among such
    std::function<std::uint64_t(std::uint32_t block_steps)> sample_bytes;  // if it is for the host to read
    double other_bytes = 0;      // that it keeps on the device, beside its `ir::Weights`, signals and packed state
    double sharing_seconds = 0;  // that a step loses to moving its values between cores, if threads share its loop
};

/// A model's own equations, as a form's templates call them.
struct Calls {
    std::string text;
    std::vector<std::uint32_t> instructions;  // the same for the general kernel; none if that cannot run them
    std::uint64_t workspace = 0;              // the values that it needs for those
};

/// Everything that shapes the code of a task. Operators of one form share that code, whatever their sizes and numbers.
struct Form {
    std::string name;                    // for people
    std::vector<std::string> templates;  // files that are included with the switches defined. None: nothing runs
    std::vector<std::pair<const char*, std::uint64_t>> switches;
    std::uint32_t tile_steps = 0;  // the steps of one task in a stage; 0 if it has state and must take them all in turn
    std::uint32_t registers = 0;   // about how many a task takes if it is held for a whole block
    std::uint32_t sums = 0;        // the most packs that it gives to `store_pack_sums`
    std::vector<std::string> libraries;  // files that a program includes once

    std::function<Calls()> calls;
    Digest calls_digest;  // equal where those are

    /// Equal where the code is equal.
    Digest digest() const;
};

/// Turns the operators of one kind into tasks. One object serves one plan, and may keep what it has decided.
/// The graph must satisfy `ir::verify` after each call.
class Lowering {
public:
    virtual ~Lowering() = default;

    /// Gives an operator what its kernel assumes. It is called again after tiling, which rewrites inputs.
    virtual void legalize(ir::OperatorId id) = 0;
    /// Without reading its inputs and writing its outputs.
    virtual Price price(ir::OperatorId id) const = 0;
    /// Decides how all operators of the kind are cut up. Only this and `legalize` may change the order of a sum.
    virtual void tile(OperatorIds ids, PartialSums& sums) = 0;
    virtual Form form(ir::OperatorId id) const = 0;
    /// Adds the tasks of operators that have one form and run at the same time.
    virtual void emit(Emitter& out, OperatorIds ids) = 0;
};

/// One for each alternative of `ir::Kind`.
using Lowerings = std::vector<std::unique_ptr<Lowering>>;

}  // namespace nefsim::plan
