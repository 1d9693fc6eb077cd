#include "fit/metric_recorder.hpp"

#include <algorithm>

#include "run/schedule.hpp"

namespace nefsim::fit {

class MetricRecorder::Sink : public run::SampleSink {
public:
    Sink(MetricRecorder& recorder, run::Engine& engine)
        : recorder_(recorder), engine_(engine), plan_(*engine.batch().plan) {}

    void store(std::size_t index) {
        run_ = &engine_.batch().runs[index];
        engine_.read(index, *this);
        const run::Engine::Run& end = engine_.run(index);
        if (!end.has_ended) return;
        engine_.finish(index, *this);
        const auto status = end.failure ? results::RunStatus::failed : results::RunStatus::complete;
        recorder_.runs_with(run_->slot).outcomes[recorder_.place_of(run_->slot)] = {status, end.stopped, end.step};
    }

    void add_rows(std::size_t index, std::span<const std::byte> rows, std::span<const double> times) override {
        const ir::Recording& probe = plan_.probes[index].probe;
        std::vector<stats::Metric>& metrics = recorder_.runs_with(run_->slot).metrics;
        const auto metric = std::ranges::find(metrics, probe.name, &stats::Metric::name);
        if (metric == metrics.end()) return;
        const results::ProbeLayout& place = recorder_.layout_.probes[recorder_.layout_.probe_named(probe.name)];
        const std::size_t width = element_count(probe.shape);
        const std::size_t line = probe.shape.empty() ? 1 : probe.shape.back();
        const std::size_t stored_line = probe.shape.empty() ? 1 : place.sample_shape.back();
        double* own = metric->values.data() + recorder_.place_of(run_->slot) * metric->columns;
        for (std::size_t row = 0; row < times.size(); ++row) {
            const std::size_t first = metric->has_parts ? part_at(times[row], probe, place) * metric->width : 0;
            for (std::size_t i = 0; i < width; ++i) {
                const std::size_t column = first + i / line * stored_line + i % line;
                if (column < metric->columns)
                    own[column] = read_real(rows.data(), row * width + i, plan_.options.precision);
            }
        }
    }

    void add_events(std::size_t /*probe*/, std::span<const double> /*times*/,
                    std::span<const std::uint32_t> /*neurons*/) override {}

private:
    /// A stop may have cut the part short.
    std::size_t part_at(double time, const ir::Recording& probe, const results::ProbeLayout& place) const {
        const auto step = static_cast<std::uint64_t>(std::round(time / plan_.dt));
        const double planned = static_cast<double>(run::planned_row_step(probe.sampling, step, run_->steps)) * plan_.dt;
        return static_cast<std::size_t>(std::ranges::lower_bound(place.times, planned / results::same_time) -
                                        place.times.begin());
    }

    MetricRecorder& recorder_;
    run::Engine& engine_;
    const plan::Plan& plan_;
    const run::Batch::Run* run_ = nullptr;
};

void MetricRecorder::add_failure(std::size_t slot) {
    runs_with(slot).outcomes[place_of(slot)] = {results::RunStatus::failed};
}

void MetricRecorder::simulate(run::Engine& engine, const std::function<bool()>& keep_going,
                              const run::Engine::Deliver& on_block) {
    Sink sink(*this, engine);
    const auto deliver = [&](std::span<const std::size_t> active) {
        on_block(active);
        for (const std::size_t index : active) sink.store(index);
    };
    engine.advance(run::Engine::to_the_end, deliver, keep_going);
}

}  // namespace nefsim::fit
