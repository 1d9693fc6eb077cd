#include "run/delivery.hpp"

#include <algorithm>
#include <cmath>

#include "run/result_layout.hpp"
#include "support/threads.hpp"

namespace nefsim::run {

/// One thread's part of a delivery, run after run.
class Delivery::Sink : public SampleSink {
public:
    explicit Sink(const Delivery& delivery)
        : engine_(delivery.engine_),
          places_(delivery.places_),
          is_sweep_(delivery.writer_.layout().sweep.has_value()),
          buffer_(delivery.writer_) {}

    void store(std::size_t index) {
        run_ = &engine_.batch().runs[index];
        // The build comes with the first block, since a run that is resumed builds nothing.
        if (engine_.step() == 0) {
            for (const builder::SavedArray& saved : run_->saved) {
                buffer_.add_array(run_->slot, build_path(saved), *saved.values);
            }
        }
        engine_.read(index, *this);
        if (!is_sweep_) buffer_.set_outcome(run_->slot, {.steps = engine_.run(index).step});
    }

    void close(std::size_t index) {
        run_ = &engine_.batch().runs[index];
        for (const auto& [path, weights, part] : engine_.finish(index, *this)) {
            buffer_.add_array(run_->slot, learned_path(path, part), *weights);
        }
        const Engine::Run& end = engine_.run(index);
        const auto status = end.failure ? results::RunStatus::failed : results::RunStatus::complete;
        buffer_.set_outcome(run_->slot, {status, end.stopped, end.step});
    }

    void flush() { buffer_.flush(); }

    void add_rows(std::size_t index, std::span<const std::byte> rows, std::span<const double> times) override {
        const plan::Plan& plan = *engine_.batch().plan;
        const ir::Recording& probe = plan.probes[index].probe;
        std::vector<double> planned;
        if (is_sweep_ && probe.reduction != Reduction::none) {
            // The runs of a sweep share their times, but a stop may have cut the last part short.
            const auto step = static_cast<std::uint64_t>(std::round(times.back() / plan.dt));
            planned.assign(times.begin(), times.end());
            planned.back() = static_cast<double>(planned_row_step(probe.sampling, step, run_->steps)) * plan.dt;
            times = planned;
        }
        buffer_.add_rows(run_->slot, places_[index], probe.shape, rows, times);
    }

    void add_events(std::size_t index, std::span<const double> times, std::span<const std::uint32_t> neurons) override {
        if (!times.empty()) buffer_.add_events(run_->slot, places_[index], times, neurons);
    }

private:
    Engine& engine_;
    std::span<const std::size_t> places_;
    bool is_sweep_;
    results::Writer::Buffer buffer_;
    const Batch::Run* run_ = nullptr;
};

Delivery::Delivery(Engine& engine, results::Writer& writer) : engine_(engine), writer_(writer) {
    for (const plan::ProbeBuffer& buffer : engine.batch().plan->probes) {
        places_.push_back(writer.layout().probe_named(buffer.probe.name));
    }
}

void Delivery::store(std::span<const std::size_t> active, bool closes) {
    constexpr std::size_t runs_worth_a_thread = 256;
    const std::size_t threads = std::clamp<std::size_t>(active.size() / runs_worth_a_thread, 1, core_count());
    const auto store_part = [&](std::size_t part) {
        Sink sink(*this);
        for (std::size_t i = part * active.size() / threads; i < (part + 1) * active.size() / threads; ++i) {
            sink.store(active[i]);
            if (closes && engine_.run(active[i]).has_ended) sink.close(active[i]);
        }
        sink.flush();
    };
    threads == 1 ? store_part(0) : on_threads(threads, store_part);
}

void Delivery::close(std::size_t index) {
    Sink sink(*this);
    sink.close(index);
    sink.flush();
}

}  // namespace nefsim::run
