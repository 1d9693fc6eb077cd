#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "plan/loop_kernel.hpp"
#include "plan/make_plan.hpp"
#include "plan/meetings.hpp"
#include "support/counts.hpp"

namespace nefsim::plan {
namespace {

#include "kernels/drivers/mailbox.cl"

/// Longer steps gain nothing from a grid barrier, and might outlast its patience.
constexpr double longest_resident_step = 1e-3;

/// All orders have the same kernel, so that one launch can serve them all.
Launch add_order(Emitter& out, std::vector<Task> tasks) {
    Details& details = out.details;
    if (!details.mailbox) {
        details.mailbox = out.state.reserve(MAILBOX_WORDS, MAILBOX_WORDS);
        details.kernels.push_back({Kernel::Kind::served});
    }
    const auto kernel = std::ranges::find(details.kernels, Kernel::Kind::served, &Kernel::kind);
    return {.kernel = static_cast<std::uint32_t>(kernel - details.kernels.begin()),
            .name = "single steps",
            .entry = out.tables.add(add_agenda(out, {std::move(tasks)}, *kernel).starts)};
}

class RegionBuilder {
public:
    RegionBuilder(Emitter& out, std::span<const Group> groups)
        : out_(out),
          machine_(out.machine),
          groups_(groups),
          schedule_(out.work.schedule.regions[groups[0].place.region]) {
        for (const Group& group : groups) {
            out.work.lowering_of(group.operators[0]).emit(out, group.operators);
            for (Task& task : out.tasks) task.row[rows::FORM_WORD] = group.form;
            tasks_.push_back(std::exchange(out.tasks, {}));
        }
    }

    Region build() {
        if (schedule_.driver == Driver::stages) {
            return {fmt::format("{}, each for a whole block", counted(schedule_.phases, "stage")), false,
                    group_launches()};
        }
        const std::string phases = counted(schedule_.phases, "phase");
        if (out_.plan.options.mode != Mode::fused || schedule_.driver == Driver::batched)
            return {phases + " a step, a launch for each group", true, group_launches()};
        if (takes_turns_with_host(out_.work) && can_be_served(out_.work))
            return {phases + " on one thread, which waits for the host", false, {served()}};
        if (schedule_.driver == Driver::islands) {
            return {fmt::format("{} of up to {}, each in one work-group", counted(schedule_.islands, "loop"), phases),
                    false,
                    {islands()}};
        }
        const bool fits = machine_.tuning.barrier_seconds > 0 && schedule_.step_seconds < longest_resident_step;
        if (!fits && machine_.tuning.thread_phase_seconds > 0 && !takes_turns_with_host(out_.work))
            return {phases + " in lockstep, shared among threads", false, {on_threads()}};
        if (!fits) return {phases + " in lockstep, launched step by step", true, phase_launches()};
        // A grid barrier may time out, and calls of the host cannot be undone.
        const bool resident = !takes_turns_with_host(out_.work);
        auto [whole, by_phase] = on_whole_grid(resident);
        if (!resident) return {phases + " in lockstep, launched step by step", true, std::move(by_phase)};
        return {phases + " in lockstep, with a grid barrier", false, {std::move(whole)}, std::move(by_phase)};
    }

    /// In an order in which one thread can run them.
    void append_tasks(std::vector<Task>& all) const {
        for (const std::vector<Task>& tasks : tasks_) all.insert(all.end(), tasks.begin(), tasks.end());
    }

    /// All its tasks, as one work-group takes them.
    Share in_one_group() const {
        Share share(schedule_.phases);
        for (std::size_t i = 0; i < groups_.size(); ++i)
            std::ranges::copy(tasks_[i], std::back_inserter(share[groups_[i].place.phase]));
        return share;
    }

    /// As a part of the agenda of the kernel that is added to the plan next.
    Region between_meetings(const Kernel& kernel, const Agenda& part) {
        return {counted(schedule_.phases, "phase") + " in one work-group, which waits for the host",
                false,
                {loop_launch(kernel, {part}, 0, schedule_.phases)}};
    }

private:
    /// A launch that is credited with the groups of phases [first, end) that have `form`, or any form. It runs the
    /// kernel that is added to the plan next.
    Launch launch_for(const Kernel& kernel, std::string name, std::uint32_t first, std::uint32_t end,
                      std::optional<std::uint32_t> form = {}) const {
        Launch launch{.kernel = static_cast<std::uint32_t>(out_.details.kernels.size()),
                      .name = std::move(name),
                      .group_size = kernel.teams * machine_.tuning.lanes};
        // Only islands repeat their phases, so elsewhere a long chain need not search all groups for each.
        auto group = groups_.begin();
        if (schedule_.islands == 1)
            group = std::ranges::lower_bound(groups_, first, {}, [](const Group& g) { return g.place.phase; });
        for (; group != groups_.end() && (schedule_.islands > 1 || group->place.phase < end); ++group) {
            if (group->place.phase < first || group->place.phase >= end || form.value_or(group->form) != group->form)
                continue;
            for (const ir::OperatorId id : group->operators) {
                const Price& own = out_.work.prices[id];
                launch.flops += own.flops;
                launch.bytes += own.bytes + (schedule_.driver == Driver::stages ? 0 : own.array_bytes);
                const ir::MemberId member = out_.work.graph.operators[id].member,
                                   whole = out_.plan.members[member].part_of;
                launch.members.push_back({whole == ir::no_member ? member : whole, own.cost});
            }
        }
        return launch;
    }

