#include "sweep/crew.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>

#include "device/choice.hpp"
#include "device/drivers.hpp"
#include "run/signals.hpp"

namespace nefsim::sweep {
namespace {

using device::Device;

/// Oclgrind must be opened and used by one thread.
bool is_checker(const Device& device) { return device.driver == device::Driver::oclgrind; }

/// Each lane prepares a load, simulates it and stores it. With several on a device, these three overlap.
std::size_t lanes_for(const Device& device) { return is_checker(device) ? 1 : device.target.tuning.batches_under_way; }

struct Station {
    const Device* device = nullptr;
    std::shared_future<device::Context> context;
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
class Shift {
public:
    Shift(const Job& job, const Models& models, const Cache& cache, Batcher& batcher, results::Writer& writer,
          run::Checkpointer& checkpointer, Report& report)
        : job_(job),
          models_(models),
          cache_(cache),
          batcher_(batcher),
          writer_(writer),
          checkpointer_(checkpointer),
          report_(report),
          done_(report.resumed) {
        if (job.progress) job.progress(done_, writer.layout().runs());
    }

    void run_lane(Station& station) {
        try {
            std::optional<run::Engine> engine;
            for (Batcher::Load load; keeps_going() && !(load = batcher_.next(station.device->target)).empty();) {
                store_failures(load);
                if (!engine) {
                    engine.emplace(station.context.get(),
                                   run::Engine::Options{&cache_, job_.profiling, station.programs});
                }
                for (run::Batch& batch : load.batches) simulate(station, *engine, std::move(batch));
            }
        } catch (...) {
            has_thrown_ = true;
            throw;
        }
    }

private:
    bool keeps_going() const { return !has_thrown_ && run::stop_signal() == 0; }

    void store_failures(const Batcher::Load& load) {
        results::Writer::Buffer buffer(writer_);
        for (const auto& [slot, error] : load.failures) {
            buffer.set_outcome(slot, {results::RunStatus::failed});
            const std::scoped_lock lock(mutex_);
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
        checkpointer_.simulate(engine, std::bind_front(&Shift::keeps_going, this), on_block);
        const std::scoped_lock lock(mutex_);
        ++report_.batches;
        if (job_.profiling) add_profile(engine.kernel_profile(), engine.batch().plan->members);
    }

    void count_ends(const run::Engine& engine, std::span<const std::size_t> active, std::uint64_t start) {
        const std::scoped_lock lock(mutex_);
        for (const std::size_t index : active) {
            const run::Engine::Run& run = engine.run(index);
            if (run.has_ended)
                count_end(engine.batch().runs[index].slot, run.step - start, run.failure ? &*run.failure : nullptr);
        }
        if (job_.progress) job_.progress(done_, writer_.layout().runs());
    }

    void count_end(std::size_t slot, std::uint64_t steps, const Error* failure) {
        constexpr std::size_t most_reported = 5;
        ++done_;
        report_.simulated_steps += steps;
        if (failure == nullptr) return;
        const std::uint64_t run = writer_.layout().first_run() + slot;
        report_.failures[run] = models_.blame(*failure, run);
        if (report_.failures.size() > most_reported) report_.failures.erase(std::prev(report_.failures.end()));
    }

    /// Members are named as in the first batch, and left out for a batch that has others.
    void add_profile(std::vector<run::KernelProfile> kernels, const std::vector<ir::Member>& members) {
        if (report_.members.empty()) report_.members = members;
        if (!std::ranges::equal(members, report_.members, {}, &ir::Member::name, &ir::Member::name)) {
            for (run::KernelProfile& kernel : kernels) kernel.members.clear();
        }
        std::ranges::move(report_.kernels, std::back_inserter(kernels));
        report_.kernels = run::merge_by_name(std::move(kernels));
    }

    const Job& job_;
    const Models& models_;
    const Cache& cache_;
    Batcher& batcher_;
    results::Writer& writer_;
    run::Checkpointer& checkpointer_;
    std::mutex mutex_;  // for the two below
    Report& report_;
    std::uint64_t done_;
    std::atomic<bool> has_thrown_ = false;
};

}  // namespace

Crew::Crew(std::vector<std::string> wishes, Models::Warn warn) {
    device::prepare_drivers();
    devices_ = std::async(std::launch::async, [wishes = std::move(wishes), warn = std::move(warn)] {
        return device::choose_devices(device::list_devices(), wishes, warn);
    });
    contexts_ = std::async(std::launch::async, [devices = devices_] {
        Contexts contexts;
        for (const Device& device : devices.get()) {
            contexts.emplace_back(std::async(is_checker(device) ? std::launch::deferred : std::launch::async,
                                             [device] { return device::Context(device); }));
        }
        return contexts;
    });
}

void Crew::work(const Job& job, const Models& models, const Cache& cache, Backlog backlog, results::Writer& writer,
                run::Checkpointer& checkpointer, Report& report) const {
    std::vector<Station> stations(devices().size());
    std::vector<Station*> lanes;
    for (std::size_t i = 0; i < stations.size(); ++i) {
        stations[i].device = &devices()[i];
        stations[i].context = contexts_.get()[i];
        lanes.insert(lanes.end(), lanes_for(devices()[i]), &stations[i]);
    }
    // Even a small sweep should reach every device.
    const std::uint64_t left = writer.layout().runs() - report.resumed;
    Batcher batcher(models, writer.layout().first_run(), std::move(backlog),
                    left / (stations.size() > 1 ? lanes.size() : 1) + 1, job.checkpoints);
    Shift shift(job, models, cache, batcher, writer, checkpointer, report);
    std::vector<std::future<void>> others;
    for (Station* station : std::span(lanes).subspan(1)) {
        others.push_back(std::async(std::launch::async, [&shift, station] { shift.run_lane(*station); }));
    }
    shift.run_lane(*lanes[0]);
    for (std::future<void>& lane : others) lane.get();
}

}  // namespace nefsim::sweep
