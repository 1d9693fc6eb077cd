#include "results/writer.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <stdexcept>

#include "results/reopen.hpp"

namespace nefsim::results {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds sync_period{30};

/// The number of events is not known beforehand, so each probe starts with a share of some room.
void give_events_room(Layout& layout) {
    constexpr std::uint64_t total = 1 << 18;
    constexpr std::uint64_t least = 1024;
    const auto sharers = static_cast<std::uint64_t>(std::ranges::count(layout.probes, true, &ProbeLayout::events));
    for (ProbeLayout& probe : layout.probes) {
        if (probe.events) probe.rows = std::max(total / sharers, least);
    }
}

}  // namespace

class Writer::State {
public:
    State(Destination destination, Layout layout, const Progress* progress = nullptr)
        : path_(destination.path()),
          destination_(std::move(destination)),
          layout_(std::move(layout)),
          counts_(layout_.probes.size()),
          has_learned_(layout_.learned.size()) {
        if (progress != nullptr) {
            resume(*progress);
            return;
        }
        give_events_room(layout_);
        try {
            rewrite(layout_, Status::running, false);
        } catch (const Error&) {
            // The few events that a run has may fit where the usual room for them does not.
            for (ProbeLayout& probe : layout_.probes) probe.rows = probe.events ? 0 : probe.rows;
            rewrite(layout_, Status::running, false);
        }
    }

    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        try {
            if (file_) file_->write_outcome(Status::interrupted, steps_, false);
        } catch (const Error&) {
            // The file then still says "running", which readers treat alike.
        }
    }

    const std::string& path() const { return path_; }

    void append(std::size_t index, const void* values, std::span<const double> times) {
        if (times.empty()) return;
        if (counts_.at(index) + times.size() > layout_.probes[index].rows) make_room(index, times);
        const std::uint64_t width = row_bytes(layout_.probes[index], layout_.precision);
        const Offsets::Probe& place = file().offsets().probes[index];
        // A row counts once it has its time, so the times go last.
        file_->write(place.values + counts_[index] * width, values, times.size() * width);
        file_->write(place.times + counts_[index] * sizeof(double), times.data(), times.size_bytes());
        counts_[index] += times.size();
    }

    void commit(std::uint64_t steps) {
        steps_ = steps;
        file().write_steps(steps);
        if (Clock::now() >= next_sync_) sync();
    }

    Progress secure() {
        sync();
        Progress progress{steps_};
        for (std::size_t i = 0; i < counts_.size(); ++i) progress.rows[layout_.probes[i].name] = counts_[i];
        return progress;
    }

    void write_learned(std::size_t index, const void* values) {
        const std::uint64_t size = matrix_bytes(layout_.learned.at(index), layout_.precision);
        file().write(file().offsets().learned[index], values, size);
        has_learned_[index] = true;
    }

    void finish(Status status, std::uint64_t steps, bool stopped) {
        steps_ = steps;
        if (status == Status::interrupted || is_full()) {
            if (has_synced_) file().sync();
            file().write_outcome(status, steps, stopped);
        } else {
            shrink(status, stopped);
        }
        std::exchange(file_, nullptr)->close();
        destination_.reset();
    }

