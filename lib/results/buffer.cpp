#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "results/writer.hpp"

namespace nefsim::results {
namespace {

constexpr std::size_t most_held_bytes = 2 << 20;

/// Copies an array of `shape` into the first corner of one of `wider`.
void copy_to_corner(const std::byte* from, const Shape& shape, std::byte* to, const Shape& wider, std::size_t real) {
    const std::size_t line = shape.empty() ? 1 : shape.back();
    const std::size_t count = element_count(shape);
    for (std::size_t first = 0; first < count; first += line) {
        std::size_t place = 0;
        for (std::size_t axis = shape.size(), rest = first, stride = 1; axis-- > 0; stride *= wider[axis]) {
            place += rest % shape[axis] * stride;
            rest /= shape[axis];
        }
        std::memcpy(to + place * real, from + first * real, line * real);
    }
}

}  // namespace

std::vector<std::byte> nan_bytes(std::size_t count, Precision precision) {
    std::vector<std::byte> bytes(count * real_bytes(precision));
    for (std::size_t i = 0; i < count; ++i) write_real(bytes.data(), i, precision, NAN);
    return bytes;
}

void Writer::Buffer::add_rows(std::size_t slot, std::size_t probe, const Shape& shape, std::span<const std::byte> rows,
                              std::span<const double> times) {
    if (times.empty()) return;
    const ProbeLayout& place = layout_.probes[probe];
    if (layout_.is_log(place)) {
        writer_.append(probe, rows.data(), times, {});
        added_.push_back({slot, probe, times.size()});
        return;
    }
    const std::size_t width = layout_.row_bytes(place);
    const std::size_t first = place.row_of(times.front());
    const std::size_t spanned = place.row_of(times.back()) - first + 1;
    const std::uint64_t offset = (slot * place.rows + first) * width;
    added_.push_back({slot, probe, first + spanned});
    if (spanned == times.size() && shape == place.sample_shape) {
        add_values(probe, offset, rows);
        return;
    }
    if (rows.empty()) return;
    // Other runs have more samples or wider ones. Small gaps are cheaper to write again than to skip.
    constexpr std::size_t cheap_gap_bytes = 4096;
    const bool is_dense = (spanned * width - rows.size()) / times.size() <= cheap_gap_bytes;
    std::vector<std::byte> padded =
        nan_bytes((is_dense ? spanned : 1) * element_count(place.sample_shape), layout_.precision);
    for (std::size_t i = 0; i < times.size(); ++i) {
        const std::size_t start = (place.row_of(times[i]) - first) * width;
        copy_to_corner(&rows[i * (rows.size() / times.size())], shape, &padded[is_dense ? start : 0],
                       place.sample_shape, real_bytes(layout_.precision));
        if (!is_dense) add_values(probe, offset + start, padded);
    }
    if (is_dense) add_values(probe, offset, padded);
}

void Writer::Buffer::add_events(std::size_t slot, std::size_t probe, std::span<const double> times,
                                std::span<const std::uint32_t> neurons) {
    if (times.empty()) return;
    added_.push_back({slot, probe, times.size()});
    if (!layout_.sweep) {
        writer_.append(probe, neurons.data(), times, {});
        return;
    }
    Events& events = events_[probe];
    events.times.insert(events.times.end(), times.begin(), times.end());
    events.neurons.insert(events.neurons.end(), neurons.begin(), neurons.end());
    events.runs.resize(events.times.size(), static_cast<std::uint32_t>(layout_.first_run() + slot));
    count(times.size_bytes() + 2 * neurons.size_bytes());
}

void Writer::Buffer::add_array(std::size_t slot, const std::string& path, const Array& values) {
    const std::size_t array = layout_.array_at(path);
    const ArrayLayout& place = layout_.arrays[array];
    if (!std::ranges::equal(values.shape, place.shape, std::less_equal())) throw std::logic_error("an array has grown");
    const Precision precision = layout_.precision_of(place);
    const std::size_t dataset = layout_.probes.size() + array, real = real_bytes(precision);
    const auto converted = [&](std::size_t first, std::size_t count) {
        std::vector<std::byte> bytes(count * real);
        for (std::size_t i = 0; i < count; ++i) write_real(bytes.data(), i, precision, values.values[first + i]);
        return bytes;
    };
    if (values.shape != place.shape) {
        std::vector<std::byte> bytes = nan_bytes(element_count(place.shape), precision);
        copy_to_corner(converted(0, values.size()).data(), values.shape, bytes.data(), place.shape, real);
        add_values(dataset, slot * bytes.size(), bytes);
        return;
    }
    // A copy of a large array would cost more in page faults than the writing does.
    for (std::size_t first = 0, piece = most_held_bytes / real; first < values.size(); first += piece)
        add_values(dataset, (slot * values.size() + first) * real,
                   converted(first, std::min(piece, values.size() - first)));
}

void Writer::Buffer::add_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes) {
    if (bytes.size() >= most_held_bytes / 8) {
        writer_.write_values(dataset, offset, bytes);
        return;
    }
    Values& held = values_[dataset];
    if (held.offset + held.bytes.size() != offset) {
        writer_.write_values(dataset, held.offset, held.bytes);
        held.offset = offset;
        held.bytes.clear();
    }
    held.bytes.insert(held.bytes.end(), bytes.begin(), bytes.end());
    count(bytes.size());
}

void Writer::Buffer::count(std::size_t bytes) {
    held_bytes_ += bytes;
    if (held_bytes_ > most_held_bytes) flush();
}

void Writer::Buffer::flush() {
    for (auto& [dataset, held] : values_) {
        writer_.write_values(dataset, held.offset, held.bytes);
        held.bytes.clear();
    }
    for (const auto& [probe, events] : events_) writer_.append(probe, events.neurons.data(), events.times, events.runs);
    events_.clear();
    held_bytes_ = 0;
    writer_.record(added_, outcomes_);
    added_.clear();
    outcomes_.clear();
}

}  // namespace nefsim::results
