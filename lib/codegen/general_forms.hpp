// The forms of the general kernel. Each runs the same templates as a family of a plan's own forms.
#pragma once
#include <string>
#include <vector>

#include "plan/lowering.hpp"
#include "target/machine.hpp"

namespace nefsim::codegen {

struct GeneralForm {
    struct Switch {
        enum class Use {
            equal,    // it serves only forms with this value
            ignored,  // it has this value whatever theirs is, which changes neither the layout nor any bit
            up_to,    // it reads theirs from their record
        };
        std::string name;
        Use use;
        std::uint64_t value;
    };
    enum class Equations { none, of_neurons, of_rules, expression };

    std::vector<std::string> templates;
    std::vector<Switch> switches;
    Equations equations = Equations::none;
    std::vector<std::string> libraries;

    /// The values of the switches that are data, or nothing if it cannot run `form`.
    std::optional<std::vector<std::uint32_t>> switches_for(const plan::Form& form) const;
};

std::vector<GeneralForm> general_forms(const target::Machine& machine);

}  // namespace nefsim::codegen
