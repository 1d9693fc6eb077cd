#include "run/launcher.hpp"

#include <algorithm>
#include <set>

#include "plan/details.hpp"

namespace nefsim::run {
namespace {

using plan::Argument;

// An event costs about as much as a launch, so only one step in so many is timed. A prime seldom meets a model's
// rhythm.
constexpr std::uint64_t timed_step_period = 29;

template <class Value>
void set(device::Kernel& kernel, Argument argument, const Value& value) {
    kernel.set(static_cast<unsigned>(argument), value);
}

void aim_at_start(device::Kernel& kernel, const device::Buffer& probes, std::uint32_t steps) {
    set(kernel, Argument::probes, probes);
    set(kernel, Argument::first_step, std::uint64_t{1});
    set(kernel, Argument::steps, steps);
    set(kernel, Argument::block_offset, std::uint32_t{0});
}

}  // namespace

Launcher::Launcher(device::Context context, const plan::Plan& plan, const Arenas& arenas, device::Buffer desk,
                   bool profiling, std::uint32_t runs, std::uint32_t groups_at_once)
    : context_(std::move(context)),
      plan_(plan),
      arenas_(arenas),
      desk_(std::move(desk)),
      profiling_(profiling),
      runs_(runs),
      groups_at_once_(groups_at_once) {}

void Launcher::use(Kernels kernels, device::Queue& queue) {
    kernels_ = std::move(kernels);
    if (kernels_.general && records_.size() == 0) {
        const auto words = std::as_bytes(std::span(kernels_.records->words));
        records_ = device::Buffer(context_, words.size());
        queue.write(records_, 0, words);
        std::uint64_t bytes = 0;
        if (plan_.whole_step) bytes = codegen::as_general(plan_, *plan_.whole_step, *kernels_.records).workspace_bytes;
        for (const plan::Region& region : plan_.regions) {
            for (const plan::Launch& launch : region.launches)
                bytes = std::max(bytes, codegen::as_general(plan_, launch, *kernels_.records).workspace_bytes);
        }
        workspace_ = device::Buffer(context_, bytes * runs_);
    }
    arrange();
}

void Launcher::give_up_barriers() {
    groups_at_once_ = 0;
    arrange();
}

Launcher::Entry Launcher::make_entry(const plan::Launch& launch) const {
    const std::optional<Kernels::Own>& own = kernels_.own[launch.kernel];
    Entry entry{launch, own ? own->program.kernel(own->function) : kernels_.general->kernel(codegen::general_function)};
    device::Kernel& kernel = entry.kernel;
    set(kernel, Argument::constants, arenas_.constants);
    set(kernel, Argument::tables, arenas_.tables);
    set(kernel, Argument::state, arenas_.state);
    set(kernel, Argument::signals, arenas_.signals);
    set(kernel, Argument::feed, arenas_.feed);
    set(kernel, Argument::entry, launch.entry);
    auto next = static_cast<unsigned>(Argument::weights);
    for (const auto* buffers : {&arenas_.fixed, &arenas_.learned}) {
        for (const device::Buffer& buffer : *buffers) kernel.set(next++, buffer);
    }
    if (own && plan_.details->kernels[launch.kernel].meets_host) {
        kernel.set(next++, desk_);
        kernel.set(entry.patience_argument = next, 0U);
    }
    if (own) return entry;
    const codegen::GeneralLaunch general = codegen::as_general(plan_, launch, *kernels_.records);
    entry.launch = general.launch;
    for (const device::Buffer* buffer : {&records_, &workspace_}) kernel.set(next++, *buffer);
    for (const std::uint32_t word : {static_cast<std::uint32_t>(general.workspace_stride), general.driver,
                                     general.launch.tile_steps, general.held})
        kernel.set(next++, word);
    return entry;
}

void Launcher::arrange() {
    const auto fits = [&](const plan::Launch& launch) {
        return kernels_.own[launch.kernel] && launch.groups * runs_ <= groups_at_once_;
    };
    regions_.clear();
    uses_barrier_ = false;
    for (const plan::Region& region : plan_.regions) {
        const std::size_t begin = entries_.size();
        const bool has_barrier = !region.without_barrier.empty();
        const bool avoids_barrier = has_barrier && !std::ranges::all_of(region.launches, fits);
        if (has_barrier && !avoids_barrier) uses_barrier_ = true;
        for (const plan::Launch& launch : avoids_barrier ? region.without_barrier : region.launches) {
            if (launch.groups > 0) entries_.push_back(make_entry(launch));
        }
        regions_.push_back({begin, entries_.size(), region.each_step || avoids_barrier});
    }
    if (!plan_.whole_step || profiling_ || !(kernels_.general || kernels_.own[plan_.whole_step->kernel])) return;
    entries_.push_back(make_entry(*plan_.whole_step));
    regions_.push_back({entries_.size() - 1, entries_.size()});
}

void Launcher::warm_up(device::Queue& queue, const device::Buffer& probes) {
    std::set<std::uint32_t> warm;
    for (Entry& entry : entries_) {
        if (!warm.insert(entry.launch.kernel).second) continue;
        aim_at_start(entry.kernel, probes, 0);
        queue.launch(entry.kernel, {1, entry.launch.group_size});
    }
    queue.finish();
}

void Launcher::start(device::Queue& queue, const device::Buffer& probes) const {
    for (const plan::Launch& launch : plan_.start) {
        Entry entry = make_entry(launch);
        aim_at_start(entry.kernel, probes, 1);
        queue.launch(entry.kernel, {launch.groups, launch.group_size});
        queue.finish();
    }
}

std::vector<Launcher::Timing> Launcher::enqueue(device::Queue& queue, Block block, const device::Buffer& probes) {
    std::vector<Timing> timings;
    for (const Region& region : std::span(regions_).first(plan_.regions.size())) {
        aim_region(region, probes, region.each_step ? 1 : block.count);
        if (!region.each_step) {
            enqueue_region(queue, region, block, 0, profiling_ ? &timings : nullptr);
            continue;
        }
        for (std::uint32_t offset = 0; offset < block.count; ++offset) {
            const std::uint64_t step = block.first + offset;
            enqueue_region(queue, region, {step, 1}, offset, is_timed(step) ? &timings : nullptr);
        }
    }
    return timings;
}

void Launcher::enqueue_step(device::Queue& queue, std::size_t region, Block block, std::uint32_t block_offset,
                            const device::Buffer& probes, std::vector<Timing>& timings) {
    const std::uint64_t step = block.first + block_offset;
    aim_region(regions_[region], probes, 1);
    enqueue_region(queue, regions_[region], {step, 1}, block_offset, is_timed(step) ? &timings : nullptr);
}

void Launcher::order_step(device::Queue& queue, Mailbox& mailbox, std::size_t region, Block block,
                          std::uint32_t block_offset, const device::Buffer& probes) {
    Entry& entry = entries_[regions_[region].begin];
    const auto launch = [&] {
        aim_region(regions_[region], probes, Mailbox::lingering());
        set(entry.kernel, Argument::first_step, block.first + block_offset);
        set(entry.kernel, Argument::block_offset, block_offset);
        set(entry.kernel, Argument::entry, plan_.details->mailbox.value_or(0));
        queue.launch(entry.kernel, {});
        set(entry.kernel, Argument::entry, entry.launch.entry);
        ++entry.launches;
    };
    mailbox.give({entry.launch.entry, block.first + block_offset, block_offset, {&probes, entries_.size()}},
                 std::cref(launch));
    ++entry.steps;
}

bool Launcher::can_visit() const {
    return plan_.details->meetings && runs_ == 1 && !profiling_ && entries_[regions_[0].begin].patience_argument > 0;
}

void Launcher::visit(device::Queue& queue, Block block, std::uint32_t block_offset, const device::Buffer& probes) {
    Entry& entry = entries_[regions_[0].begin];
    const Block steps{block.first + block_offset, block.count - block_offset};
    aim_region(regions_[0], probes, steps.count);
    set(entry.kernel, Argument::entry, plan_.details->meetings.value_or(0));
    entry.kernel.set(entry.patience_argument, plan_.details->machine.tuning.host_polls);
    enqueue_region(queue, regions_[0], steps, block_offset, nullptr);
    set(entry.kernel, Argument::entry, entry.launch.entry);
    entry.kernel.set(entry.patience_argument, 0U);
}

bool Launcher::is_timed(std::uint64_t step) const { return profiling_ && step % timed_step_period == 1; }

void Launcher::aim_region(const Region& region, const device::Buffer& probes, std::uint32_t steps) {
    for (std::size_t i = region.begin; i < region.end; ++i) {
        set(entries_[i].kernel, Argument::probes, probes);
        set(entries_[i].kernel, Argument::steps, steps);
    }
}

void Launcher::enqueue_region(device::Queue& queue, const Region& region, Block steps, std::uint32_t block_offset,
                              std::vector<Timing>* timings) {
    for (std::size_t i = region.begin; i < region.end; ++i) {
        Entry& entry = entries_[i];
        set(entry.kernel, Argument::first_step, steps.first);
        set(entry.kernel, Argument::block_offset, block_offset);
        const device::Range range{entry.launch.groups_for(steps.count), entry.launch.group_size, runs_};
        if (timings != nullptr) {
            timings->push_back({i, queue.launch_timed(entry.kernel, range)});
        } else {
            queue.launch(entry.kernel, range);
        }
        ++entry.launches;
        entry.steps += std::uint64_t{steps.count} * runs_;
    }
}

void Launcher::record(const std::vector<Timing>& timings, double seconds) {
    busy_seconds_ += seconds;
    for (const Timing& timing : timings) {
        ++entries_[timing.launch].timed_launches;
        entries_[timing.launch].timed_seconds += timing.event.seconds();
    }
}

std::vector<KernelProfile> Launcher::profile() const {
    const auto untimed_seconds = [](const Entry& entry) {
        const double mean = entry.timed_seconds / static_cast<double>(std::max<std::uint64_t>(entry.timed_launches, 1));
        return mean * static_cast<double>(entry.launches - entry.timed_launches);
    };
    double timed = 0;
    double untimed = 0;
    for (const Entry& entry : entries_) {
        timed += entry.timed_seconds;
        untimed += untimed_seconds(entry);
    }
    // Launches that were timed may be the slower ones, but the others can have had only the time that is left.
    const double share = untimed > 0 ? std::clamp((busy_seconds_ - timed) / untimed, 0.0, 1.0) : 0;

    std::vector<KernelProfile> kernels;
    for (const Entry& entry : entries_) {
        if (plan_.whole_step && entry.launch.kernel == plan_.whole_step->kernel) continue;
        const auto steps = static_cast<double>(entry.steps);
        kernels.push_back({.name = entry.launch.name,
                           .launches = entry.launches,
                           .seconds = entry.timed_seconds + share * untimed_seconds(entry),
                           .flops = entry.launch.flops * steps,
                           .bytes = entry.launch.bytes * steps,
                           .members = entry.launch.members});
        double cost = 0;
        for (const plan::MemberCost& part : entry.launch.members) cost += part.cost;
        // Without times the members keep their order.
        for (plan::MemberCost& part : kernels.back().members)
            part.cost *= (kernels.back().seconds + 1e-15) / (cost + 1e-9);
    }
    return kernels;
}

}  // namespace nefsim::run
