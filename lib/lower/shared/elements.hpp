// Operators whose values are each computed alone, by a NAME(element) that kernels/operators/elements.cl calls.
#pragma once
#include <algorithm>

#include "lower/shared/kind.hpp"

namespace nefsim::lower {

template <class Kind>
class Elementwise : public LoweringOf<Kind> {
public:
    using LoweringOf<Kind>::LoweringOf;

    Form form(OperatorId id) const final {
        Form whole = element_form(this->op(id));
        if (!runs_itself(this->op(id))) whole.templates.emplace_back("kernels/operators/elements.cl");
        whole.tile_steps = this->tuning.stateless_steps;
        return whole;
    }

    void emit(Emitter& out, OperatorIds ids) final {
        for (const OperatorId id : ids) {
            rows::ElementsRow row = own_fields(out, id);
            row.size = this->graph.size_of(this->op(id).output);
            row.output = out.layout.ref(this->op(id).output);
            for (row.first = 0; row.first < row.size; row.first = row.end) {
                row.end = std::min(row.first + this->tuning.element_task_values, row.size);
                out.add_task(row, 30 + this->work.prices[id].cost * (row.end - row.first) / row.size);
            }
        }
    }

private:
    virtual Form element_form(const Kind& op) const = 0;
    /// Whether that form has a NAME(run) of its own, to compute whole packs.
    virtual bool runs_itself(const Kind& /*op*/) const { return false; }
    /// What NAME(element) needs of its row.
    virtual rows::ElementsRow own_fields(Emitter& out, OperatorId id) const = 0;
};

}  // namespace nefsim::lower
