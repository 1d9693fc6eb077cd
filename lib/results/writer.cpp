#include "results/writer.hpp"

#include <algorithm>
#include <stdexcept>

#include "results/names.hpp"

namespace nefsim::results {
namespace {

constexpr double sync_seconds = 30;

/// The number of events is seldom known beforehand, so each probe then starts with a share of some room.
std::unique_ptr<RawFile> first_file(const Destination& destination, Layout& layout) {
    constexpr std::uint64_t total = 1 << 18;
    constexpr std::uint64_t least = 1024;
    std::vector<ProbeLayout*> sharers;
    for (ProbeLayout& probe : layout.probes) {
        if (probe.has_events()) sharers.push_back(&probe);
    }
    if (!sharers.empty() && std::ranges::none_of(sharers, &ProbeLayout::rows)) {
        for (ProbeLayout* probe : sharers) probe->rows = std::max(total / sharers.size(), least);
        try {
            return std::make_unique<RawFile>(destination, layout);
        } catch (const Error&) {
            // The few events that a run has may fit where the usual room for them does not.
            for (ProbeLayout* probe : sharers) probe->rows = 0;
        }
    }
    return std::make_unique<RawFile>(destination, layout);
}

void for_each_known(Layout& layout, auto visit) {
    for (Parameter& parameter : layout.parameters) {
        if (parameter.value) visit(member_path("parameters", parameter.name), parameter.value);
    }
    for (BuiltArray& built : layout.build) visit(built.path, built.value);
}

}  // namespace

Writer::Writer(Destination destination, Layout layout)
    : path_(destination.path()),
      destination_(std::move(destination)),
      layout_(in_order(std::move(layout))),
      file_(first_file(*destination_, layout_)),
      outcomes_(layout_.runs()),
      logs_(layout_.probes.size()),
      has_array_(layout_.arrays.size(), layout_.sweep.has_value()) {
    forget_known();
    if (!layout_.sweep) return;
    for (std::size_t i = 0; i < layout_.probes.size(); ++i) {
        const ProbeLayout& probe = layout_.probes[i];
        if (layout_.is_log(probe)) continue;
        fill_with_nan(file_->offsets().probes[i].values, probe.rows * layout_.row_bytes(probe), layout_.precision);
    }
    for (std::size_t i = 0; i < layout_.arrays.size(); ++i) {
        const ArrayLayout& array = layout_.arrays[i];
        fill_with_nan(file_->offsets().arrays[i], layout_.run_bytes(array), layout_.precision_of(array));
    }
    file_->write_run_outcomes(0, outcomes_);
}

Layout Writer::in_order(Layout layout) {
    std::ranges::sort(layout.probes, {}, &ProbeLayout::name);
    std::ranges::sort(layout.arrays, {}, &ArrayLayout::path);
    return layout;
}

Writer::~Writer() {
    try {
        if (file_ && is_published_) write_status(*file_, Status::interrupted);
    } catch (const Error&) {
        // The file then still says "running", which readers treat alike.
    }
}

template <class Action>
void Writer::guarded(Action action) {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (!file_) throw std::logic_error("the result was written to after it was finished");
    try {
        action();
    } catch (...) {
        failure_ = std::current_exception();
        throw;
    }
}

void Writer::forget_known() {
    const auto& places = file_->offsets().known;
    for_each_known(layout_, [&](const std::string& path, ArrayPtr& array) {
        if (places.contains(path) && places.at(path) != 0) array = share({array->shape, {}});
    });
}

void Writer::fill_with_nan(std::uint64_t offset, std::uint64_t run_bytes, Precision precision) const {
    constexpr std::uint64_t most_at_once = 1 << 18;
    const std::uint64_t size = layout_.runs() * run_bytes;
    const std::vector<std::byte> part = nan_bytes(std::min(size / real_bytes(precision), most_at_once), precision);
    for (std::uint64_t done = 0; done < size; done += part.size())
        file_->write(offset + done, part.data(), std::min<std::uint64_t>(part.size(), size - done));
}

void Writer::write_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    guarded([&] {
        const Offsets& places = file_->offsets();
        const std::size_t probes = places.probes.size();
        const std::uint64_t start = dataset < probes ? places.probes[dataset].values : places.arrays[dataset - probes];
        file_->write(start + offset, bytes.data(), bytes.size());
        if (dataset >= probes) has_array_[dataset - probes] = true;
    });
}

std::uint64_t Writer::length_of(std::size_t probe) const {
    return logs_[probe].empty() ? 0 : logs_[probe].back().first + logs_[probe].back().count;
}

