#pragma once
#include "checkpoint/fields.hpp"
#include "expr/program.hpp"
#include "plan/snapshot.hpp"

namespace nefsim::checkpoint {

/// Writes or reads the graphs of one file, which store what they share once. A thread may have one at a time.
struct GraphFormat {
    explicit GraphFormat(Column& graphs);
    ~GraphFormat();
    GraphFormat(const GraphFormat&) = delete;
    GraphFormat& operator=(const GraphFormat&) = delete;

    void transfer_graph(ir::Graph& graph);

    Column& column;
    Pool<Array> arrays;
    Pool<ir::Pattern> patterns;
    Pool<ir::Listing> listings;
    Pool<ir::Recipe> recipes;
    Pool<expr::Program> programs;
    Pool<std::string> files;
};

/// Writes an expression, or reads and checks it: a list of terms that name their kinds and operations, and refer to
/// earlier terms by their places in that list.
void transfer_program(Column& at, expr::ProgramPtr& program);

/// Reads the graph of a checkpoint of format 1, and converts it. `snapshot` is that checkpoint's, and gives up its
/// learned matrices.
ir::Graph read_graph_of_format_1(GraphFormat& format, plan::Snapshot& snapshot);

}  // namespace nefsim::checkpoint
