// No kind of operator is named here: each is stored by its list of fields.
#include "checkpoint/graph_format.hpp"

#include "types/built_in.hpp"

namespace nefsim::checkpoint {
namespace {

thread_local GraphFormat* format = nullptr;

bool has_same_names(const std::vector<ir::NamedValues>& a, const std::vector<ir::NamedValues>& b) {
    return std::ranges::equal(a, b, {}, &ir::NamedValues::name, &ir::NamedValues::name);
}

/// The file has only the function's name, so its code is that of the release that reads it.
void link_built_in(const Column& at, ir::DeviceFunction& function) {
    static const std::vector<ir::DeviceFunction> all = types::built_in_functions();
    const auto known = std::ranges::find(all, function.name, &ir::DeviceFunction::name);
    at.require(known != all.end() && has_same_names(known->parameters, function.parameters) &&
                   has_same_names(known->state, function.state),
               "names an unknown neuron type or learning rule");
    ir::DeviceFunction stored = std::exchange(function, *known);
    function.parameters = std::move(stored.parameters);
    function.state = std::move(stored.state);
    function.small_argument_bound = stored.small_argument_bound;
}

}  // namespace

static void transfer(Column& at, ArrayPtr& array) { format->arrays.refer(at, array); }

static void transfer(Column& at, std::shared_ptr<const ir::Pattern>& pattern) { format->patterns.refer(at, pattern); }

static void transfer(Column& at, ir::ListingPtr& listing) { format->listings.refer(at, listing); }
static void transfer(Column& at, ir::RecipePtr& recipe) { format->recipes.refer(at, recipe); }
static void transfer(Column& at, expr::ProgramPtr& program) { format->programs.refer(at, program, transfer_program); }

static void transfer(Column& at, ir::Output& output) { transfer(at, output.signal); }

static void transfer(Column& at, ir::NamedValues& field) {
    fields(at, "name", field.name, "values", field.values);
    at.require(field.values && field.values->size() > 0, "has no values");
}

static void transfer(Column& at, ir::DeviceFunction& function) {
    fields(at, "name", function.name, "parameters", function.parameters, "state", function.state, "further_inputs",
           function.further_inputs, "small_argument_bound", function.small_argument_bound, "equations",
           function.equations);
    if (at.is_reading() && !function.equations) link_built_in(at, function);
}

static void transfer(Column& at, ir::Operator& op) {
    fields(at, "member", op.member);
    transfer(at, op.kind);
}

static void transfer(Column& at, ir::Member& member) {
    fields(at, "kind", member.kind, "name", member.name, "line", member.where.line, "column", member.where.column);
    if (!at.is_reading() || at["part_of"].exists()) transfer(at["part_of"], member.part_of);
    format->files.refer(at["file"], member.where.file);
}

GraphFormat::GraphFormat(Column& graphs)
    : column(graphs),
      arrays(graphs["arrays"]),
      patterns(graphs["patterns"]),
      listings(graphs["listings"]),
      recipes(graphs["recipes"]),
      programs(graphs["expressions"]),
      files(graphs["files"]) {
    format = this;
}

GraphFormat::~GraphFormat() { format = nullptr; }

void GraphFormat::transfer_graph(ir::Graph& graph) { transfer(column, graph); }

}  // namespace nefsim::checkpoint
