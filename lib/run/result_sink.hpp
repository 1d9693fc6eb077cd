#pragma once
#include <map>
#include <optional>

#include "plan/plan.hpp"
#include "results/metric.hpp"
#include "results/writer.hpp"
#include "run/sample_sink.hpp"

namespace nefsim::run {

/// Stores samples in a result file, and keeps the metrics for the summary.
class ResultSink : public SampleSink {
public:
    /// With `progress`, goes on with the file that is there.
    ResultSink(results::Destination destination, results::Layout layout, const plan::Plan& plan,
               const std::optional<results::Progress>& progress = {});

    void add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) override;
    void add_events(std::size_t probe, std::span<const double> times, std::span<const std::uint32_t> neurons) override;
    void commit(std::uint64_t step) override;

    results::Progress secure();
    void add_learned(const std::vector<plan::Plan::Learned>& matrices);
    void finish(results::Status status, std::uint64_t steps, bool stopped);

    /// Ordered by name.
    std::vector<results::Metric> metrics() const;

private:
    results::Writer writer_;
    results::Writer::Buffer buffer_{writer_};
    std::vector<std::size_t> places_;                 // in the result, of the plan's probes
    std::map<std::size_t, results::Metric> metrics_;  // by probe
};

}  // namespace nefsim::run