void Writer::append(std::size_t probe, const void* values, std::span<const double> times,
                    std::span<const std::uint32_t> runs) {
    guarded([&] {
        const std::uint64_t first = length_of(probe);
        if (first + times.size() > layout_.probes[probe].rows) make_room(probe, times);
        const std::uint64_t width = layout_.row_bytes(layout_.probes[probe]);
        const Offsets::Probe& place = file_->offsets().probes[probe];
        // A row counts once it has its time, so the times go last.
        file_->write(place.values + first * width, values, times.size() * width);
        file_->write(place.runs + first * sizeof(std::uint32_t), runs.data(), runs.size_bytes());
        file_->write(place.times + first * sizeof(double), times.data(), times.size_bytes());

        Log& log = logs_[probe];
        const auto extend = [&](std::uint64_t run, std::uint64_t count) {
            if (log.empty() || log.back().run != run) log.push_back({run, length_of(probe)});
            log.back().count += count;
        };
        if (runs.empty()) extend(0, times.size());
        for (const std::uint32_t run : runs) extend(run, 1);
    });
}

void Writer::record(const std::vector<Added>& added, Outcomes& outcomes) {
    constexpr std::size_t cheap_gap = 256;
    std::ranges::stable_sort(outcomes, {}, &Outcomes::value_type::first);
    guarded([&] {
        for (std::size_t first = 0, i = 0; i < outcomes.size(); ++i) {
            const auto& [slot, outcome] = outcomes[i];
            outcomes_[slot] = outcome;
            if (outcome.status != RunStatus::pending) under_way_.erase(slot);
            if (i + 1 < outcomes.size() && outcomes[i + 1].first <= slot + cheap_gap) continue;
            const std::size_t start = outcomes[std::exchange(first, i + 1)].first;
            layout_.sweep ? file_->write_run_outcomes(start, std::span(outcomes_).subspan(start, slot + 1 - start))
                          : file_->write_steps(outcome.steps);
        }
        for (const auto& [slot, probe, rows] : added) {
            if (outcomes_[slot].status != RunStatus::pending) continue;
            std::uint64_t& had = under_way_.try_emplace(slot, logs_.size()).first->second[probe];
            had = layout_.is_log(layout_.probes[probe]) ? had + rows : rows;
        }
        if (is_published_ && since_sync_.seconds() >= sync_seconds) sync();
    });
}

Rows Writer::rows(std::size_t slot) const {
    const std::scoped_lock lock(mutex_);
    const auto run = under_way_.find(slot);
    Rows rows;
    for (std::size_t i = 0; i < layout_.probes.size(); ++i)
        rows[layout_.probes[i].name] = run == under_way_.end() ? 0 : run->second[i];
    return rows;
}

std::vector<Metric> Writer::metrics() const {
    std::vector<Metric> metrics;
    for (std::size_t i = 0; i < layout_.probes.size(); ++i) {
        const ProbeLayout& probe = layout_.probes[i];
        const bool has_parts = probe.kind == ProbeKind::metric_in_parts;
        if (!has_parts && probe.kind != ProbeKind::metric) continue;
        Metric& metric =
            metrics.emplace_back(Metric{probe.name, has_parts, element_count(probe.sample_shape), length_of(i)});
        if (!metric.has_values()) continue;
        std::vector<std::byte> reals(metric.samples * layout_.row_bytes(probe));
        file_->read(file_->offsets().probes[i].values, reals.data(), reals.size());
        for (std::size_t j = 0; j < metric.samples * metric.width; ++j) {
            metric.values.push_back(read_real(reals.data(), j, layout_.precision));
        }
    }
    return metrics;
}

void Writer::write_status(const RawFile& file, Status status) const {
    std::uint64_t longest = 0;
    for (const RunOutcome& outcome : outcomes_) longest = std::max(longest, outcome.steps);
    const bool has_ended_runs = layout_.sweep || status == Status::complete || status == Status::failed;
    file.write_outcome(status, longest, has_ended_runs && std::ranges::any_of(outcomes_, &RunOutcome::stopped));
}

void Writer::sync() {
    file_->sync();
    has_synced_ = true;
    since_sync_.lap();
}

void Writer::secure() {
    guarded([&] { sync(); });
}

/// Comes before all that vouches for a file. What was safe on the disk must not be traded for what is only in memory.
void Writer::settle(const RawFile& file) const { has_synced_ ? file.sync() : file.flush(); }

void Writer::publish() {
    guarded([&] {
        write_status(*file_, Status::running);
        settle(*file_);
        file_->publish();
        is_published_ = true;
    });
}

