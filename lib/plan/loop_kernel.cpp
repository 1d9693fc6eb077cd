#include "plan/loop_kernel.hpp"

#include <algorithm>
#include <map>

namespace nefsim::plan {

Kernel loop_kernel(const Emitter& out, const Share& tasks, std::size_t teams) {
    constexpr std::size_t local_bytes = 30720;  // nearly all that OpenCL 1.2 promises
    for (const std::vector<Task>& some : tasks) {
        for (const Task& task : some) {
            const std::size_t bytes =
                std::size_t{out.details.forms[task.form()].sums} * rows::SUM_STRIDE * out.machine.real_bytes;
            if (out.machine.exchanges_at_barriers() && bytes * teams > local_bytes) teams = local_bytes / bytes;
        }
    }
    return {Kernel::Kind::loop, static_cast<std::uint32_t>(teams)};
}

std::pair<std::vector<std::uint32_t>, std::uint32_t> forms_to_hold(const Emitter& out, const Share& tasks,
                                                                   std::uint32_t registers, std::size_t teams) {
    // Some compilers choke on barriers under as many conditions as held tasks need.
    if (teams == 1 && out.machine.exchanges_at_barriers()) return {};
    std::map<std::uint32_t, double> costs;
    for (const std::vector<Task>& some : tasks) {
        for (const Task& task : some) {
            if (task.can_be_held && out.machine.tuning.lanes > 1) costs[task.form()] += task.cost;
        }
    }
    std::vector<std::pair<std::uint32_t, double>> ranked(costs.begin(), costs.end());
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& item) { return item.second; });
    std::vector<std::uint32_t> forms;
    std::uint32_t used = 0;
    for (const auto& [form, cost] : ranked) {
        if (used + out.details.forms[form].registers > registers) continue;
        used += out.details.forms[form].registers;
        forms.push_back(form);
    }
    return {forms, used};
}

Kernel island_kernel(const Emitter& out, const Share& tasks, std::size_t teams) {
    // A work-group's registers are shared among its teams.
    const auto [held, registers] = forms_to_hold(out, tasks, 160, loop_kernel(out, tasks, teams).teams);
    Kernel kernel = loop_kernel(out, tasks, std::min<std::size_t>(teams, registers > 64 ? 8 : 16));
    kernel.held_forms = held;
    return kernel;
}

std::size_t widest_phase(const Share& share) {
    std::size_t widest = 1;
    for (const std::vector<Task>& phase : share) widest = std::max(widest, phase.size());
    return widest;
}

}  // namespace nefsim::plan