    std::vector<Launch> group_launches() {
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Task>> by_phase_and_form;
        for (std::size_t i = 0; i < groups_.size(); ++i) {
            std::vector<Task>& tasks = by_phase_and_form[{groups_[i].place.phase, groups_[i].form}];
            tasks.insert(tasks.end(), tasks_[i].begin(), tasks_[i].end());
        }
        std::vector<Launch> launches;
        for (const auto& [key, tasks] : by_phase_and_form) {
            const auto [phase, form] = key;
            const Kernel kernel{Kernel::Kind::stage, std::min(machine_.group_teams(true), 2U), {form}};
            Launch launch = launch_for(kernel, out_.details.forms[form].name, phase, phase + 1, form);
            const auto [known, is_new] = out_.stage_kernels.try_emplace(form, launch.kernel);
            if (is_new) out_.details.kernels.push_back(kernel);
            launch.kernel = known->second;
            launch.entry =
                out_.tables.add(std::vector{add_rows(out_, tasks), static_cast<std::uint32_t>(tasks.size())});
            launch.groups = divide_up(tasks.size(), kernel.teams);
            launch.tile_steps = out_.details.forms[form].tile_steps;
            launches.push_back(std::move(launch));
        }
        return launches;
    }

    /// The tasks of each island, phase by phase.
    std::vector<Share> island_shares() const {
        std::vector<Share> shares(schedule_.islands);
        for (std::size_t i = 0; i < groups_.size(); ++i) {
            Share& share = shares[groups_[i].place.island];
            share.resize(groups_[i].place.phase + 1);
            share.back().insert(share.back().end(), tasks_[i].begin(), tasks_[i].end());
        }
        return shares;
    }

    Kernel kernel_of(std::size_t teams) const {
        return loop_kernel(out_, tasks_, std::min<std::size_t>(teams, schedule_.teams));
    }

    std::vector<Agenda> add_agendas(const std::vector<Share>& shares, Kernel& kernel) {
        std::vector<Agenda> agendas;
        agendas.reserve(shares.size());
        for (const Share& share : shares) agendas.push_back(add_agenda(out_, share, kernel));
        return agendas;
    }

    Launch loop_launch(const Kernel& kernel, const std::vector<Agenda>& agendas, std::uint32_t first,
                       std::uint32_t end) {
        std::string name =
            end - first > 1 ? fmt::format("loop, phases {} to {}", first + 1, end) : fmt::format("loop, phase {}", end);
        Launch launch = launch_for(kernel, end - first == schedule_.phases ? "loop" : std::move(name), first, end);
        launch.entry = add_entry(out_, agendas);
        launch.groups = agendas.size();
        return launch;
    }

    Launch islands() {
        const std::vector<Share> shares = island_shares();
        std::size_t busiest = 1;
        for (const Share& share : shares) busiest = std::max(busiest, widest_phase(share));
        Kernel kernel = island_kernel(out_, tasks_, std::min<std::size_t>(busiest, schedule_.teams));
        const std::vector<Agenda> agendas = add_agendas(shares, kernel);
        Launch launch = loop_launch(kernel, agendas, 0, schedule_.phases);
        out_.details.kernels.push_back(kernel);
        return launch;
    }

    /// One work-group on each compute unit. The tables serve both forms, so that one can take over from the other.
    std::pair<Launch, std::vector<Launch>> on_whole_grid(bool resident) {
        const Share phases = island_shares()[0];
        std::vector<Share> shares(std::min<std::size_t>(machine_.groups, divide_up(widest_phase(phases), 4)));
        for (const std::vector<Task>& tasks : phases) {
            auto hands = deal(tasks, shares.size());
            for (std::size_t i = 0; i < shares.size(); ++i) shares[i].push_back(std::move(hands[i]));
        }
        Kernel kernel = kernel_of(machine_.tuning.max_teams);
        kernel.held_forms = forms_to_hold(out_, tasks_, 56, kernel.teams).first;
        kernel.resident = resident;
        const std::vector<Agenda> agendas = add_agendas(shares, kernel);
        out_.plan.has_resident = out_.plan.has_resident || resident;

        const Launch whole = loop_launch(kernel, agendas, 0, schedule_.phases);
        std::vector<Launch> by_phase;
        for (std::uint32_t phase = 0; phase < phases.size(); ++phase) {
            std::vector<Agenda> parts;
            parts.reserve(agendas.size());
            for (const Agenda& agenda : agendas) parts.push_back(agenda.only_phases(phase, phase + 1));
            by_phase.push_back(loop_launch(kernel, parts, phase, phase + 1));
        }
        out_.details.kernels.push_back(kernel);
        return {whole, by_phase};
    }

