#include "lower/lower.hpp"

#include "lower/shared/kind.hpp"
#include "plan/make_plan.hpp"

namespace nefsim::lower {
namespace {

template <class... Kinds>
plan::Lowerings make_all(Work& work, const std::variant<Kinds...>& /*any*/) {
    plan::Lowerings all;
    (all.push_back(make<Kinds>(work)), ...);
    return all;
}

}  // namespace

plan::Plan make_plan(ir::Graph graph, const target::Target& device, const plan::Options& options) {
    return plan::make_plan(std::move(graph), device, options, [](Work& work) { return make_all(work, ir::Kind()); });
}

}  // namespace nefsim::lower
