#include <algorithm>

#include "results/datasets.hpp"
#include "results/sweep/nan.hpp"
#include "results/sweep/writer.hpp"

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

void SweepWriter::Buffer::add_rows(std::size_t slot, std::size_t probe, const Shape& shape,
                                   std::span<const std::byte> rows, std::span<const double> times) {
    if (rows.empty()) return;
    const SweepProbe& layout = writer_.sweep_.probes[probe];
    const std::size_t real = real_bytes(writer_.precision());
    const std::size_t width = element_count(layout.sample_shape);
    const std::size_t first = layout.row_of(times.front());
    const std::size_t spanned = layout.row_of(times.back()) - first + 1;
    const std::uint64_t offset = (slot * layout.times.size() + first) * width * real;
    if (spanned == times.size() && shape == layout.sample_shape) {
        add_values(probe, offset, rows);
        return;
    }
    // Other runs have more samples or wider ones. Small gaps are cheaper to write again than to skip.
    constexpr std::size_t cheap_gap_bytes = 4096;
    const bool is_dense = (spanned * width * real - rows.size()) / times.size() <= cheap_gap_bytes;
    std::vector<std::byte> padded = nan_bytes((is_dense ? spanned : 1) * width, writer_.precision());
    for (std::size_t i = 0; i < times.size(); ++i) {
        const std::size_t place = (layout.row_of(times[i]) - first) * width * real;
        copy_to_corner(&rows[i * (rows.size() / times.size())], shape, &padded[is_dense ? place : 0],
                       layout.sample_shape, real);
        if (!is_dense) add_values(probe, offset + place, padded);
    }
    if (is_dense) add_values(probe, offset, padded);
}

void SweepWriter::Buffer::add_events(std::size_t slot, std::size_t probe, std::span<const double> times,
                                     std::span<const std::uint32_t> neurons) {
    Events& events = events_[probe];
    events.times.insert(events.times.end(), times.begin(), times.end());
    events.neurons.insert(events.neurons.end(), neurons.begin(), neurons.end());
    events.runs.resize(events.times.size(), static_cast<std::uint32_t>(writer_.sweep_.first_run + slot));
    count(times.size_bytes() + 2 * neurons.size_bytes());
}

void SweepWriter::Buffer::add_array(std::size_t slot, std::size_t array, const Array& values) {
    const RunArray& layout = writer_.sweep_.arrays[array];
    std::vector<float> singles;
    std::span<const std::byte> bytes = std::as_bytes(std::span(values.values));
    if (layout.precision == Precision::float32) {
        singles.assign(values.values.begin(), values.values.end());
        bytes = std::as_bytes(std::span(singles));
    }
    if (!std::ranges::equal(values.shape, layout.shape, std::less_equal()))
        throw std::logic_error("an array has grown");
    std::vector<std::byte> padded = nan_bytes(element_count(layout.shape), layout.precision);
    copy_to_corner(bytes.data(), values.shape, padded.data(), layout.shape, real_bytes(layout.precision));
    add_values(writer_.sweep_.probes.size() + array, slot * padded.size(), padded);
}

void SweepWriter::Buffer::add_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes) {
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

void SweepWriter::Buffer::count(std::size_t bytes) {
    held_bytes_ += bytes;
    if (held_bytes_ > most_held_bytes) flush();
}

void SweepWriter::Buffer::flush() {
    for (auto& [dataset, held] : values_) {
        writer_.write_values(dataset, held.offset, held.bytes);
        held.bytes.clear();
    }
    for (const auto& [probe, events] : events_) writer_.write_events(probe, events);
    events_.clear();
    held_bytes_ = 0;
    writer_.end_runs(std::exchange(ended_, {}));
}

}  // namespace nefsim::results