private:
    const RawFile& file() const {
        if (!file_) throw std::logic_error("the result was written to after it was finished");
        return *file_;
    }

    void sync() {
        file().sync();
        has_synced_ = true;
        next_sync_ = Clock::now() + sync_period;
    }

    void resume(const Progress& progress) {
        Reopened found = reopen(*destination_, layout_, progress);
        file_ = std::move(found.file);
        counts_ = std::move(found.counts);
        steps_ = progress.steps;
        has_synced_ = true;
        if (!found.in_place) rewrite(layout_, Status::running, false);
    }

    bool is_full() const {
        return std::ranges::equal(counts_, layout_.probes, {}, {}, &ProbeLayout::rows) &&
               std::ranges::count(has_learned_, false) == 0;
    }

    /// Replaces the file by one with another layout and the same content. `layout` lists either all the learned
    /// matrices or those that were written.
    void rewrite(const Layout& layout, Status status, bool stopped) {
        auto next = std::make_unique<RawFile>(destination_.value(), layout);
        if (file_) copy_content(*next);
        next->write_outcome(status, steps_, stopped);
        // What was safe on the disk must not be traded for what is only in memory.
        if (has_synced_) next->sync();
        next->publish();
        file_ = std::move(next);
    }

    void copy_content(const RawFile& next) const {
        const Offsets& from = file_->offsets();
        const Offsets& to = next.offsets();
        for (std::size_t i = 0; i < counts_.size(); ++i) {
            const std::uint64_t width = row_bytes(layout_.probes[i], layout_.precision);
            next.copy(to.probes[i].values, *file_, from.probes[i].values, counts_[i] * width);
            next.copy(to.probes[i].times, *file_, from.probes[i].times, counts_[i] * sizeof(double));
        }
        const bool keeps_all = to.learned.size() == from.learned.size();
        for (std::size_t i = 0, kept = 0; i < has_learned_.size(); ++i) {
            if (!has_learned_[i]) continue;
            const std::uint64_t size = matrix_bytes(layout_.learned[i], layout_.precision);
            next.copy(to.learned[keeps_all ? i : kept++], *file_, from.learned[i], size);
        }
    }

    /// Makes room for `times` more events in a new file. That copies everything, so each event probe gets what it will
    /// need by the end at its rate so far, within bounds that keep the number of copies logarithmic.
    void make_room(std::size_t index, std::span<const double> times) {
        if (!layout_.probes[index].events) throw std::logic_error("a probe was given more rows than were planned");
        const double planned_time = static_cast<double>(layout_.steps) * layout_.dt;
        const double projection = std::clamp(1.25 * planned_time / times.back(), 2.0, 64.0);
        try {
            grow_events(projection, index, times.size());
        } catch (const Error&) {
            grow_events(1.25, index, times.size());  // the disk may still have room for less
        }
    }

    void grow_events(double factor, std::size_t index, std::size_t arriving) {
        Layout layout = layout_;
        for (std::size_t i = 0; i < counts_.size(); ++i) {
            ProbeLayout& probe = layout.probes[i];
            const auto count = static_cast<double>(counts_[i] + (i == index ? arriving : 0));
            if (probe.events) probe.rows = std::max(probe.rows, static_cast<std::uint64_t>(factor * count));
        }
        rewrite(layout, Status::running, false);
        layout_ = std::move(layout);
    }

    void shrink(Status status, bool stopped) {
        Layout layout = layout_;
        for (std::size_t i = 0; i < counts_.size(); ++i) {
            release_unused_rows(i);  // the new file may need their space
            layout.probes[i].rows = counts_[i];
        }
        layout.learned.clear();
        for (std::size_t i = 0; i < has_learned_.size(); ++i) {
            if (has_learned_[i]) layout.learned.push_back(layout_.learned[i]);
        }
        rewrite(layout, status, stopped);
    }

    void release_unused_rows(std::size_t index) const {
        const ProbeLayout& probe = layout_.probes[index];
        const Offsets::Probe& place = file().offsets().probes[index];
        const std::uint64_t used = counts_[index];
        const std::uint64_t width = row_bytes(probe, layout_.precision);
        file_->release(place.values + used * width, (probe.rows - used) * width);
        file_->release(place.times + used * sizeof(double), (probe.rows - used) * sizeof(double));
    }

    std::string path_;
    std::optional<Destination> destination_;
    Layout layout_;                      // of the present file: `rows` of an event probe is its room
    std::vector<std::uint64_t> counts_;  // rows or events written, for each probe
    std::vector<bool> has_learned_;
    std::uint64_t steps_ = 0;
    std::unique_ptr<RawFile> file_;  // null once finished
    Clock::time_point next_sync_ = Clock::now() + sync_period;
    bool has_synced_ = false;
};

Writer::Writer(Destination destination, Layout layout)
    : state_(std::make_unique<State>(std::move(destination), std::move(layout))) {}

Writer::Writer(Destination destination, Layout layout, const Progress& progress)
    : state_(std::make_unique<State>(std::move(destination), std::move(layout), &progress)) {}

Writer::~Writer() = default;

const std::string& Writer::path() const { return state_->path(); }

void Writer::append_rows(std::size_t probe, const void* rows, std::span<const double> times) {
    state_->append(probe, rows, times);
}

void Writer::append_events(std::size_t probe, std::span<const double> times, std::span<const std::uint32_t> neurons) {
    if (times.size() != neurons.size()) throw std::logic_error("events need one time for each neuron");
    state_->append(probe, neurons.data(), times);
}

void Writer::commit(std::uint64_t steps) { state_->commit(steps); }

Progress Writer::secure() { return state_->secure(); }

void Writer::write_learned(std::size_t index, const void* values) { state_->write_learned(index, values); }

void Writer::finish(Status status, std::uint64_t steps, bool stopped) { state_->finish(status, steps, stopped); }

}  // namespace nefsim::results
