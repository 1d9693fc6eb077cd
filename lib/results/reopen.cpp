// The writer of a single run that goes on in its earlier result.
#include <algorithm>

#include "results/names.hpp"
#include "results/writer.hpp"

namespace nefsim::results {
namespace {

double time_of_row(const RawFile& file, std::size_t probe, std::uint64_t row) {
    double time = 0;
    file.read(file.offsets().probes[probe].times + row * sizeof time, &time, sizeof time);
    return time;
}

/// Another device or release would give other bits, and the file must not hold a mix that no run computed.
void forget_rows(const RawFile& file, std::size_t probe, std::uint64_t first, std::uint64_t end) {
    constexpr std::uint64_t most_at_once = 1 << 17;
    std::vector<double> times;
    while (end > first) {  // backwards, so that the rows that count stay in one piece
        times.resize(std::min(end - first, most_at_once));
        end -= times.size();
        const std::uint64_t offset = file.offsets().probes[probe].times + end * sizeof(double);
        file.read(offset, times.data(), times.size() * sizeof(double));
        if (std::ranges::all_of(times, [](double time) { return time == 0; })) continue;
        std::ranges::fill(times, 0);
        file.write(offset, times.data(), times.size() * sizeof(double));
    }
}

}  // namespace

Writer::Writer(Destination destination, Layout layout, const Progress& progress)
    : path_(destination.path()),
      destination_(std::move(destination)),
      layout_(in_order(std::move(layout))),
      outcomes_{{.steps = progress.steps}},
      has_array_(layout_.arrays.size()),
      is_published_(true),
      has_synced_(true) {
    const Earlier earlier = read_earlier(path_);
    // The model's text holds the duration. A copy needs the space twice, so it is made only to record a change.
    bool in_place = earlier.layout.model == layout_.model && earlier.layout.device == layout_.device;
    std::vector<std::uint64_t>& kept = under_way_[0];
    Offsets offsets{.known = earlier.arrays};
    for (ProbeLayout& probe : layout_.probes) {
        const auto had = earlier.probes.find(link_name(probe.name));
        const auto count = progress.rows.find(probe.name);
        if (had == earlier.probes.end() || count == progress.rows.end()) throw lost_rows(path_, probe.name);
        const auto& [rows, width, place] = had->second;
        if (probe.has_events()) probe.rows = rows;
        if (count->second > std::min(rows, probe.rows) || width != layout_.row_bytes(probe) ||
            (rows > 0 && (place.values == 0 || place.times == 0))) {
            throw lost_rows(path_, probe.name);
        }
        offsets.probes.push_back(place);
        kept.push_back(count->second);
        logs_.push_back({{.count = count->second}});
        in_place = in_place && rows == probe.rows;
    }
    for (const ArrayLayout& array : layout_.arrays) {
        const auto had = earlier.arrays.find(array.path);
        offsets.arrays.push_back(had == earlier.arrays.end() ? 0 : had->second);
        in_place = in_place && offsets.arrays.back() != 0;
    }

    file_ = std::make_unique<RawFile>(*destination_, std::move(offsets));
    for (std::size_t i = 0; i < kept.size(); ++i) {
        const bool has_all = kept[i] == 0 || time_of_row(*file_, i, kept[i] - 1) > 0;
        if (!has_all) throw lost_rows(path_, layout_.probes[i].name);
    }
    if (!in_place || !file_->find_outcome(earlier.layout, earlier.status, earlier.steps)) {
        rewrite(layout_, logs_);
        forget_known();
        return;
    }
    forget_known();
    file_->reserve();  // a run that failed to cut it to size may have given some back
    file_->write_outcome(Status::running, progress.steps, false);
    for (std::size_t i = 0; i < kept.size(); ++i) forget_rows(*file_, i, kept[i], layout_.probes[i].rows);
}

}  // namespace nefsim::results
