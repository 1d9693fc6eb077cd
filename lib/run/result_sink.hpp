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

    results::Progress secure() { return writer_.secure(); }
    void add_learned(const std::vector<plan::Plan::Learned>& matrices);
    void finish(results::Status status, std::uint64_t steps, bool stopped);

    /// Ordered by name.
    std::vector<results::Metric> metrics() const;

private:
    using LearnedKey = std::pair<results::LearnedName::Kind, std::string>;

    static std::map<LearnedKey, std::size_t> places_of(const std::vector<results::LearnedLayout>& learned);

    std::map<LearnedKey, std::size_t> learned_places_;
    std::map<std::size_t, results::Metric> metrics_;  // by probe
    bool is_float32_;
    results::Writer writer_;
};

}  // namespace nefsim::run
