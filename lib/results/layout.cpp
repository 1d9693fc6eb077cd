#include "results/layout.hpp"

#include <fmt/format.h>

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

const char* to_text(ProbeKind kind) {
    constexpr std::array names{"samples", "metric", "metric in parts", "events"};
    return names[static_cast<std::size_t>(kind)];
}

ProbeMeaning Layout::meaning_of(const std::string& probe) const {
    const auto found = meanings.find(probe);
    return found == meanings.end() ? ProbeMeaning() : found->second;
}

std::size_t ProbeLayout::row_of(double time) const {
    const auto found = std::ranges::lower_bound(times, time / same_time);
    if (found == times.end() || *found > time * same_time) throw std::logic_error("a sample has no row in the result");
    return static_cast<std::size_t>(found - times.begin());
}

void Layout::cover(const ProbeLayout& probe) {
    const auto own = std::ranges::lower_bound(probes, probe.name, {}, &ProbeLayout::name);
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
    std::vector<double> times(own->times.size() + probe.times.size());
    std::ranges::merge(own->times, probe.times, times.begin());
    times.erase(std::unique(times.begin(), times.end(), [](double a, double b) { return b <= a * same_time; }),
                times.end());
    own->rows = probe.has_events() ? own->rows + probe.rows : times.size();
    own->times = std::move(times);
}

void Layout::cover(const ArrayLayout& array) {
    const auto own = std::ranges::lower_bound(arrays, array.path, {}, &ArrayLayout::path);
    if (own == arrays.end() || own->path != array.path) {
        arrays.insert(own, array);
    } else {
        cover_shape(own->shape, array.shape, "/" + array.path);
    }
}

void Layout::cover_labels(const std::string& probe, const std::vector<std::string>& labels) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
        std::vector<std::string>& own = meanings[probe].labels;
        if (i == own.size()) own.push_back(labels[i]);
        if (own[i] != labels[i]) own[i] = std::to_string(i);
    }
}

std::size_t Layout::probe_named(const std::string& name) const { return place_of(probes, name, &ProbeLayout::name); }

std::size_t Layout::array_at(const std::string& path) const { return place_of(arrays, path, &ArrayLayout::path); }

Precision Layout::precision_of(const ArrayLayout& array) const {
    // float32 would round the places of synapses.
    const bool is_whole = array.shape.size() == 1 && (array.path.ends_with("/row") || array.path.ends_with("/column") ||
                                                      array.path.ends_with("/delay"));
    return array.is_learned() && !is_whole ? precision : Precision::float64;
}

std::uint64_t Layout::row_bytes(const ProbeLayout& probe) const {
    return probe.has_events() ? sizeof(std::uint32_t) : element_count(probe.sample_shape) * real_bytes(precision);
}

std::uint64_t Layout::run_bytes(const ArrayLayout& array) const {
    return element_count(array.shape) * real_bytes(precision_of(array));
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
