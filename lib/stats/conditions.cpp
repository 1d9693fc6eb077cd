#include "stats/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "stats/formula.hpp"
#include "support/counts.hpp"
#include "support/error.hpp"

namespace nefsim::stats {
namespace {

/// Numbers the distinct values of `value_of` in the order in which they appear.
std::vector<std::uint32_t> numbered(std::size_t runs, auto value_of) {
    std::unordered_map<decltype(value_of(0)), std::uint32_t> seen;
    std::vector<std::uint32_t> numbers(runs);
    for (std::size_t run = 0; run < runs; ++run)
        numbers[run] = seen.try_emplace(value_of(run), static_cast<std::uint32_t>(seen.size())).first->second;
    return numbers;
}

std::vector<std::uint32_t> levels_of(const results::KeyColumn& key, std::size_t runs) {
    if (is_number(key)) return numbered(runs, [&](std::size_t run) { return key.numbers.values[run]; });
    return numbered(runs, [&](std::size_t run) { return key.text(run); });
}

const results::KeyColumn* unit_key(const Runs& runs, const Keys& by, const std::string& per) {
    if (per == "run") return nullptr;
    if (!per.empty()) return &runs.key(per, "--per");
    const results::KeyColumn* subject = runs.find_key("subject");
    const bool has_several = subject != nullptr && Groups({subject}, runs.size()).size() > 1;
    return has_several && std::ranges::count(by, subject) == 0 ? subject : nullptr;
}

}  // namespace

Groups::Groups(const Keys& keys, std::size_t runs) : of_run(runs) {
    for (const results::KeyColumn* key : keys) {
        const std::vector<std::uint32_t> levels = levels_of(*key, runs);
        of_run = numbered(runs, [&](std::size_t run) { return std::uint64_t{of_run[run]} << 32U | levels[run]; });
    }
    for (std::uint32_t run = 0; run < runs; ++run) {
        if (of_run[run] == first_runs.size()) first_runs.push_back(run);
    }
}

Keys condition_keys(const Runs& runs, const Selection& selection) {
    Keys keys;
    for (const std::string& name : selection.by) {
        const results::KeyColumn* key = &runs.key(name, "--by");
        if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    for (const results::KeyColumn& key : runs.keys) {
        if (selection.by.empty() && !is_repetition(key)) keys.push_back(&key);
    }
    return keys;
}

Conditions::Conditions(const Runs& runs, Keys by, const Selection& selection)
    : keys_(std::move(by)),
      where_(selection.where),
      groups_(keys_, runs.size()),
      per_(unit_key(runs, keys_, selection.per)),
      has_stop_(runs.has_stop) {
    const std::vector<bool> holds = filter_runs(runs, where_).holds;
    for (const std::uint32_t first : groups_.first_runs) all_.push_back({first});
    for (std::uint32_t run = 0; run < runs.size(); ++run) {
        Condition& condition = all_[groups_.of_run[run]];
        ++condition.runs;
        condition.failed += runs.outcomes[run].status == results::RunStatus::failed ? 1 : 0;
        condition.timed_out += runs.has_timed_out(run) ? 1 : 0;
        complete_ += runs.is_complete(run) ? 1 : 0;
        if (runs.is_complete(run) && holds[run]) condition.used.push_back(run);
    }
    if (per_ == nullptr) return;
    unit_of_run_ = levels_of(*per_, runs.size());
    for (Condition& condition : all_)
        std::ranges::stable_sort(condition.used, {}, [&](std::uint32_t run) { return unit_of_run_[run]; });
}

void Conditions::require_some_run() const {
    if (complete_ == 0 || std::ranges::any_of(all_, [](const Condition& own) { return !own.used.empty(); })) return;
    const bool lacks_stop = !has_stop_ && where_.find("stopped") != std::string::npos;
    throw Error(Exit::bad_input,
                fmt::format("no run meets --where \"{}\"\nit is false for all of the {}{}", where_,
                            counted(complete_, "complete run"), lacks_stop ? ", and the model has no \"stop\"" : ""));
}

void Conditions::for_each_unit(const Condition& condition,
                               const std::function<void(std::span<const std::uint32_t>)>& visit) const {
    const std::span<const std::uint32_t> used = condition.used;
    for (std::size_t first = 0, end = 1; first < used.size(); first = end++) {
        while (per_ != nullptr && end < used.size() && unit_of_run_[used[end]] == unit_of_run_[used[first]]) ++end;
        visit(used.subspan(first, end - first));
    }
}

std::vector<double> Conditions::sample(const Condition& condition, const Metric& metric, std::size_t column) const {
    std::vector<double> means;
    for_each_unit(condition, [&](std::span<const std::uint32_t> unit) {
        long double sum = 0;
        long double count = 0;
        for (const std::uint32_t run : unit) {
            if (std::isnan(metric.at(run, column))) continue;
            sum += metric.at(run, column);
            ++count;
        }
        if (count > 0) means.push_back(static_cast<double>(sum / count));
    });
    return means;
}

Moments Conditions::moments(const Condition& condition, const Metric& metric, std::size_t column) const {
    Moments moments;
    for (const double value : sample(condition, metric, column)) moments.add(value);
    return moments;
}

std::vector<double> sorted_values(const Condition& condition, const Metric& metric, std::size_t column) {
    std::vector<double> values;
    for (const std::uint32_t run : condition.used) {
        if (!std::isnan(metric.at(run, column))) values.push_back(metric.at(run, column));
    }
    std::ranges::sort(values);
    return values;
}

}  // namespace nefsim::stats
