#pragma once
#include <functional>
#include <optional>
#include <span>

#include "support/array.hpp"

namespace nefsim::python {

/// Computes the output of the host node with the same number.
struct Host {
    std::function<void(double t, std::span<const double> input, std::span<double> output)> call;
    /// If set, gives the outputs from a step on as rows, or null once `call` is to take over.
    std::function<ArrayPtr(std::uint64_t step)> rows;
    bool ahead = false;
    bool is_logged = false;
};

/// The hosts of one run. Keeps what they cost, and what they gave, so that the run can be repeated without them.
class Hosts {
public:
    Hosts(std::vector<Host> hosts, double dt);

    std::size_t size() const { return hosts_.size(); }
    bool is_ahead(std::size_t host) const { return hosts_[host].ahead; }
    void call(std::size_t host, std::uint64_t step, std::span<const double> input, std::span<double> output);

    /// The outputs of each so far, end to end. Nothing if they have outgrown their room.
    std::optional<std::vector<ArrayPtr>> log() const;
    /// Spent in each.
    const std::vector<double>& seconds() const { return seconds_; }

private:
    struct Table {
        ArrayPtr rows;
        std::uint64_t first_step = 0;
    };

    bool look_up(std::size_t host, std::uint64_t step, std::span<double> output);

    std::vector<Host> hosts_;
    double dt_;
    std::vector<Table> tables_;
    std::vector<std::vector<double>> logs_;
    std::size_t logged_values_ = 0;
    std::vector<double> seconds_;
};

}  // namespace nefsim::python
