// What each work-group of a loop's kernel does, as kernels/drivers/loop.cl reads it.
#pragma once
#include "plan/emitter.hpp"

namespace nefsim::plan {

/// One work-group's tasks, phase by phase.
using Share = std::vector<std::vector<Task>>;

/// A share whose rows are in the tables.
struct Agenda {
    struct Held {
        std::uint32_t row = rows::NOWHERE;
        std::uint32_t phase = rows::NOWHERE;
    };
    std::vector<std::uint32_t> starts;  // the first row of each phase, and the end of the last
    std::vector<Held> held;             // for each of the kernel's held forms, for each team

    Agenda only_phases(std::uint32_t first, std::uint32_t end) const;
};

/// Stores the rows of `share`, with as many tasks held in registers as `kernel` allows, and adds the forms of the
/// others to it.
Agenda add_agenda(Emitter& out, const Share& share, Kernel& kernel);

/// Returns its place in the tables.
std::uint32_t store_agenda(Emitter& out, const Agenda& agenda);
/// Stores the agendas of a launch's work-groups, and returns its entry.
std::uint32_t add_entry(Emitter& out, const std::vector<Agenda>& agendas);

/// Stores the phases as kernels/drivers/threads.cl reads them, and adds their forms to `kernel`. Returns the entry, and
/// how many threads they have work for.
std::pair<std::uint32_t, std::uint32_t> add_thread_agenda(Emitter& out, const Share& phases, Kernel& kernel);

/// Stores rows one after another, and returns the first.
std::uint32_t add_rows(Emitter& out, const std::vector<Task>& tasks);

/// Has these tasks run once, before the first step.
void add_start(Emitter& out, Form form, std::vector<Task> tasks);

/// Splits tasks into about `count` runs of equal cost. Neighbours stay together, as they share cache lines.
std::vector<std::vector<Task>> split_in_order(const std::vector<Task>& tasks, std::size_t count);

/// The same, into a run for each thread that is worth its waking. None is empty.
std::vector<std::vector<Task>> split_among_threads(const std::vector<Task>& tasks, const Machine& machine);

/// Deals tasks to `count` hands back and forth, the dearest first.
std::vector<std::vector<Task>> deal(std::vector<Task> tasks, std::size_t count);

double total_cost(const std::vector<Task>& tasks);

}  // namespace nefsim::plan
