#include <algorithm>

#include "expr/compute.hpp"
#include "expr/program.hpp"
#include "support/error.hpp"
#include "support/rounding.hpp"

namespace nefsim::expr {
namespace {

constexpr std::size_t widest_block = 128;
constexpr std::size_t cached_values = std::size_t{1} << 16;  // a block should stay in the second-level cache

}  // namespace

/// Holds every node's values for one block of rows.
class RowEvaluator::Workspace {
public:
    explicit Workspace(const Dag& dag) : dag_(dag), is_per_row_(dag.nodes.size()), starts_(dag.nodes.size()) {
        for (NodeId id = 0; id < dag.nodes.size(); ++id) {
            const Node& node = dag.nodes[id];
            is_per_row_[id] = node.kind != Node::Kind::constant;
            if (reads_shared_blocks(node)) continue;
            for (const NodeId operand : node.operands) is_per_row_[operand] = true;
        }
        for (NodeId id = 0; id < dag.nodes.size(); ++id) {
            starts_[id] = row_size_;
            if (is_per_row_[id]) row_size_ += dag.nodes[id].size;
        }
    }

    void run(std::size_t rows, std::span<const Column> variables, std::span<double* const> results, Column time) {
        if (rows == 0) return;
        const std::size_t widest = std::clamp<std::size_t>(cached_values / (row_size_ + 1), 1, widest_block);
        set_width(divide_up(rows, divide_up(rows, widest)));
        for (std::size_t first = 0; first < rows; first += width_) {
            const std::size_t count = std::min(width_, rows - first);
            for (NodeId id = 0; id < dag_.nodes.size(); ++id) {
                const Node& node = dag_.nodes[id];
                if (node.kind == Node::Kind::variable) load(id, variables[node.offset], first, count);
                if (node.kind == Node::Kind::time && time.data != nullptr) load(id, time, first, count);
                if (!node.operands.empty()) compute_node(id);
            }
            check_indices(count);
            for (std::size_t k = 0; k < results.size(); ++k) {
                if (results[k] != nullptr) store(dag_.results[k].node, results[k], first, count);
            }
        }
    }

private:
    double* place(NodeId id) { return values_.data() + starts_[id] * width_; }

    Block block(NodeId id) {
        const Node& node = dag_.nodes[id];
        return is_per_row_[id] ? Block{place(id), node.size} : Block{node.values->values.data(), node.size, true};
    }

    void set_width(std::size_t width) {
        if (width == width_) return;
        width_ = width;
        values_.assign(row_size_ * width, 0.0);
        for (NodeId id = 0; id < dag_.nodes.size(); ++id) {
            const ArrayPtr& constant = dag_.nodes[id].values;
            if (constant && is_per_row_[id]) load(id, {constant->values.data(), 0}, 0, width);
        }
    }

    void load(NodeId id, Column column, std::size_t first, std::size_t count) {
        for (std::size_t e = 0; e < dag_.nodes[id].size; ++e) {
            const double* from = column.data + first * column.stride + e;
            double* to = place(id) + e * width_;
            for (std::size_t r = 0; r < count; ++r) to[r] = from[r * column.stride];
        }
    }

    void compute_node(NodeId id) {
        operands_.clear();
        for (const NodeId operand : dag_.nodes[id].operands) operands_.push_back(block(operand));
        compute(dag_.nodes[id], operands_, width_, place(id));
    }

    void check_indices(std::size_t count) {
        if (!dag_.bad_index) return;
        const Block flags = block(*dag_.bad_index);
        if (std::any_of(flags.data, flags.data + (flags.is_shared ? 1 : count),
                        [](double flag) { return flag != 0; })) {
            throw Error(Exit::bad_input, "a computed index is out of range\nlimit it, as in a[clip(i, 0, n - 1)]");
        }
    }

    void store(NodeId id, double* results, std::size_t first, std::size_t count) {
        const Block from = block(id);
        for (std::size_t e = 0; e < from.size; ++e) {
            double* to = results + first * from.size + e;
            for (std::size_t r = 0; r < count; ++r) to[r * from.size] = from.data[from.is_shared ? e : e * width_ + r];
        }
    }

    const Dag& dag_;
    std::vector<bool> is_per_row_;
    std::vector<std::size_t> starts_;
    std::size_t row_size_ = 0;
    std::size_t width_ = 0;
    std::vector<double> values_;
    std::vector<Block> operands_;
};

RowEvaluator::RowEvaluator(const Program& program) : workspace_(std::make_unique<Workspace>(program.dag())) {}

RowEvaluator::~RowEvaluator() = default;

void RowEvaluator::run(std::size_t rows, std::span<const Column> variables, std::span<double* const> results,
                       Column time) {
    workspace_->run(rows, variables, results, time);
}

}  // namespace nefsim::expr
