#pragma once
#include <map>
#include <mutex>
#include <vector>

#include "plan/plan.hpp"
#include "run/sample_sink.hpp"

namespace nefsim::python {

/// Holds samples until Python asks for them. It never needs the interpreter's lock.
class Samples : public run::SampleSink {
public:
    explicit Samples(const plan::Plan& plan);

    void add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) override;
    void add_events(std::size_t probe, std::span<const double> times, std::span<const std::uint32_t> neurons) override;

    /// While this is on, rows keep their times. All others count as earlier than any time.
    void keep_times(bool on) { keeps_times_ = on; }
    /// The rows up to `time` that have come since the last call.
    Array take(const std::string& probe, double time);
    void drop_after(double time);

private:
    struct Block {
        std::vector<std::byte> bytes;
        std::vector<double> times;
        std::size_t taken = 0, rows = 0;

        std::size_t rows_until(double time) const;
    };
    struct Probe {
        Shape shape;
        std::vector<Block> blocks;
    };

    bool keeps_times_ = false;
    std::size_t real_bytes_;
    std::map<std::string, std::size_t> places_;
    std::mutex mutex_;
    std::vector<Probe> probes_;
};

}  // namespace nefsim::python
