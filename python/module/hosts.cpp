#include "python/module/hosts.hpp"

#include <algorithm>
#include <chrono>

namespace nefsim::python {
namespace {

constexpr std::size_t most_logged_values = 1 << 23;

}  // namespace

Hosts::Hosts(std::vector<Host> hosts, double dt)
    : hosts_(std::move(hosts)), dt_(dt), tables_(size()), logs_(size()), seconds_(size()) {}

bool Hosts::look_up(std::size_t host, std::uint64_t step, std::span<double> output) {
    auto& [rows, first_step] = tables_[host];
    if (!rows || step < first_step || step - first_step >= rows->rows()) {
        rows = hosts_[host].rows(step);
        first_step = step;
    }
    if (!rows) {
        hosts_[host].rows = nullptr;
        return false;
    }
    std::ranges::copy(std::span(rows->values).subspan((step - first_step) * output.size(), output.size()),
                      output.begin());
    return true;
}

void Hosts::call(std::size_t host, std::uint64_t step, std::span<const double> input, std::span<double> output) {
    const auto start = std::chrono::steady_clock::now();
    if (!hosts_[host].rows || !look_up(host, step, output))
        hosts_[host].call(static_cast<double>(step) * dt_, input, output);
    seconds_[host] += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    if (!hosts_[host].is_logged || logged_values_ > most_logged_values) return;
    logs_[host].insert(logs_[host].end(), output.begin(), output.end());
    logged_values_ += output.size();
    if (logged_values_ > most_logged_values) logs_.clear();
}

std::optional<std::vector<ArrayPtr>> Hosts::log() const {
    if (logged_values_ > most_logged_values) return {};
    std::vector<ArrayPtr> copies;
    copies.reserve(logs_.size());
    for (const std::vector<double>& values : logs_) copies.push_back(share(Array::vector(values)));
    return copies;
}

}  // namespace nefsim::python
