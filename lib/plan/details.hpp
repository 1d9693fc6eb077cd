// The part of a plan that the code generator and the plan's own methods need.
#pragma once
#include <optional>

#include "expr/lowered.hpp"
#include "plan/machine.hpp"
#include "plan/state_map.hpp"

namespace nefsim::plan {

/// Everything that shapes the code of a task. Operators of one form share that code, whatever their sizes and numbers.
struct Form {
    std::string name;                    // for people
    std::vector<std::string> libraries;  // files under kernels/ that a program includes once
    std::vector<std::string> templates;  // files that it includes for each form, with the switches defined
    std::vector<std::pair<const char*, std::uint64_t>> switches;
    std::uint32_t tile_steps = 0;  // the steps of one task in a stage; 0 if it has state and must take them all in turn
    std::uint32_t registers = 0;   // about how many a task takes if it is held for a whole block

    // What the generator has to write calls for. Only their structure counts.
    std::vector<types::DeviceFunction> neuron_stages;
    std::optional<std::vector<ir::Rule>> rules;
    std::shared_ptr<const expr::Lowered> expression;
    std::size_t expression_inputs = 0, expression_results = 0;
};

struct Kernel {
    std::string name;
    bool is_loop = false;
    std::uint32_t teams = 1;
    std::vector<std::uint32_t> forms;       // of the tasks that it runs; one for a stage
    std::vector<std::uint32_t> held_forms;  // each team can keep one task of each in registers
    bool resident = false;
};

/// Two words a step from `offset` on: the row that a probe writes, and how many steps its reduction has seen.
struct SamplingFeed {
    ir::Sampling sampling;
    bool reduces = false;
    std::uint32_t offset = 0;
};

/// The results of `terms` for each step, each from its own offset on.
struct TimeFeed {
    expr::ProgramPtr terms;
    std::vector<std::uint32_t> offsets;
};

/// A part of a matrix, and how a kernel stores it.
struct MatrixTile {
    std::uint32_t first_row = 0, rows = 0, first_column = 0, columns = 0;
    std::uint32_t stored_rows = 0, stored_columns = 0;  // with padding
    std::uint32_t run = 1;                              // this many columns of one row lie together
    std::uint32_t offset = 0;

    std::size_t size() const { return static_cast<std::size_t>(stored_rows) * stored_columns; }
    std::size_t place(std::uint32_t row, std::uint32_t column) const {
        return (static_cast<std::size_t>(column / run) * stored_rows + row) * run + column % run;
    }
};

struct LearnedMatrix {
    std::string path;
    Shape shape;
    std::vector<MatrixTile> tiles;  // in the state
};

struct StateMap {
    std::vector<PackedState> packed;
    std::vector<std::pair<ir::OperatorId, LearnedMatrix>> matrices;
    std::vector<PartialSum> partial_sums;
    std::vector<std::uint32_t> refs;  // by signal; NOWHERE if it is not written
    std::uint32_t local_frame = 0, ring_frame = 0, ring_frames = 1;

    void add(const PackedState& piece) {
        if (piece.variables > 0 && piece.count > 0) packed.push_back(piece);
    }
};

struct Details {
    Machine machine;
    double dt = 0;
    std::vector<Form> forms;
    std::vector<Kernel> kernels;
    double small_argument_bound = 0;          // over all neurons
    std::vector<ir::MemberId> fault_members;  // in the order of the fault words
    std::vector<SamplingFeed> sampling_feeds;
    std::vector<TimeFeed> time_feeds;
    std::vector<LearnedMatrix> learned;
    StateMap state_map;
};

/// An operator's word for a value that is not finite. The one below it is for an index out of range.
constexpr std::uint32_t fault_word(std::uint32_t place_in_step) { return 3 + 2 * place_in_step; }

inline bool is_per_neuron(const types::NamedValues& parameter) { return parameter.values->size() > 1; }

}  // namespace nefsim::plan
