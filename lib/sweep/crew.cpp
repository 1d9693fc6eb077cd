#include "sweep/crew.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>

#include "run/signals.hpp"

namespace nefsim::sweep {
namespace {

/// Each lane prepares a load, simulates it and stores it. With several on a device, these three overlap. Oclgrind must
/// be opened and used by one thread.
std::size_t lanes_for(const device::Device& device) {
    return device.driver == device::Driver::oclgrind ? 1 : device.target.tuning.batches_under_way;
}

/// What the lanes of one device share.
struct Station {
    std::shared_ptr<run::Programs> programs = std::make_shared<run::Programs>();

    // The lanes take turns, so that runs end early and a kill loses few.
    std::mutex mutex;
    std::condition_variable freed;
    const void* turn = nullptr;
};

/// A lane's use of its station's device. Unlike a lock, another thread may end it.
class Turn {
public:
    explicit Turn(Station& station) : station_(station) {
        std::unique_lock lock(station.mutex);
        station.freed.wait(lock, [&] { return station.turn == nullptr; });
        station.turn = this;
    }
    ~Turn() { end(); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    void end() {
        const std::scoped_lock lock(station_.mutex);
        if (station_.turn == this) station_.turn = nullptr;
        station_.freed.notify_one();
    }

private:
    Station& station_;
};

/// What all lanes share.
struct Crew {
    const run::DeviceOpener& opener;
    const Job& job;
    const Models& models;
    const Cache& cache;
    Batcher& batcher;
    results::Writer& writer;
    run::Checkpointer& checkpointer;
    Report& report;
    std::uint64_t done = report.resumed;
    std::mutex mutex;  // for the two above
    std::atomic<bool> has_thrown = false;
    std::vector<Station> stations = std::vector<Station>(opener.devices().size());

    void run_lane(std::size_t device) {
        Station& station = stations[device];
        try {
            std::optional<run::Engine> engine;
            for (Batcher::Load load;
                 keeps_going() && !(load = batcher.next(opener.devices()[device].target)).empty();) {
                store_failures(load);
                if (!engine) {
                    engine.emplace(opener.context(device),
                                   run::Engine::Options{&cache, job.profiling, station.programs});
                }
                for (run::Batch& batch : load.batches) simulate(station, *engine, std::move(batch));
            }
        } catch (...) {
            has_thrown = true;
            throw;
        }
    }

    bool keeps_going() const { return !has_thrown && run::stop_signal() == 0; }

    void store_failures(const Batcher::Load& load) {
        results::Writer::Buffer buffer(writer);
        for (const auto& [slot, error] : load.failures) {
            buffer.set_outcome(slot, {results::RunStatus::failed});
            const std::scoped_lock lock(mutex);
            count_end(slot, 0, &error);
        }
        buffer.flush();
    }

    void simulate(Station& station, run::Engine& engine, run::Batch batch) {
        if (!keeps_going()) return;
        run::Phases unreported;
        engine.load(std::move(batch), unreported);
        Turn turn(station);
        const auto on_block = [&, start = engine.step()](std::span<const std::size_t> active) {
            if (engine.is_done()) turn.end();
            count_ends(engine, active, start);
        };
        checkpointer.simulate(engine, std::bind_front(&Crew::keeps_going, this), on_block);
        const std::scoped_lock lock(mutex);
        ++report.batches;
        if (job.profiling) add_profile(engine.kernel_profile(), engine.batch().plan->members);
    }

    void count_ends(const run::Engine& engine, std::span<const std::size_t> active, std::uint64_t start) {
        const std::scoped_lock lock(mutex);
        for (const std::size_t index : active) {
            const run::Engine::Run& run = engine.run(index);
            if (run.has_ended)
                count_end(engine.batch().runs[index].slot, run.step - start, run.failure ? &*run.failure : nullptr);
        }
        if (job.progress) job.progress(done, writer.layout().runs());
    }

    void count_end(std::size_t slot, std::uint64_t steps, const Error* failure) {
        constexpr std::size_t most_reported = 5;
        ++done;
        report.simulated_steps += steps;
        if (failure == nullptr) return;
        const std::uint64_t run = writer.layout().first_run() + slot;
        report.failures[run] = models.blame(*failure, run);
        if (report.failures.size() > most_reported) report.failures.erase(std::prev(report.failures.end()));
    }

    /// Members are named as in the first batch, and left out for a batch that has others.
    void add_profile(std::vector<run::KernelProfile> kernels, const std::vector<ir::Member>& members) {
        if (report.members.empty()) report.members = members;
        if (!std::ranges::equal(members, report.members, {}, &ir::Member::name, &ir::Member::name)) {
            for (run::KernelProfile& kernel : kernels) kernel.members.clear();
        }
        std::ranges::move(report.kernels, std::back_inserter(kernels));
        report.kernels = run::merge_by_name(std::move(kernels));
    }
};

}  // namespace

void simulate_runs(const run::DeviceOpener& opener, const Job& job, const Models& models, const Cache& cache,
                   Backlog backlog, results::Writer& writer, run::Checkpointer& checkpointer, Report& report) {
    const std::vector<device::Device>& devices = opener.devices();
    std::vector<std::size_t> lanes;  // the device of each
    for (std::size_t i = 0; i < devices.size(); ++i) lanes.insert(lanes.end(), lanes_for(devices[i]), i);
    // Even a small sweep should reach every device.
    const std::uint64_t left = writer.layout().runs() - report.resumed;
    Batcher batcher(models, writer.layout().first_run(), std::move(backlog),
                    left / (devices.size() > 1 ? lanes.size() : 1) + 1, job.checkpoints);
    Crew crew{opener, job, models, cache, batcher, writer, checkpointer, report};
    if (job.progress) job.progress(report.resumed, writer.layout().runs());
    std::vector<std::future<void>> others;
    for (const std::size_t device : std::span(lanes).subspan(1)) {
        others.push_back(std::async(std::launch::async, &Crew::run_lane, &crew, device));
    }
    crew.run_lane(lanes[0]);
    for (std::future<void>& lane : others) lane.get();
}

}  // namespace nefsim::sweep
