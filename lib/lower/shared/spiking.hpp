// What the lowerings of spiking networks share.
#pragma once
#include <numeric>

#include "lower/shared/kind.hpp"

namespace nefsim::plan::rows {
#include "kernels/synapses/rows.cl"
}

namespace nefsim::lower {

/// A form with these files of kernels/operators, and the libraries of kernels/synapses.
Form spiking_form(const char* name, std::initializer_list<const char*> files, decltype(Form::switches) switches = {});
void add_spiking_libraries(Form& form);

/// Whether teams add to any row, with atomics. Otherwise each task owns some rows.
inline bool adds_atomically(const Machine& machine) { return machine.tuning.lanes > 1; }

/// Of neurons, in one step. Networks that are wired neuron by neuron fire at about 10 Hz.
inline double share_of_spikes(const ir::Graph& graph) { return std::min(10 * graph.dt, 1.0); }

/// Has the bits of a contiguous input found: by its neurons if they can. Only for `legalize`.
ir::BitRange find_bits(Work& work, const ir::Input& spikes, OperatorId reader);

/// Those that its neurons find anyway, if there are any.
ir::BitRange bits_at_hand(const Work& work, const ir::Input& spikes);

/// For a neuron's inlet.
rows::Inlet place_of_inlet(Emitter& out, const ir::Input& inlet);

/// Reads one value of a signal, so as to run after its writer, or with a delay in one loop with it.
inline ir::Input waiting_for(ir::SignalId signal, bool delayed = false) { return ir::Input::whole(signal, 1, delayed); }

/// A lowering that makes `ir::Chore`s.
class HasChores {
public:
    virtual Price price_chore(const ir::Chore& chore) const = 0;
    virtual Form chore_form(const ir::Chore& chore) const = 0;
    virtual void emit_chore(Emitter& out, OperatorId id, const ir::Chore& chore) = 0;

protected:
    ~HasChores() = default;
};

/// Where each task that owns rows begins, and then `rows`. They have this share of the threads.
std::vector<std::uint32_t> owned_rows(const Work& work, OperatorId id, double share, std::uint32_t rows);

/// How a GPU's teams divide the synapses of `lines` columns or rows that may spike.
struct Division {
    double lines = 0, synapses = 0;
    std::uint32_t width = 1024;  // the lines of a task: a power of two
    std::uint32_t parts = 1;     // of each line
};

/// Makes about as many tasks as the region of `id` has teams.
void divide_among_teams(const Work& work, OperatorId id, std::span<Division> all);

/// Room among the fixed weights for words that `fill` writes, now or later.
rows::Base add_words(Emitter& out, std::size_t count, std::function<void(std::uint32_t*)> fill);

/// The numbers below some count, sorted by a key and otherwise in order.
struct Sorted {
    std::vector<std::uint32_t> starts, order;
};

std::shared_ptr<const Sorted> sort_by(std::size_t count, std::size_t keys, auto key_of) {
    plan::require_addressable("synapses of one connection", std::max(count, keys));
    Sorted sorted{std::vector<std::uint32_t>(keys + 2), std::vector<std::uint32_t>(count)};
    for (std::size_t i = 0; i < count; ++i) ++sorted.starts[key_of(i) + 2];
    std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
    for (std::size_t i = 0; i < count; ++i)
        sorted.order[sorted.starts[key_of(i) + 1]++] = static_cast<std::uint32_t>(i);
    sorted.starts.pop_back();
    return std::make_shared<const Sorted>(std::move(sorted));
}

/// Stores the starts of `count` keys from `first` on, and the end of the last, counted from the first.
rows::Base add_starts(Emitter& out, const std::shared_ptr<const Sorted>& sorted, std::size_t first, std::size_t count);

}  // namespace nefsim::lower
