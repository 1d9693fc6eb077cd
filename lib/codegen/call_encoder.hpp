// The equations of neurons and learning rules as instructions for the general kernel.
#pragma once
#include <vector>

#include "codegen/instructions.hpp"
#include "expr/schedule.hpp"
#include "ir/device_function.hpp"

namespace nefsim::codegen {

/// The number by which instructions name a built-in function.
std::uint32_t operation_of(const ir::DeviceFunction& built_in);

class CallEncoder {
public:
    using Operands = std::vector<std::size_t>;

    void add(std::uint32_t operation, std::size_t result, Operands operands);
    void add(expr::Op op, std::size_t result, const Operands& operands) {
        add(static_cast<std::uint32_t>(op), result, operands);
    }
    /// Their results go to `result`, and then to the variables from `first_state` on.
    void add_equations(const expr::Schedule& schedule, std::size_t result, const Operands& variables,
                       std::size_t first_state, std::size_t first_constant);

    /// None if the registers were too few.
    std::vector<std::uint32_t> words() const { return fits_ ? words_ : std::vector<std::uint32_t>(); }

private:
    std::vector<std::uint32_t> words_{0};
    bool fits_ = true;
};

}  // namespace nefsim::codegen
