#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::run {

/// Wall time, cut into named phases that follow one another.
class Phases {
public:
    struct Phase {
        std::string name;
        double seconds = 0;
    };

    /// Gives the time since the last call to the phase `name`.
    void end(const std::string& name) { add(name, watch_.lap()); }
    void add(const std::string& name, double seconds);

    const std::vector<Phase>& all() const { return phases_; }
    double total() const;

private:
    Stopwatch watch_;
    std::vector<Phase> phases_;
};

/// All launches of one name.
struct KernelProfile {
    std::string name;
    std::uint64_t launches = 0;
    double seconds = 0;
    double flops = 0;  // the plan's estimates
    double bytes = 0;
    std::vector<plan::MemberCost> members;  // its seconds, shared out by the plan's estimates
};

/// Adds up the entries that share a name, and puts the slowest first.
std::vector<KernelProfile> merge_by_name(std::vector<KernelProfile> kernels);

/// A short, printable list such as "bind.product.sq1.* (260), input, and 3 more", the costliest first.
std::string summarize_members(std::span<const plan::MemberCost> costs, const std::vector<ir::Member>& members);

}  // namespace nefsim::run
