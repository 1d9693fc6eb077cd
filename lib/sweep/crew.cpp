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

/// The lanes of a device take turns, so that runs end early and a kill loses few.
struct Turns {
    std::mutex mutex;
    std::condition_variable freed;
    const void* holder = nullptr;
    Stopwatch held;
    double seconds = 0;  // of all that have ended
};

/// A lane's use of its device. Unlike a lock, another thread may end it.
class Turn {
public:
    explicit Turn(Turns& turns) : turns_(turns) {
        std::unique_lock lock(turns.mutex);
        turns.freed.wait(lock, [&] { return turns.holder == nullptr; });
        turns.holder = this;
        turns.held.lap();
    }
    ~Turn() { end(); }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    void end() {
        const std::scoped_lock lock(turns_.mutex);
        if (turns_.holder != this) return;
        turns_.holder = nullptr;
        turns_.seconds += turns_.held.seconds();
        turns_.freed.notify_one();
    }

private:
    Turns& turns_;
};

}  // namespace

/// What the lanes of one device share.
struct Crew::Station {
    std::size_t device = 0;
    std::shared_ptr<run::Programs> programs = std::make_shared<run::Programs>();
    Turns turns;
};

struct Crew::Lane {
    std::shared_ptr<Station> station;
    std::optional<run::Engine> engine;
};

/// What all lanes share while they work on one backlog.
struct Crew::Shift {
    const Crew& crew;
    const Models& models;
    std::uint64_t first_run;
    Batcher& batcher;
    Recorder& recorder;
    Report& report;
    std::uint64_t done, total;
    std::mutex mutex;  // for `report` and `done`
    std::atomic<bool> has_thrown = false;

    void work(Lane* lane) {
        const std::size_t device = lane->station->device;
        try {
            for (Batcher::Load load;
                 keeps_going() && !(load = batcher.next(crew.opener_.devices()[device].target)).empty();) {
                store_failures(load);
                if (!lane->engine) {
                    lane->engine.emplace(crew.opener_.context(device),
                                         run::Engine::Options{&crew.cache_, crew.job_.profiling,
                                                              lane->station->programs, crew.job_.tell});
                }
                for (run::Batch& batch : load.batches) simulate(*lane->station, *lane->engine, std::move(batch));
            }
        } catch (...) {
            has_thrown = true;
            throw;
        }
    }

    bool keeps_going() const { return !has_thrown && run::stop_signal() == 0; }

    void store_failures(const Batcher::Load& load) {
        for (const auto& [slot, error] : load.failures) {
            recorder.add_failure(slot);
            const std::scoped_lock lock(mutex);
            count_end(slot, 0, &error);
        }
    }

    void simulate(Station& station, run::Engine& engine, run::Batch batch) {
        if (!keeps_going()) return;
        run::Phases unreported;
        engine.load(std::move(batch), unreported);
        Turn turn(station.turns);
        const auto on_block = [&, start = engine.step()](std::span<const std::size_t> active) {
            if (engine.is_done()) turn.end();
            count_ends(engine, active, start);
        };
        recorder.simulate(engine, std::bind_front(&Shift::keeps_going, this), on_block);
        const std::scoped_lock lock(mutex);
        ++report.batches;
        if (crew.job_.profiling) add_profile(engine.kernel_profile(), engine.batch().plan->members);
    }

    void count_ends(const run::Engine& engine, std::span<const std::size_t> active, std::uint64_t start) {
        const std::scoped_lock lock(mutex);
        for (const std::size_t index : active) {
            const run::Engine::Run& run = engine.run(index);
            if (run.has_ended)
                count_end(engine.batch().runs[index].slot, run.step - start, run.failure ? &*run.failure : nullptr);
        }
        if (crew.job_.progress) crew.job_.progress(done, total);
    }

    void count_end(std::size_t slot, std::uint64_t steps, const Error* failure) {
        constexpr std::size_t most_reported = 5;
        ++done;
        report.simulated_steps += steps;
        if (failure == nullptr) return;
        const std::uint64_t run = first_run + slot;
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

Crew::Crew(run::Job& job, const Cache& cache) : job_(job), cache_(cache), opener_(job.devices, job.model.warn) {
    job.model.accelerator = &solver_;
}

Crew::~Crew() = default;

std::string Crew::device_names() const {
    std::string names;
    for (const device::Device& device : opener_.devices()) names += (names.empty() ? "" : ", ") + device.name;
    return names;
}

void Crew::add_lanes() {
    const std::vector<device::Device>& devices = opener_.devices();
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const auto station = std::make_shared<Station>();
        station->device = i;
        for (std::size_t j = 0; j < lanes_for(devices[i]); ++j)
            lanes_.emplace_back(std::make_unique<Lane>())->station = station;
    }
}

void Crew::simulate(const Models& models, Backlog backlog, Recorder& recorder, Report& report) {
    if (lanes_.empty()) add_lanes();
    std::uint64_t left = 0;
    for (const Family& family : backlog.families) left += family.slots.size();
    const std::uint64_t first_run = backlog.first_run;
    // Even a small sweep should reach every device.
    Batcher batcher(models, std::move(backlog), left / (opener_.devices().size() > 1 ? lanes_.size() : 1) + 1);
    Shift shift{*this, models, first_run, batcher, recorder, report, report.resumed, report.resumed + left};
    if (job_.progress) job_.progress(shift.done, shift.total);
    std::vector<std::future<void>> others;
    for (const std::unique_ptr<Lane>& lane : std::span(lanes_).subspan(1))
        others.push_back(std::async(std::launch::async, &Shift::work, &shift, lane.get()));
    shift.work(lanes_[0].get());
    for (std::future<void>& lane : others) lane.get();
    double longest = 0;
    for (const std::unique_ptr<Lane>& lane : lanes_)
        longest = std::max(longest, std::exchange(lane->station->turns.seconds, 0));
    report.device_seconds += longest;
}

}  // namespace nefsim::sweep
