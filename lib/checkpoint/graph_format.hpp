#pragma once
#include "checkpoint/fields.hpp"
#include "ir/graph.hpp"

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
    Pool<expr::Program> programs;
    Pool<std::string> files;
};

}  // namespace nefsim::checkpoint
