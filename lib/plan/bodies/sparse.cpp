// Sparse matrices: row by row for rates, and spike by spike for spikes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"

namespace nefsim::plan {
namespace {

constexpr std::uint32_t atomic_packs = 4;

std::uint32_t row_count(const ir::SparseMatrix& matrix) {
    return static_cast<std::uint32_t>(matrix.row_starts.size() - 1);
}

/// Stores rows [first, end) by columns, with rows counted from `first`, and sets where in `row`.
void add_columns(Emitter& out, const ir::SparseProduct& product, std::uint32_t first, std::uint32_t end, double scale,
                 rows::SparseRow& row) {
    const ir::SparseMatrix& matrix = *product.weights;
    std::vector<std::uint32_t> starts(product.input.size + 1);
    require_addressable("sparse weights", matrix.values.size());
    for (std::uint64_t i = matrix.row_starts[first]; i < matrix.row_starts[end]; ++i) ++starts[matrix.columns[i] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    row.starts = out.tables.add(starts);
    const std::size_t words = static_cast<std::size_t>(starts.back()) * out.entry_words();
    const std::size_t real_bytes = out.machine.real_bytes;
    row.entries = out.tables.reserve(words, out.entry_words(), [=, &matrix](std::byte* entries) {
        std::vector<std::uint32_t> next = starts;
        for (std::uint32_t r = first; r < end; ++r) {
            for (std::uint64_t i = matrix.row_starts[r]; i < matrix.row_starts[r + 1]; ++i) {
                Emitter::write_entry(entries, real_bytes, next[matrix.columns[i]]++, r - first,
                                     scale * matrix.values[i]);
            }
        }
    });
}

void emit_owned(Emitter& out, ir::OperatorId id, const ir::SparseProduct& product) {
    const std::uint32_t size = row_count(*product.weights);
    // Every task looks at every spike, so there are no more than threads. Stages get theirs from time.
    const std::uint32_t tasks = out.work.region_of(id).driver == Driver::lockstep ? out.machine.groups() : 1;
    const std::uint32_t step = round_up(divide_up(size, tasks), out.machine.width);
    for (std::uint32_t first = 0; first < size; first += step) {
        rows::SparseRow row{.rows = std::min(step, size - first),
                            .columns = product.input.size,
                            .input = out.ref(product.input),
                            .output = out.layout.ref(product.output, first)};
        add_columns(out, product, first, first + row.rows, product.input.terms[0].weight, row);
        out.add_task(row, effort(out.work, id).cost / tasks);
    }
}

void emit_atomic(Emitter& out, ir::OperatorId id, const ir::SparseProduct& product) {
    const Notes& notes = out.work.notes[id];
    rows::SparseRow row{.output = out.layout.ref(product.output),
                        .constants = out.constants.add_reals(std::array{1 / notes.spike_height})};
    const double scale = product.input.terms[0].weight * notes.spike_height / notes.fixed_unit;
    add_columns(out, product, 0, row_count(*product.weights), scale, row);
    const std::uint32_t step = atomic_packs * out.machine.width;
    const double cost = effort(out.work, id).cost / divide_up(product.input.size, step);
    for (std::uint32_t first = 0; first < product.input.size; first += step, row.starts += step) {
        row.columns = std::min(step, product.input.size - first);
        row.input = out.ref(product.input) + first;
        out.add_task(row, cost);
    }
}

void emit_rows(Emitter& out, const ir::SparseProduct& product) {
    const ir::SparseMatrix& matrix = *product.weights;
    const std::size_t real_bytes = out.machine.real_bytes;
    const double scale = product.input.terms[0].weight;
    rows::SparseRow row{.input = out.ref(product.input)};
    row.entries = out.tables.reserve(
        matrix.values.size() * out.entry_words(), out.entry_words(), [=, &matrix](std::byte* entries) {
            for (std::size_t i = 0; i < matrix.values.size(); ++i) {
                Emitter::write_entry(entries, real_bytes, i, matrix.columns[i], scale * matrix.values[i]);
            }
        });
    const std::uint32_t starts =
        out.tables.add(std::vector<std::uint32_t>(matrix.row_starts.begin(), matrix.row_starts.end()));
    const double row_cost = out.machine.is_cpu() ? 4 : 64;  // in entries
    const double task_cost = out.machine.is_cpu() ? 4096 : 512;
    for (std::uint32_t first = 0; first < row_count(matrix); first += row.rows) {
        double cost = 0;
        for (row.rows = 0; first + row.rows < row_count(matrix) && cost < task_cost; ++row.rows) {
            cost += row_cost +
                    static_cast<double>(matrix.row_starts[first + row.rows + 1] - matrix.row_starts[first + row.rows]);
        }
        row.starts = starts + first;
        row.output = out.layout.ref(product.output, first);
        out.add_task(row, 3 * cost / out.machine.lanes);
    }
}

}  // namespace

double fixed_point_unit(const ir::SparseProduct& product, double spike_height) {
    const ir::SparseMatrix& matrix = *product.weights;
    double largest = 0;
    for (std::uint32_t r = 0; r < row_count(matrix); ++r) {
        double sum = 0;
        for (std::uint64_t i = matrix.row_starts[r]; i < matrix.row_starts[r + 1]; ++i)
            sum += std::abs(matrix.values[i]);
        largest = std::max(largest, sum);
    }
    // The sums overflow only if a row's neurons average 2^16 spikes each in one step.
    largest *= spike_height * std::abs(product.input.terms[0].weight);
    return std::ldexp(1.0, std::max(std::ilogb(largest > 0 ? largest : 1), -70) + 1 - 47);
}

Form sparse_form(const Work& work, ir::OperatorId id) {
    if (work.notes[id].spike_height == 0) return {"sparse matrices", {}, {"operators/sparse_rows.cl"}, {}, 4};
    if (work.machine.is_cpu()) return {"spike delivery", {}, {"operators/spikes_owned.cl"}, {}, 4};
    return {"spike delivery", {}, {"operators/spikes_atomic.cl"}, {{"PACKS", atomic_packs}}, 1};
}

void emit_sparse(Emitter& out, ir::OperatorId id) {
    const ir::SparseProduct& product = *out.work.graph.operators[id].as<ir::SparseProduct>();
    if (out.work.notes[id].spike_height == 0) {
        emit_rows(out, product);
    } else if (out.machine.is_cpu()) {
        emit_owned(out, id, product);
    } else {
        emit_atomic(out, id, product);
    }
}

}  // namespace nefsim::plan
