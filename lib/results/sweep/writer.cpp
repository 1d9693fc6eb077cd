#include "results/sweep/writer.hpp"

#include <algorithm>

#include "results/datasets.hpp"
#include "results/sweep/nan.hpp"

namespace nefsim::results {
namespace {

bool has_events(const SweepProbe& probe) { return probe.kind == ProbeKind::events; }

}  // namespace

SweepWriter::SweepWriter(Destination destination, Layout common, SweepLayout sweep, double sync_seconds)
    : destination_(std::move(destination)),
      common_(std::move(common)),
      sweep_(std::move(sweep)),
      file_(std::make_unique<RawFile>(*destination_, common_, sweep_skeleton(common_, sweep_, offsets_))),
      outcomes_(sweep_.runs),
      stretches_(sweep_.probes.size()),
      sync_seconds_(sync_seconds) {
    fill_with_nan();
    write_outcomes(0, outcomes_.size());
}

SweepWriter::~SweepWriter() {
    try {
        if (file_ && is_published_) write_status(Status::interrupted);
    } catch (const Error&) {
        // The file then still says "running", which readers treat alike.
    }
}

std::uint64_t SweepWriter::dataset_bytes(std::size_t dataset) const {
    if (dataset >= sweep_.probes.size()) {
        const RunArray& array = sweep_.arrays[dataset - sweep_.probes.size()];
        return sweep_.runs * element_count(array.shape) * real_bytes(array.precision);
    }
    const SweepProbe& probe = sweep_.probes[dataset];
    return sweep_.runs * probe.times.size() * element_count(probe.sample_shape) * real_bytes(precision());
}

void SweepWriter::fill_with_nan() const {
    constexpr std::uint64_t most_at_once = 1 << 18;
    for (std::size_t i = 0; i < offsets_.values.size(); ++i) {
        const Precision own =
            i < sweep_.probes.size() ? precision() : sweep_.arrays[i - sweep_.probes.size()].precision;
        const std::uint64_t size = dataset_bytes(i);
        const std::vector<std::byte> part = nan_bytes(std::min(size / real_bytes(own), most_at_once), own);
        for (std::uint64_t done = 0; done < size; done += part.size()) {
            file_->write(offsets_.values[i] + done, part.data(), std::min<std::uint64_t>(part.size(), size - done));
        }
    }
}

void SweepWriter::write_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    const std::scoped_lock lock(mutex_);
    file_->write(offsets_.values[dataset] + offset, bytes.data(), bytes.size());
}

std::uint64_t SweepWriter::event_count(std::size_t probe) const {
    return stretches_[probe].empty() ? 0 : stretches_[probe].back().first + stretches_[probe].back().count;
}

void SweepWriter::write_events(std::size_t probe, const Buffer::Events& events) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t first = event_count(probe);
    const std::size_t count = events.times.size();
    if (first + count > sweep_.probes[probe].event_room) {
        // More room takes a copy of everything, so all probes get plenty.
        constexpr std::uint64_t growth = 4;
        constexpr std::uint64_t least_room = 1 << 14;
        for (std::size_t i = 0; i < sweep_.probes.size(); ++i) {
            std::uint64_t& room = sweep_.probes[i].event_room;
            const std::uint64_t needed = event_count(i) + (i == probe ? count : 0);
            if (has_events(sweep_.probes[i])) room = std::max({room, growth * needed, least_room});
        }
        rewrite();
    }
    // An event counts once it has its time, so the times go last.
    const SweepOffsets::Events& place = offsets_.events[probe];
    file_->write(place.neurons + 4 * first, events.neurons.data(), 4 * count);
    file_->write(place.runs + 4 * first, events.runs.data(), 4 * count);
    file_->write(place.times + 8 * first, events.times.data(), 8 * count);
    std::vector<Stretch>& stretches = stretches_[probe];
    for (std::size_t i = 0; i < count; ++i) {
        if (stretches.empty() || stretches.back().run != events.runs[i])
            stretches.push_back({events.runs[i], first + i});
        ++stretches.back().count;
    }
}

