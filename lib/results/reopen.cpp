#include "results/reopen.hpp"

#include <algorithm>

#include "results/names.hpp"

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

Reopened reopen(const Destination& destination, Layout& layout, const Progress& progress) {
    const Earlier earlier = read_earlier(destination.path());
    // The model's text holds the duration. A copy needs the space twice, so it is made only to record a change.
    Reopened found{.in_place = earlier.layout.model == layout.model && earlier.layout.device == layout.device};
    Offsets offsets;
    for (ProbeLayout& probe : layout.probes) {
        const auto had = earlier.probes.find(link_name(probe.name));
        const auto count = progress.rows.find(probe.name);
        if (had == earlier.probes.end() || count == progress.rows.end())
            throw lost_rows(destination.path(), probe.name);
        const auto& [rows, width, place] = had->second;
        if (probe.has_events()) probe.rows = rows;
        if (count->second > std::min(rows, probe.rows) || width != layout.row_bytes(probe) ||
            (rows > 0 && (place.values == 0 || place.times == 0))) {
            throw lost_rows(destination.path(), probe.name);
        }
        offsets.probes.push_back(place);
        found.counts.push_back(count->second);
        found.in_place = found.in_place && rows == probe.rows;
    }
    for (const ArrayLayout& array : layout.arrays) {
        const auto had = earlier.learned.find(array.path);
        offsets.arrays.push_back(had == earlier.learned.end() ? 0 : had->second);
        found.in_place = found.in_place && offsets.arrays.back() != 0;
    }

    found.file = std::make_unique<RawFile>(destination, std::move(offsets));
    for (std::size_t i = 0; i < layout.probes.size(); ++i) {
        const bool has_all = found.counts[i] == 0 || time_of_row(*found.file, i, found.counts[i] - 1) > 0;
        if (!has_all) throw lost_rows(destination.path(), layout.probes[i].name);
    }
    found.in_place = found.in_place && found.file->find_outcome(earlier.layout, earlier.status, earlier.steps);
    if (!found.in_place) return found;
    found.file->reserve();  // a run that failed to cut it to size may have given some back
    found.file->write_outcome(Status::running, progress.steps, false);
    for (std::size_t i = 0; i < layout.probes.size(); ++i) {
        forget_rows(*found.file, i, found.counts[i], layout.probes[i].rows);
    }
    return found;
}

}  // namespace nefsim::results
