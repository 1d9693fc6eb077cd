#include "lower/shared/rules.hpp"

#include "codegen/calls.hpp"

namespace nefsim::lower {
namespace {

plan::Calls change_function(Rules rules) {
    codegen::Caller caller(true);
    codegen::Elements operands{"operands[{}]", codegen::instructions::INPUT_REGISTERS};
    codegen::Elements parameters{"(real)constants[{}]", codegen::instructions::FIRST_CONSTANT};
    for (const ir::Rule& rule : rules) {
        const codegen::Names own = parameters.take(rule.change.parameters.size());
        caller.call(rule.change, own, {}, operands.take(rule.operands.size()), parameters.next);
    }
    return caller.finish(
        "real NAME(change)(const Context* c, global const scalar* constants, real value, const real* operands)");
}

}  // namespace

Form with_rules(Form form, Rules rules) {
    std::uint64_t count = 0, by_row = 0, by_column = 0;
    for (const ir::Rule& rule : rules) {
        for (const ir::Operand& operand : rule.operands) {
            if (count == 63)
                throw Error(Exit::bad_input, "the learning rules of one connection read more than 63 values");
            if (operand.side == ir::Side::row) by_row |= 1ULL << count;
            if (operand.side == ir::Side::column) by_column |= 1ULL << count;
            ++count;
        }
        codegen::will_call(form, rule.change);
        form.calls_digest.add(rule.operands.size());
    }
    form.templates.insert(form.templates.begin(), "kernels/operators/rule_operands.cl");
    form.switches.insert(form.switches.end(),
                         {{"OPERANDS", count}, {"ROW_OPERANDS", by_row}, {"COLUMN_OPERANDS", by_column}});
    form.calls = [own = std::vector(rules.begin(), rules.end())] { return change_function(own); };
    return form;
}

std::uint32_t add_parameters(Emitter& out, Rules rules) {
    std::vector<double> values;
    for (const ir::Rule& rule : rules) {
        for (const ir::NamedValues& parameter : rule.change.parameters) values.push_back(parameter.values->values[0]);
        codegen::append_constants(rule.change, values);
    }
    return out.constants.add_reals(values);
}

std::uint32_t add_operands(Emitter& out, Rules rules, std::uint32_t row, std::uint32_t column) {
    std::vector<std::uint32_t> refs;
    for (const ir::Rule& rule : rules) {
        for (const auto& [side, input] : rule.operands) {
            refs.push_back(out.ref(input) + (side == ir::Side::row ? row : 0) +
                           (side == ir::Side::column ? column : 0));
        }
    }
    return out.tables.add(refs);
}

}  // namespace nefsim::lower