void SweepWriter::end_runs(std::vector<std::pair<std::size_t, RunOutcome>> ended) {
    constexpr std::size_t cheap_gap = 256;
    std::ranges::sort(ended, {}, [](const auto& run) { return run.first; });
    const std::scoped_lock lock(mutex_);
    for (std::size_t first = 0, i = 0; i < ended.size(); ++i) {
        outcomes_[ended[i].first] = ended[i].second;
        if (i + 1 < ended.size() && ended[i + 1].first <= ended[i].first + cheap_gap) continue;
        write_outcomes(ended[first].first, ended[i].first + 1);
        first = i + 1;
    }
    if (since_sync_.seconds() < sync_seconds_) return;
    file_->sync();
    has_synced_ = true;
    since_sync_.lap();
}

void SweepWriter::write_outcomes(std::size_t first, std::size_t end) const {
    std::vector<std::uint64_t> steps;
    std::vector<std::uint8_t> stopped;
    std::string statuses;
    for (const RunOutcome& outcome : std::span(outcomes_).subspan(first, end - first)) {
        steps.push_back(outcome.steps);
        stopped.push_back(outcome.stopped ? 1 : 0);
        statuses += to_text(outcome.status);
        statuses.resize(steps.size() * status_width, '\0');
    }
    file_->write(offsets_.steps + 8 * first, steps.data(), 8 * steps.size());
    file_->write(offsets_.stopped + first, stopped.data(), stopped.size());
    // The status comes last: it vouches for the rest.
    file_->write(offsets_.status + status_width * first, statuses.data(), statuses.size());
}

void SweepWriter::write_status(Status status) const {
    std::uint64_t longest = 0;
    for (const RunOutcome& outcome : outcomes_) longest = std::max(longest, outcome.steps);
    file_->write_outcome(status, longest, std::ranges::any_of(outcomes_, &RunOutcome::stopped));
}

void SweepWriter::rewrite() {
    SweepOffsets to;
    auto next = std::make_unique<RawFile>(destination_.value(), common_, sweep_skeleton(common_, sweep_, to));
    for (std::size_t i = 0; i < to.values.size(); ++i)
        next->copy(to.values[i], *file_, offsets_.values[i], dataset_bytes(i));
    for (std::size_t probe = 0; probe < stretches_.size(); ++probe) {
        const SweepOffsets::Events& from = offsets_.events[probe];
        std::vector<Stretch>& stretches = stretches_[probe];
        std::uint64_t end = 0;
        for (std::size_t i = 0; i < stretches.size();) {
            // What stays together is copied together.
            const std::uint64_t source = stretches[i].first;
            const std::uint64_t start = end;
            for (; i < stretches.size() && stretches[i].first == source + end - start; end += stretches[i++].count) {
                stretches[i].first = end;
            }
            next->copy(to.events[probe].neurons + 4 * start, *file_, from.neurons + 4 * source, 4 * (end - start));
            next->copy(to.events[probe].runs + 4 * start, *file_, from.runs + 4 * source, 4 * (end - start));
            next->copy(to.events[probe].times + 8 * start, *file_, from.times + 8 * source, 8 * (end - start));
        }
    }
    file_ = std::move(next);
    offsets_ = std::move(to);
    write_outcomes(0, outcomes_.size());
    if (is_published_) publish();
}

void SweepWriter::publish() {
    write_status(Status::running);
    // What was safe on the disk must not be traded for what is only in memory.
    if (has_synced_) file_->sync();
    file_->publish();
    is_published_ = true;
}

void SweepWriter::finish() {
    const Status status = Tally(outcomes_).status();
    bool is_tidy = true;
    for (std::size_t i = 0; i < stretches_.size() && status != Status::interrupted; ++i) {
        const std::uint64_t room = std::exchange(sweep_.probes[i].event_room, event_count(i));
        is_tidy = is_tidy && room == event_count(i) && std::ranges::is_sorted(stretches_[i], {}, &Stretch::run);
        std::ranges::stable_sort(stretches_[i], {}, &Stretch::run);
    }
    if (!is_tidy) rewrite();
    if (has_synced_) file_->sync();
    write_status(status);
    if (!is_published_) file_->publish();
    std::exchange(file_, nullptr)->close();
    destination_.reset();
}

}  // namespace nefsim::results
