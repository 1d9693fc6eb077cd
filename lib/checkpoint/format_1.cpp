// Format 1 differs in these points: weights were plain arrays, and sparse ones a pool of their own; a probe held the
// fields of its recording itself; neurons, not their signal, had the height of a spike; learned matrices were state.
#include "checkpoint/graph_format.hpp"

namespace nefsim::checkpoint {
namespace {

struct SparseMatrix {
    std::vector<std::uint64_t> row_starts;
    std::vector<std::uint32_t> columns;
    std::vector<double> values;
    NEFSIM_FIELDS(row_starts, columns, values)
};

/// Lets the present format's reader find what has only moved.
void redirect_fields(Column& ops, Column& absent) {
    for (Column* weights :
         {&ops["MatrixProduct"]["weights"], &ops["LearnedProduct"]["weights"], &ops["Convolution"]["kernel"],
          &ops["PeriodicTable"]["rows"], &ops["Piecewise"]["coefficients"], &ops["Neurons"]["encoders"],
          &ops["Neurons"]["readouts"]["items"]["weights"]}) {
        weights->redirect("values", *weights);
        weights->redirect("pattern", absent);
    }
    ops["Expression"].redirect("program", ops["Expression"]["expression"]);
    ops["Probe"].redirect("recording", ops["Probe"]);
    ops["Probe"].redirect("sampling", ops["Probe"]);
    ops["SparseProduct"].redirect("weights", absent);
}

}  // namespace

ir::Graph read_graph_of_format_1(GraphFormat& format, plan::Snapshot& snapshot) {
    Column& ops = format.column["operators"]["items"];
    Column& sparse_weights = ops["SparseProduct"]["weights"];
    redirect_fields(ops, format.column["absent"]);
    ir::Graph graph;
    format.transfer_graph(graph);

    Pool<SparseMatrix> sparse_matrices(format.column["sparse_matrices"]);
    for (ir::OperatorId id = 0; id < graph.operators.size(); ++id) {
        if (auto* sparse = graph.operators[id].as<ir::SparseProduct>()) {
            std::shared_ptr<const SparseMatrix> matrix;
            sparse_matrices.refer(sparse_weights, matrix);
            sparse_weights.require(matrix != nullptr, "refers to nothing");
            sparse->weights = {share(Array::vector(matrix->values)),
                               std::make_shared<ir::Pattern>(ir::Pattern{matrix->row_starts, matrix->columns})};
        } else if (const auto* neurons = graph.operators[id].as<ir::Neurons>()) {
            double height = 0;
            fields(ops["Neurons"], "spike_height", height);
            if (height > 0 && neurons->activity < graph.signals.size()) {
                graph.set_type(neurons->activity, ir::Type::spikes, height);
            }
        } else if (auto* learned = graph.operators[id].as<ir::LearnedProduct>()) {
            learned->weights = share(std::move(snapshot.operators[id]));
            snapshot.operators.erase(id);
        }
    }
    return graph;
}

}  // namespace nefsim::checkpoint
