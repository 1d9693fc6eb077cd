#pragma once
#include "ir/terms.hpp"
#include "plan/work.hpp"

namespace nefsim::plan {

/// `result` is no longer written: its readers add up all parts of the signal `parts`, each from its value `first` on.
struct PartialSum {
    ir::SignalId result = 0, parts = 0;
    std::uint32_t first = 0;
};

/// Replaces results by the sums of the parts that an operator's tiles write.
class PartialSums {
public:
    explicit PartialSums(Work& work);

    /// Adds a signal with `count` parts of `size` values.
    ir::SignalId add_parts(std::uint32_t count, std::uint32_t size);
    void define(const PartialSum& sum, ir::OperatorId writer);
    /// Rewrites all inputs. Returns the results that are gone.
    std::vector<PartialSum> finish();

private:
    Work& work_;
    std::vector<std::uint64_t> reads_;
    std::vector<std::unique_ptr<ir::Definition>> definitions_;
    std::vector<PartialSum> replaced_;
};

}  // namespace nefsim::plan
