#include "plan/agenda.hpp"

#include <algorithm>
#include <utility>

namespace nefsim::plan {

Agenda Agenda::only_phases(std::uint32_t first, std::uint32_t end) const {
    Agenda part{{starts.begin() + first, starts.begin() + end + 1}, {}};
    for (const Held& task : held)
        part.held.push_back(task.phase >= first && task.phase < end ? Held{task.row, task.phase - first} : Held{});
    return part;
}

std::uint32_t add_rows(Emitter& out, const std::vector<Task>& tasks) {
    std::vector<std::uint32_t> words;
    for (const Task& task : tasks) words.insert(words.end(), task.row.begin(), task.row.end());
    return out.tables.add(words, 8);
}

void add_start(Emitter& out, Form form, std::vector<Task> tasks) {
    std::vector<Form>& forms = out.details.forms;
    const auto number =
        static_cast<std::uint32_t>(std::ranges::find(forms, form.digest(), &Form::digest) - forms.begin());
    if (number == forms.size()) forms.push_back(std::move(form));
    const auto [kernel, is_new] = out.stage_kernels.try_emplace(number, out.details.kernels.size());
    if (is_new) out.details.kernels.push_back({Kernel::Kind::stage, 1, {number}});
    for (Task& task : tasks) task.row[rows::FORM_WORD] = number;
    out.plan.start.push_back(
        {.kernel = kernel->second,
         .name = forms[number].name,
         .entry = out.tables.add(std::vector{add_rows(out, tasks), static_cast<std::uint32_t>(tasks.size())}),
         .group_size = out.machine.tuning.lanes,
         .groups = tasks.size()});
}

Agenda add_agenda(Emitter& out, const Share& share, Kernel& kernel) {
    Agenda agenda{{0}, std::vector<Agenda::Held>(kernel.held_forms.size() * kernel.teams)};
    std::vector<std::uint32_t> taken(kernel.held_forms.size());
    std::vector<Task> passing;
    for (std::uint32_t phase = 0; phase < share.size(); ++phase) {
        for (const Task& task : share[phase]) {
            const std::size_t slot = std::ranges::find(kernel.held_forms, task.form()) - kernel.held_forms.begin();
            if (task.can_be_held && slot < taken.size() && taken[slot] < kernel.teams) {
                agenda.held[slot * kernel.teams + taken[slot]++] = {add_rows(out, {task}), phase};
                continue;
            }
            passing.emplace_back(task).row[0] = kernel.add_form(task.form());
        }
        agenda.starts.push_back(static_cast<std::uint32_t>(passing.size()) * rows::ROW_WORDS);
    }
    const std::uint32_t first = add_rows(out, passing);
    for (std::uint32_t& start : agenda.starts) start += first;
    return agenda;
}

std::uint32_t store_agenda(Emitter& out, const Agenda& agenda) {
    std::vector<std::uint32_t> words{static_cast<std::uint32_t>(agenda.starts.size() - 1)};
    words.insert(words.end(), agenda.starts.begin(), agenda.starts.end());
    for (const auto& [row, phase] : agenda.held) words.insert(words.end(), {row, phase});
    return out.tables.add(words);
}

std::uint32_t add_entry(Emitter& out, const std::vector<Agenda>& agendas) {
    std::vector<std::uint32_t> offsets;
    offsets.reserve(agendas.size());
    for (const Agenda& agenda : agendas) offsets.push_back(store_agenda(out, agenda));
    return out.tables.add(offsets);
}

double total_cost(const std::vector<Task>& tasks) {
    double cost = 0;
    for (const Task& task : tasks) cost += task.cost;
    return cost;
}

std::vector<std::vector<Task>> split_in_order(const std::vector<Task>& tasks, std::size_t count) {
    std::vector<std::vector<Task>> runs(count);
    const double each = total_cost(tasks) / static_cast<double>(count);
    double before = 0;
    for (const Task& task : tasks) {
        runs[std::min(static_cast<std::size_t>((before + task.cost / 2) / each), count - 1)].push_back(task);
        before += task.cost;
    }
    std::erase_if(runs, [](const std::vector<Task>& run) { return run.empty(); });
    return runs;
}

std::vector<std::vector<Task>> split_among_threads(const std::vector<Task>& tasks, const Machine& machine) {
    const double worthwhile = total_cost(tasks) / (machine.tuning.wake_seconds * machine.tuning.group_rate);
    const double most = std::min<std::uint32_t>(machine.groups, rows::MOST_HANDS);
    return split_in_order(tasks, static_cast<std::size_t>(std::clamp(worthwhile, 1.0, most)));
}

std::pair<std::uint32_t, std::uint32_t> add_thread_agenda(Emitter& out, const Share& phases, Kernel& kernel) {
    constexpr std::size_t chunks_a_hand = 4;
    using Chunks = std::vector<std::vector<Task>>;
    std::vector<std::vector<Chunks>> turns;
    bool was_alone = false;
    std::uint32_t threads = 1;
    for (std::vector<Task> tasks : phases) {
        if (tasks.empty()) continue;
        for (Task& task : tasks) task.row[0] = kernel.add_form(task.form());
        const std::vector<std::vector<Task>> hands = split_among_threads(tasks, out.machine);
        threads = std::max(threads, static_cast<std::uint32_t>(hands.size()));
        // Phases in a row that each take one thread need no wait between them.
        const bool is_alone = hands.size() == 1;
        if (std::exchange(was_alone, is_alone) && is_alone) {
            std::ranges::copy(tasks, std::back_inserter(turns.back()[0][0]));
            continue;
        }
        turns.emplace_back();
        for (const std::vector<Task>& hand : hands)
            turns.back().push_back(split_in_order(hand, is_alone ? 1 : chunks_a_hand));
    }

    const std::uint32_t counters = out.state.reserve((1 + 2ULL * threads) * rows::COUNTER_STRIDE, rows::COUNTER_STRIDE);
    std::vector<std::uint32_t> entry{counters, static_cast<std::uint32_t>(turns.size())};
    for (const std::vector<Chunks>& hands : turns) {
        std::vector<std::uint32_t> agenda{static_cast<std::uint32_t>(hands.size())};
        for (const Chunks& chunks : hands) {
            std::vector<Task> all;
            std::vector<std::uint32_t> bounds{0};
            for (const std::vector<Task>& chunk : chunks) {
                std::ranges::copy(chunk, std::back_inserter(all));
                bounds.push_back(static_cast<std::uint32_t>(all.size()) * rows::ROW_WORDS);
            }
            const std::uint32_t first = add_rows(out, all);
            for (std::uint32_t& bound : bounds) bound += first;
            agenda.insert(agenda.end(), {static_cast<std::uint32_t>(chunks.size()), out.tables.add(bounds)});
        }
        entry.push_back(out.tables.add(agenda));
    }
    return {out.tables.add(entry), threads};
}

std::vector<std::vector<Task>> deal(std::vector<Task> tasks, std::size_t count) {
    std::ranges::stable_sort(tasks, std::greater{}, &Task::cost);
    std::vector<std::vector<Task>> hands(count);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        const bool is_way_back = i / count % 2 == 1;
        hands[is_way_back ? count - 1 - i % count : i % count].push_back(tasks[i]);
    }
    return hands;
}

}  // namespace nefsim::plan
