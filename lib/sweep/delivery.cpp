#include "sweep/delivery.hpp"

#include <algorithm>
#include <cmath>

#include "run/result_layout.hpp"
#include "sweep/survey.hpp"
#include "sweep/threads.hpp"

namespace nefsim::sweep {
namespace {

/// Puts the samples of one run after another into their places in the result.
class RunSink : public run::SampleSink {
public:
    RunSink(const run::Batch& batch, results::Writer& writer)
        : batch_(batch), layout_(writer.layout()), buffer_(writer) {
        for (const plan::ProbeBuffer& buffer : batch.model->plan.probes)
            places_.push_back(layout_.probe_named(buffer.probe.name));
    }

    void store(run::Engine& engine, std::size_t index) {
        run_ = &batch_.runs[index];
        engine.read(index, *this);
        const run::Engine::Run& end = engine.run(index);
        if (!end.has_ended) return;
        for (const builder::SavedArray& saved : run_->saved) add_array(run::build_path(saved), *saved.values);
        for (const auto& [path, weights] : engine.finish(index, *this)) add_array(run::learned_path(path), weights);
        buffer_.set_outcome(run_->slot, {end.failure ? results::RunStatus::failed : results::RunStatus::complete,
                                         end.stopped, end.step});
    }

    void flush() { buffer_.flush(); }

    void add_rows(std::size_t index, std::span<const std::byte> rows, std::span<const double> times) override {
        const ir::Probe& probe = batch_.model->plan.probes[index].probe;
        std::vector<double> planned;
        if (probe.reduction != Reduction::none) {
            // A stop may have cut the last part short.
            const double dt = batch_.model->dt;
            const auto step = static_cast<std::uint64_t>(std::round(times.back() / dt));
            planned.assign(times.begin(), times.end());
            planned.back() = static_cast<double>(planned_row_step(probe.sampling, step, run_->steps)) * dt;
            times = planned;
        }
        buffer_.add_rows(run_->slot, places_[index], probe.shape, rows, times);
    }

    void add_events(std::size_t index, std::span<const double> times, std::span<const std::uint32_t> neurons) override {
        if (!times.empty()) buffer_.add_events(run_->slot, places_[index], times, neurons);
    }

    void commit(std::uint64_t /*step*/) override {}

private:
    void add_array(const std::string& path, const Array& values) { buffer_.add_array(run_->slot, path, values); }

    const run::Batch& batch_;
    const results::Layout& layout_;
    results::Writer::Buffer buffer_;
    std::vector<std::size_t> places_;  // in the result, of the plan's probes
    const run::Batch::Run* run_ = nullptr;
};

}  // namespace

void deliver(run::Engine& engine, std::span<const std::size_t> active, results::Writer& writer) {
    constexpr std::size_t runs_worth_a_thread = 256;
    const std::size_t threads = std::clamp<std::size_t>(active.size() / runs_worth_a_thread, 1, core_count());
    const auto store_part = [&](std::size_t part) {
        RunSink sink(engine.batch(), writer);
        for (std::size_t i = part * active.size() / threads; i < (part + 1) * active.size() / threads; ++i) {
            sink.store(engine, active[i]);
        }
        sink.flush();
    };
    threads == 1 ? store_part(0) : on_threads(threads, store_part);
}

}  // namespace nefsim::sweep
