// For each family of kernels in kernels/operators: the form that an operator needs, and its tasks.
#pragma once
#include "plan/emitter.hpp"

namespace nefsim::plan {

using OperatorIds = std::span<const ir::OperatorId>;

Form cells_form(const Work& work, ir::OperatorId id);
/// Sums and filters whose outputs lie side by side share tasks, so this takes a whole group.
void emit_cells(Emitter& out, OperatorIds ids);

Form probe_form(const Work& work, ir::OperatorId id);
void emit_probe(Emitter& out, ir::OperatorId id);
/// The room that a probe needs for a block.
std::uint64_t probe_capacity(const ir::Probe& probe, std::uint32_t block_steps);
std::uint64_t probe_bytes(const ir::Probe& probe, std::uint32_t block_steps, std::size_t real_bytes);

Form neurons_form(const Work& work, ir::OperatorId id);
void emit_neurons(Emitter& out, ir::OperatorId id);

Form matrix_form(const Work& work, ir::OperatorId id);
void emit_matrix(Emitter& out, ir::OperatorId id);

Form sparse_form(const Work& work, ir::OperatorId id);
void emit_sparse(Emitter& out, ir::OperatorId id);
/// The value of 1 in the fixed-point sums of a sparse product.
double fixed_point_unit(const ir::SparseProduct& product, double spike_height);

Form elements_form(const Work& work, ir::OperatorId id);
void emit_elements(Emitter& out, ir::OperatorId id);

Form expression_form(const Work& work, ir::OperatorId id);
void emit_expression(Emitter& out, ir::OperatorId id);
/// The size of the working memory that an expression gets as a last output.
std::uint32_t scratch_size(const Work& work, ir::OperatorId id);

/// The form of any operator but a Constant, and the tasks of operators that have one form.
Form form_of(const Work& work, ir::OperatorId id);
void emit_group(Emitter& out, OperatorIds ids);

/// Equal where the code is equal.
Digest code_digest(const types::DeviceFunction& function);
Digest code_digest(const Form& form);

/// The constants of a function that the model defines; none for a built-in one.
std::vector<double> equation_constants(const types::DeviceFunction& function);

/// In a stage, the steps of a task that has no state. A CPU needs few tasks, and a GPU many.
inline std::uint32_t stateless_tile_steps(const Machine& machine) { return machine.is_cpu() ? 64 : 2; }

/// The values in a task that does little with each.
inline std::uint32_t light_task_values(const Machine& machine) { return machine.is_cpu() ? 1024 : machine.width; }

/// Cuts an input where its terms begin or end: into single packs where that is often, and pieces of up to `most`
/// values elsewhere. Gives the first value of each piece, and then the size.
std::vector<std::uint32_t> cut_input(const ir::Input& input, std::uint32_t width, std::uint32_t most);

}  // namespace nefsim::plan