    Launch on_threads() {
        Kernel kernel = kernel_of(1);
        kernel.kind = Kernel::Kind::threads;
        Launch launch = launch_for(kernel, "loop", 0, schedule_.phases);
        std::tie(launch.entry, launch.groups) = add_thread_agenda(out_, island_shares()[0], kernel);
        out_.details.kernels.push_back(kernel);
        return launch;
    }

    Launch served() {
        std::vector<Task> all;
        append_tasks(all);
        const Launch order = add_order(out_, std::move(all));
        Launch launch = launch_for(out_.details.kernels[order.kernel], "loop", 0, schedule_.phases);
        std::tie(launch.kernel, launch.entry) = std::pair(order.kernel, order.entry);
        return launch;
    }

    std::vector<Share> share_out(const std::vector<Task>& tasks, const Kernel& kernel) const {
        const bool has_threads = machine_.tuning.wake_seconds > 0;
        std::vector<Share> shares;
        for (auto& part : has_threads ? split_among_threads(tasks, machine_) : in_teams(tasks, kernel.teams)) {
            if (!part.empty()) shares.push_back({std::move(part)});
        }
        return shares;
    }

    /// A task for each team, the dearest first so that none is left to finish alone.
    static std::vector<std::vector<Task>> in_teams(const std::vector<Task>& tasks, std::size_t teams) {
        const std::vector<Task> sorted = deal(tasks, 1)[0];
        std::vector<std::vector<Task>> parts(divide_up(sorted.size(), teams));
        for (std::size_t i = 0; i < sorted.size(); ++i) parts[i / teams].push_back(sorted[i]);
        return parts;
    }

    std::vector<Launch> phase_launches() {
        const Share phases = island_shares()[0];
        Kernel kernel = kernel_of(4);
        std::vector<Launch> launches;
        for (std::uint32_t first = 0, end = 0; first < phases.size(); first = end) {
            std::vector<Share> shares = share_out(phases[end++], kernel);
            // Phases in a row that each take one work-group need no launch between them.
            for (; shares.size() == 1 && end < phases.size() && share_out(phases[end], kernel).size() <= 1; ++end) {
                shares[0].push_back(phases[end]);
            }
            if (!shares.empty()) launches.push_back(loop_launch(kernel, add_agendas(shares, kernel), first, end));
        }
        out_.details.kernels.push_back(kernel);
        return launches;
    }

    Emitter& out_;
    const Machine& machine_;
    std::span<const Group> groups_;
    const RegionSchedule& schedule_;
    std::vector<std::vector<Task>> tasks_;  // by group
};

/// One kernel can then take whole steps, or each region by a launch.
void add_regions_in_one_group(Emitter& out, const std::vector<std::span<const Group>>& regions) {
    std::vector<RegionBuilder> builders;
    std::vector<std::uint32_t> starts{0};
    Share step;
    for (const std::span<const Group> groups : regions) {
        std::ranges::move(builders.emplace_back(out, groups).in_one_group(), std::back_inserter(step));
        starts.push_back(static_cast<std::uint32_t>(step.size()));
        out.plan.regions.emplace_back();
    }
    const std::size_t teams = out.work.schedule.regions[regions[0][0].place.region].teams;
    Kernel kernel = island_kernel(out, step, std::min(widest_phase(step), teams));
    kernel.meets_host = true;
    const Agenda agenda = add_agenda(out, step, kernel);
    for (std::size_t i = 0; i < builders.size(); ++i)
        out.plan.regions[i] = builders[i].between_meetings(kernel, agenda.only_phases(starts[i], starts[i + 1]));
    out.details.kernels.push_back(kernel);
    out.details.meetings = add_meetings(out, agenda, starts);
}

}  // namespace

void add_regions(Emitter& out, const std::vector<Group>& groups) {
    std::vector<std::span<const Group>> regions;
    for (auto first = groups.begin(), end = first; first != groups.end(); first = end) {
        end = std::find_if(first, groups.end(),
                           [&](const Group& group) { return group.place.region != first->place.region; });
        regions.emplace_back(first, end);
    }
    const bool is_fused = out.plan.options.mode == Mode::fused;
    if (is_fused && meets_host(out.work)) return add_regions_in_one_group(out, regions);
    const bool has_whole_step =
        is_fused && out.plan.options.single_steps && !takes_turns_with_host(out.work) && can_be_served(out.work);
    std::vector<Task> step;
    for (const std::span<const Group> region : regions) {
        RegionBuilder builder(out, region);
        if (has_whole_step) builder.append_tasks(step);
        out.plan.regions.push_back(builder.build());
    }
    if (!step.empty()) out.plan.whole_step = add_order(out, std::move(step));
}

}  // namespace nefsim::plan
