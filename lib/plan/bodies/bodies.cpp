#include "plan/bodies/bodies.hpp"

#include <algorithm>

namespace nefsim::plan {
namespace {

struct Family {
    Form (*form)(const Work&, ir::OperatorId);
    void (*emit)(Emitter&, ir::OperatorId);  // null for cells
};

template <class... Kinds>
bool is_one_of(const ir::Operator& op) {
    return (std::holds_alternative<Kinds>(op.kind) || ...);
}

Family family_of(const ir::Operator& op) {
    if (is_one_of<ir::Sum, ir::Filter>(op)) return {cells_form, nullptr};
    if (is_one_of<ir::Probe, ir::Stop>(op)) return {probe_form, emit_probe};
    if (is_one_of<ir::Neurons>(op)) return {neurons_form, emit_neurons};
    if (is_one_of<ir::MatrixProduct, ir::LearnedProduct, ir::WeightChange>(op)) return {matrix_form, emit_matrix};
    if (is_one_of<ir::SparseProduct>(op)) return {sparse_form, emit_sparse};
    if (is_one_of<ir::Expression>(op)) return {expression_form, emit_expression};
    return {elements_form, emit_elements};
}

}  // namespace

Form form_of(const Work& work, ir::OperatorId id) { return family_of(work.graph.operators[id]).form(work, id); }

void emit_group(Emitter& out, OperatorIds ids) {
    const Family family = family_of(out.work.graph.operators[ids[0]]);
    if (family.emit == nullptr) {
        emit_cells(out, ids);
        return;
    }
    for (const ir::OperatorId id : ids) family.emit(out, id);
}

Digest code_digest(const types::DeviceFunction& function) {
    Digest digest = function.equations ? expr::lower(*function.equations).structure : Digest().add(function.name);
    digest.add(function.state.size()).add(function.further_inputs);
    for (const types::NamedValues& parameter : function.parameters) digest.add(is_per_neuron(parameter));
    return digest;
}

Digest code_digest(const Form& form) {
    Digest digest;
    digest.add(form.tile_steps);
    for (const std::string& file : form.templates) digest.add(file);
    for (const auto& [name, value] : form.switches) digest.add(value);
    for (const types::DeviceFunction& stage : form.neuron_stages) digest.add(code_digest(stage));
    if (form.rules) {
        for (const ir::Rule& rule : *form.rules) digest.add(code_digest(rule.change)).add(rule.operands.size());
    }
    if (form.expression) digest.add(form.expression->structure);
    return digest;
}

std::vector<double> equation_constants(const types::DeviceFunction& function) {
    return function.equations ? expr::lower(*function.equations).constants : std::vector<double>{};
}

std::vector<std::uint32_t> cut_input(const ir::Input& input, std::uint32_t width, std::uint32_t most) {
    std::vector<std::uint32_t> bounds{input.size};
    for (const ir::Term& term : input.terms) bounds.insert(bounds.end(), {term.to, term.to + term.count});
    std::ranges::sort(bounds);
    std::vector<std::uint32_t> cuts{0};
    while (cuts.back() < input.size) {
        const std::uint32_t first = cuts.back();
        const std::uint32_t span = *std::ranges::upper_bound(bounds, first) - first;
        const std::uint32_t count = first + span == input.size ? span : std::max(span / width, 1U) * width;
        cuts.push_back(std::min(first + std::min(count, most), input.size));
    }
    return cuts;
}

}  // namespace nefsim::plan
