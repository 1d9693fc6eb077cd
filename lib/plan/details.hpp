// The part of a plan that the code generator and the plan's own methods need.
#pragma once
#include "plan/partial_sums.hpp"
#include "plan/plan.hpp"

namespace nefsim::plan {

struct Kernel {
    /// Its file in kernels/drivers.
    enum class Kind { stage, loop, threads, served };

    Kind kind = Kind::stage;
    std::uint32_t teams = 1;
    std::vector<std::uint32_t> forms;       // of the tasks that it runs; one for a stage
    std::vector<std::uint32_t> held_forms;  // each team can keep one task of each in registers
    bool resident = false;
    bool meets_host = false;

    /// Returns its place in `forms`.
    std::uint32_t add_form(std::uint32_t form) {
        const auto place = static_cast<std::uint32_t>(std::ranges::find(forms, form) - forms.begin());
        if (place == forms.size()) forms.push_back(form);
        return place;
    }
};

/// A part of what the host gives the device ahead of each block.
struct Feed {
    Digest digest;  // equal for those that write the same
    std::function<void(std::uint64_t first_step, std::uint32_t steps, std::byte* whole_feed)> fill;
};

/// The state of some elements of one operator. Each pack has its `variables` one after another.
/// Whatever a result depends on in the state buffer is recorded so, or checkpoints would lose it.
struct PackedState {
    ir::OperatorId op = 0;
    std::uint32_t first = 0, count = 0;  // elements of the operator
    std::uint32_t offset = 0;            // of the task's first pack
    std::uint32_t variables = 0;
    std::uint32_t skip = 0;  // the task's values that belong to other operators and come before these
    std::uint32_t step = 1;  // from one element's value to the next one's
    bool is_ring = false;    // step k overwrites variable k modulo their number

    /// In the state, of one variable of this piece's element `index`.
    std::size_t place(std::size_t variable, std::size_t index, std::size_t width) const {
        const std::size_t at = skip + index * step;
        return offset + (at / width * variables + variable) * width + at % width;
    }
};

/// A signal that is read with a delay, as the sum of `count` ranges that lie `stride` apart from `ref` on.
struct DelayedSignal {
    ir::SignalId signal = 0;
    std::uint32_t ref = 0, size = 0, count = 1, stride = 0;
};

struct Snapshot;

/// State that does not lie in packs. Both functions are given the whole state buffer.
struct UnpackedState {
    std::function<void(std::span<const std::byte>, Snapshot&)> read;
    std::function<void(const Snapshot&, std::span<std::byte>)> write;
};

struct LearnedMatrix {
    ir::Weights weights;
    std::string path;
    ir::MemberId member = 0;
    /// In the state: a pack with sums of the changes' sizes, and one with those of their rounding.
    std::vector<std::uint32_t> audits;
    std::string part{};        // its name, if the path has several arrays
    ir::ListingPtr listing{};  // if that is to be stored beside it
};

struct Details {
    Machine machine;
    std::vector<Form> forms;
    std::vector<Kernel> kernels;
    double small_argument_bound = 0;  // over all neurons
    std::vector<Fault> faults;        // in the order of their words, each with its operator's own cause
    std::vector<Feed> feeds;
    std::optional<std::uint32_t> mailbox;  // in the state, if there is a kernel of the kind `served`
    /// If one kernel that `meets_host` runs all regions: the entry with which it takes whole steps.
    std::optional<std::uint32_t> meetings;

    std::vector<LearnedMatrix> learned;
    std::vector<PackedState> states;
    std::vector<UnpackedState> unpacked_states;
    std::vector<DelayedSignal> delayed_signals;
    rows::Header header{};
};

/// An operator's word for a value that is not finite. The one below it is for a cause of its own.
constexpr std::uint32_t fault_word(std::uint32_t place_in_step) { return 3 + 2 * place_in_step; }

}  // namespace nefsim::plan