/// More room takes a copy of everything, so all event probes get plenty: in a single run, what they will need by the
/// end at their rate so far, within bounds that keep the number of copies logarithmic.
void Writer::make_room(std::size_t probe, std::span<const double> times) {
    if (!layout_.probes[probe].has_events()) throw std::logic_error("a probe was given more rows than were planned");
    const auto grow = [&](double factor) {
        Layout next = layout_;
        for (std::size_t i = 0; i < next.probes.size(); ++i) {
            if (!next.probes[i].has_events()) continue;
            const auto needed = static_cast<double>(length_of(i) + (i == probe ? times.size() : 0));
            next.probes[i].rows = std::max(next.probes[i].rows, static_cast<std::uint64_t>(factor * needed));
        }
        rewrite(next, logs_);
    };
    const double planned_time = static_cast<double>(layout_.steps) * layout_.dt;
    try {
        grow(layout_.sweep ? 4 : std::clamp(1.25 * planned_time / times.back(), 2.0, 64.0));
    } catch (const Error&) {
        grow(1.25);  // the disk may still have room for less
    }
}

void Writer::tidy() {
    bool is_tidy = std::ranges::count(has_array_, false) == 0;
    for (std::size_t i = 0; i < logs_.size(); ++i) {
        const ProbeLayout& probe = layout_.probes[i];
        if (!layout_.is_log(probe)) continue;
        const std::uint64_t used = length_of(i);
        is_tidy = is_tidy && used == probe.rows && std::ranges::is_sorted(logs_[i], {}, &Stretch::run);
        // The new file may need the space.
        for (const auto& [start, width] : columns_of(i, *file_))
            file_->release(start + used * width, (probe.rows - used) * width);
    }
    if (is_tidy) return;
    Layout next = layout_;
    std::vector<Log> logs = logs_;
    for (std::size_t i = 0; i < logs.size(); ++i) {
        if (layout_.is_log(next.probes[i])) next.probes[i].rows = length_of(i);
        std::ranges::stable_sort(logs[i], {}, &Stretch::run);
    }
    std::erase_if(next.arrays, [&](const ArrayLayout& array) { return !has_array_[layout_.array_at(array.path)]; });
    rewrite(next, std::move(logs));
}

void Writer::rewrite(const Layout& next, std::vector<Log> logs) {
    auto file = std::make_unique<RawFile>(*destination_, next);
    const Offsets& from = file_->offsets();
    const Offsets& to = file->offsets();
    for (std::size_t i = 0; i < logs.size(); ++i) {
        const ProbeLayout& probe = layout_.probes[i];
        const std::uint64_t size = layout_.runs() * probe.rows * layout_.row_bytes(probe);
        layout_.is_log(probe) ? copy_log(i, logs[i], *file)
                              : file->copy(to.probes[i].values, *file_, from.probes[i].values, size);
    }
    for (std::size_t i = 0; i < has_array_.size(); ++i) {
        if (!has_array_[i]) continue;
        const ArrayLayout& array = layout_.arrays[i];
        file->copy(to.arrays[next.array_at(array.path)], *file_, from.arrays[i], next.runs() * next.run_bytes(array));
    }
    for_each_known(layout_, [&](const std::string& path, const ArrayPtr& array) {
        const std::uint64_t forgotten = (element_count(array->shape) - array->size()) * sizeof(double);
        if (forgotten > 0) file->copy(to.known.at(path), *file_, from.known.at(path), forgotten);
    });
    if (layout_.sweep) file->write_run_outcomes(0, outcomes_);
    if (is_published_) {
        write_status(*file, Status::running);
        settle(*file);
        file->publish();
    }
    file_ = std::move(file);
    logs_ = std::move(logs);
    for (std::size_t i = 0; i < logs_.size(); ++i) {
        if (layout_.probes[i].has_events()) layout_.probes[i].rows = next.probes[i].rows;
    }
}

std::vector<Writer::Column> Writer::columns_of(std::size_t probe, const RawFile& file) const {
    const Offsets::Probe& place = file.offsets().probes[probe];
    return {{place.values, layout_.row_bytes(layout_.probes[probe])},
            {place.runs, layout_.sweep ? sizeof(std::uint32_t) : 0},
            {place.times, sizeof(double)}};
}

void Writer::copy_log(std::size_t probe, Log& log, const RawFile& next) const {
    const std::vector<Column> from = columns_of(probe, *file_);
    const std::vector<Column> to = columns_of(probe, next);
    std::uint64_t end = 0;
    for (std::size_t i = 0; i < log.size();) {
        // What stays together is copied together.
        const std::uint64_t source = log[i].first;
        const std::uint64_t start = end;
        for (; i < log.size() && log[i].first == source + end - start; end += log[i++].count) log[i].first = end;
        for (std::size_t j = 0; j < to.size(); ++j) {
            const std::uint64_t width = to[j].width;
            next.copy(to[j].start + start * width, *file_, from[j].start + source * width, (end - start) * width);
        }
    }
}

void Writer::finish() {
    guarded([&] {
        const Status status = Tally(outcomes_).status();
        if (status != Status::interrupted) tidy();
        settle(*file_);
        write_status(*file_, status);
        if (!is_published_) {
            settle(*file_);
            file_->publish();
        }
        std::exchange(file_, nullptr)->close();
        destination_.reset();
    });
}

}  // namespace nefsim::results
