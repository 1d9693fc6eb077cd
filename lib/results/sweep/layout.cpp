#include "results/sweep/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "support/error.hpp"

namespace nefsim::results {
namespace {

void cover_shape(Shape& shape, const Shape& other, const std::string& subject) {
    if (shape.size() != other.size()) {
        throw Error(Exit::bad_input, fmt::format("{} is {} in one run and {} in another, which cannot share a dataset\n"
                                                 "make two sweeps of it",
                                                 subject, describe(shape), describe(other)));
    }
    for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = std::max(shape[axis], other[axis]);
}

template <class Item>
std::size_t place_of(const std::vector<Item>& items, const std::string& name, std::string Item::*field) {
    const auto found = std::ranges::lower_bound(items, name, {}, field);
    if (found == items.end() || (*found).*field != name) throw std::logic_error(name + " has no place in the result");
    return static_cast<std::size_t>(found - items.begin());
}

}  // namespace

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

std::size_t SweepProbe::row_of(double time) const {
    const auto found = std::ranges::lower_bound(times, time / same_time);
    if (found == times.end() || *found > time * same_time) throw std::logic_error("a sample has no row in the result");
    return static_cast<std::size_t>(found - times.begin());
}

void SweepLayout::cover(const SweepProbe& probe) {
    const auto own = std::ranges::lower_bound(probes, probe.name, {}, &SweepProbe::name);
    if (own == probes.end() || own->name != probe.name) {
        probes.insert(own, probe);
        return;
    }
    if (own->kind != probe.kind) {
        throw Error(Exit::bad_input,
                    fmt::format("the probe {} has \"events\", \"reduce\" or \"every\" in only some runs\n"
                                "make two probes or two sweeps of it",
                                probe.name));
    }
    cover_shape(own->sample_shape, probe.sample_shape, "a sample of the probe " + probe.name);
    own->event_room += probe.event_room;
    std::vector<double> times(own->times.size() + probe.times.size());
    std::ranges::merge(own->times, probe.times, times.begin());
    times.erase(std::unique(times.begin(), times.end(), [](double a, double b) { return b <= a * same_time; }),
                times.end());
    own->times = std::move(times);
}

void SweepLayout::cover(const RunArray& array) {
    const auto own = std::ranges::lower_bound(arrays, array.path, {}, &RunArray::path);
    if (own == arrays.end() || own->path != array.path) {
        arrays.insert(own, array);
    } else {
        cover_shape(own->shape, array.shape, "/" + array.path);
    }
}

std::size_t SweepLayout::probe_named(const std::string& name) const {
    return place_of(probes, name, &SweepProbe::name);
}

std::size_t SweepLayout::array_at(const std::string& path) const { return place_of(arrays, path, &RunArray::path); }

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

void add_inputs(std::vector<InputFile>& inputs, const std::vector<InputFile>& more) {
    if (inputs.empty() && !more.empty()) inputs.push_back(more.front());
    for (std::size_t i = 1; i < more.size(); ++i) {
        const auto place =
            std::ranges::lower_bound(inputs.begin() + 1, inputs.end(), more[i].name, {}, &InputFile::name);
        if (place == inputs.end() || place->name != more[i].name) inputs.insert(place, more[i]);
    }
}

}  // namespace nefsim::results
