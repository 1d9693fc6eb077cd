#include "run/sample_reader.hpp"

#include <algorithm>

namespace nefsim::run {
namespace {

/// Whether nothing after `last_good_step` goes into the row that `step` went into.
bool is_final(const ir::Recording& probe, std::uint64_t step, std::uint64_t last_good_step) {
    if (step > last_good_step) return false;
    if (probe.reduction == Reduction::none) return true;
    const std::uint64_t end = part_end(probe.sampling, step);
    return end != UINT64_MAX && kept_until(probe.sampling, end) == kept_until(probe.sampling, step);
}

}  // namespace

SampleReader::SampleReader(const plan::Plan& plan)
    : probes_(plan.probes), precision_(plan.options.precision), dt_(plan.dt), open_rows_(probes_.size()) {}

std::uint64_t SampleReader::row_bytes(std::size_t probe) const {
    return element_count(probes_[probe].probe.shape) * real_bytes(precision_);
}

SampleReader::RowSteps SampleReader::steps_in(Block block) const {
    RowSteps steps(probes_.size());
    for (std::size_t i = 0; i < probes_.size(); ++i) {
        if (probes_[i].probe.event_height <= 0) steps[i] = row_steps(probes_[i].probe, block);
    }
    return steps;
}

ByteRange SampleReader::used_range(std::size_t probe, std::span<const std::byte> bytes, const RowSteps& steps) const {
    const plan::ProbeBuffer& buffer = probes_[probe];
    if (buffer.probe.event_height <= 0) return {buffer.offset, steps[probe].size() * row_bytes(probe)};
    const std::uint64_t count = std::min<std::uint64_t>(word_at(bytes, buffer.offset), buffer.capacity);
    return {buffer.offset + sizeof(std::uint32_t), count * sizeof(Spike)};
}

std::vector<ByteRange> SampleReader::used_ranges(std::span<const std::byte> bytes, const RowSteps& steps) const {
    std::vector<ByteRange> used;
    for (std::size_t i = 0; i < probes_.size(); ++i) used.push_back(used_range(i, bytes, steps));
    return used;
}

void SampleReader::read(std::span<const std::byte> bytes, const RowSteps& steps, Block good, SampleSink& sink) {
    for (std::size_t i = 0; i < probes_.size(); ++i) {
        const ByteRange used = used_range(i, bytes, steps);
        if (probes_[i].probe.event_height > 0) {
            read_events(i, bytes.subspan(used.offset, used.size), good, sink);
        } else if (!steps[i].empty()) {
            read_rows(i, bytes.subspan(used.offset, used.size), steps[i], good.last(), sink);
        }
    }
}

void SampleReader::read_events(std::size_t probe, std::span<const std::byte> bytes, Block block, SampleSink& sink) {
    if (bytes.empty()) return;
    const std::span spikes(reinterpret_cast<const Spike*>(bytes.data()), bytes.size() / sizeof(Spike));
    sorter_.sort(spikes, static_cast<std::uint32_t>(element_count(probes_[probe].probe.shape)), block, dt_);
    sink.add_events(probe, sorter_.times(), sorter_.neurons());
}

void SampleReader::read_rows(std::size_t probe, std::span<const std::byte> bytes, std::span<const std::uint64_t> steps,
                             std::uint64_t last_good_step, SampleSink& sink) {
    times_.clear();
    for (const std::uint64_t step : steps) {
        if (!is_final(probes_[probe].probe, step, last_good_step)) break;
        times_.push_back(static_cast<double>(step) * dt_);
    }
    const std::size_t final_rows = times_.size();
    if (final_rows > 0) sink.add_rows(probe, bytes.first(final_rows * row_bytes(probe)), times_);

    // This block's first row takes the place of the one that was open.
    OpenRow& open = open_rows_[probe];
    open.step = final_rows < steps.size() && steps.back() <= last_good_step ? steps.back() : 0;
    if (open.step != 0) open.values.assign(bytes.end() - static_cast<std::ptrdiff_t>(row_bytes(probe)), bytes.end());
}

std::map<std::string, checkpoint::OpenSample> SampleReader::open_samples() const {
    std::map<std::string, checkpoint::OpenSample> samples;
    for (std::size_t i = 0; i < open_rows_.size(); ++i) {
        const auto& [bytes, step] = open_rows_[i];
        if (step == 0) continue;
        checkpoint::OpenSample& sample = samples[probes_[i].probe.name] = {step};
        for (std::size_t j = 0; j < element_count(probes_[i].probe.shape); ++j) {
            sample.values.push_back(read_real(bytes.data(), j, precision_));
        }
    }
    return samples;
}

void SampleReader::reopen(const std::map<std::string, checkpoint::OpenSample>& samples) {
    for (std::size_t i = 0; i < open_rows_.size(); ++i) {
        const auto found = samples.find(probes_[i].probe.name);
        if (found == samples.end()) continue;
        const auto& [step, values] = found->second;
        open_rows_[i] = {std::vector<std::byte>(row_bytes(i)), step};
        for (std::size_t j = 0; j < element_count(probes_[i].probe.shape); ++j) {
            write_real(open_rows_[i].values.data(), j, precision_, values.at(j));
        }
    }
}

void SampleReader::finish(SampleSink& sink) {
    for (std::size_t i = 0; i < open_rows_.size(); ++i) {
        const double time = static_cast<double>(open_rows_[i].step) * dt_;
        if (open_rows_[i].step != 0) sink.add_rows(i, open_rows_[i].values, {&time, 1});
        open_rows_[i].step = 0;
    }
}

}  // namespace nefsim::run
