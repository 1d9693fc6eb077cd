#include "results/runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace nefsim::results {

void KeyColumn::append(const KeyColumn& other) {
    texts.insert(texts.end(), other.texts.begin(), other.texts.end());
    if (kind == Kind::text) return;
    numbers.values.insert(numbers.values.end(), other.numbers.values.begin(), other.numbers.values.end());
    numbers.shape.at(0) += other.numbers.shape.at(0);
}

Parameter KeyColumn::parameter(std::size_t slot) const {
    if (kind == Kind::text) return {name, nullptr, texts[slot]};
    const auto width = static_cast<std::ptrdiff_t>(numbers.size() / numbers.rows());
    const auto first = numbers.values.begin() + static_cast<std::ptrdiff_t>(slot) * width;
    return {name, share({{numbers.shape.begin() + 1, numbers.shape.end()}, {first, first + width}})};
}

std::string KeyColumn::text(std::size_t slot) const {
    const Parameter own = parameter(slot);
    return own.value ? array_text(own.value->values, own.value->shape) : own.json;
}

std::string array_text(std::span<const double> values, std::span<const std::size_t> shape) {
    if (shape.empty()) return fmt::format("{}", values[0]);
    std::vector<std::string> items(shape[0]);
    const std::size_t width = values.size() / std::max<std::size_t>(shape[0], 1);
    for (std::size_t i = 0; i < shape[0]; ++i)
        items[i] = array_text(values.subspan(i * width, width), shape.subspan(1));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

const char* to_text(Status status) {
    constexpr std::array names{"running", "complete", "interrupted", "failed"};
    return names[static_cast<std::size_t>(status)];
}

const char* to_text(RunStatus status) {
    constexpr std::array names{"pending", "complete", "failed"};
    return names[static_cast<std::size_t>(status)];
}

Tally::Tally(const std::vector<RunOutcome>& outcomes) : runs(outcomes.size()) {
    for (const RunOutcome& outcome : outcomes) {
        complete += outcome.status == RunStatus::complete ? 1 : 0;
        failed += outcome.status == RunStatus::failed ? 1 : 0;
        stopped += outcome.stopped ? 1 : 0;
        steps += outcome.steps;
    }
}

Status Tally::status() const {
    return pending() > 0 ? Status::interrupted : failed > 0 ? Status::failed : Status::complete;
}

}  // namespace nefsim::results
