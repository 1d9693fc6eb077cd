#include "lower/shared/spiking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nefsim::lower {

void add_spiking_libraries(Form& form) {
    for (const char* name : {"rows", "bits", "sums", "draws", "columns", "records"})
        form.libraries.push_back(fmt::format("kernels/synapses/{}.cl", name));
}

Form spiking_form(const char* name, std::initializer_list<const char*> files, decltype(Form::switches) switches) {
    Form form{.name = name, .switches = std::move(switches)};
    for (const char* file : files) form.templates.push_back(fmt::format("kernels/operators/{}.cl", file));
    add_spiking_libraries(form);
    return form;
}

std::vector<std::uint32_t> owned_rows(const Work& work, OperatorId id, double share, std::uint32_t rows) {
    double owners = 1;
    // Each owner looks at every spike, so there are no more than threads.
    if (!adds_atomically(work.machine) && work.region_of(id).driver != plan::Driver::islands) {
        owners = std::max(1.0, std::round(work.machine.groups * share));
    }
    const std::uint32_t each = round_up(divide_up(rows, static_cast<std::uint32_t>(owners)), 32);
    std::vector<std::uint32_t> bounds;
    for (std::uint64_t first = 0; first < rows; first += each) bounds.push_back(static_cast<std::uint32_t>(first));
    bounds.push_back(rows);
    return bounds;
}

void divide_among_teams(const Work& work, OperatorId id, std::span<Division> all) {
    const plan::RegionSchedule& region = work.region_of(id);
    const double teams = region.driver == plan::Driver::islands ? region.teams : work.machine.teams();
    const auto divide = [&](double each, std::uint32_t width) {
        double tasks = 0;
        for (Division& one : all) {
            one.width = width;
            one.parts =
                static_cast<std::uint32_t>(std::clamp(std::round(one.synapses / one.lines / each), 1.0, 1024.0));
            tasks += one.parts * std::ceil(one.lines / width);
        }
        return tasks <= teams * work.machine.tuning.spike_tasks_per_team;
    };
    double each = 64;
    while (!divide(each, 1024) && each < 1e9) each *= 1.125;
    std::uint32_t width = 1024;
    while (width > 64 && divide(each, width / 2)) width /= 2;
    divide(each, width);
}

rows::Base add_words(Emitter& out, std::size_t count, std::function<void(std::uint32_t*)> fill) {
    return out.add_fixed(divide_up(std::max<std::size_t>(count, 1) * 4, out.machine.real_bytes),
                         [fill = std::move(fill)](const plan::Transfer& to) {
                             if (!to.is_reading) fill(reinterpret_cast<std::uint32_t*>(to.image));
                         });
}

rows::Base add_starts(Emitter& out, const std::shared_ptr<const Sorted>& sorted, std::size_t first, std::size_t count) {
    return add_words(out, count + 1, [=](std::uint32_t* words) {
        for (std::size_t i = 0; i <= count; ++i) words[i] = sorted->starts[first + i] - sorted->starts[first];
    });
}

}  // namespace nefsim::lower
