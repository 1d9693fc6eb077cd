#include "passes/passes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/terms.hpp"
#include "ir/verify.hpp"
#include "ir/visit.hpp"
#include "passes/rewrites.hpp"
#include "support/counts.hpp"
#include "support/progress.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::passes {
namespace {

/// A pass, and the words around the number that it returns.
struct Pass {
    std::size_t (*function)(ir::Graph&);
    const char* name;
    const char* verb;
    const char* noun;
    const char* rest = "";
};

constexpr Pass drop{drop_unused, "drop unused", "dropped", "operator", " that nothing depends on"};
constexpr Pass split{split_expressions, "split expressions", "split", "large expression"};
constexpr Pass zeros{drop_zeros, "drop zeros", "dropped", "term", " with a weight of 0"};
constexpr Pass merge{merge_filters, "merge filters", "merged", "filter", " into others"};
constexpr Pass bypass{remove_passthroughs, "remove pass-throughs", "bypassed", "sum"};
constexpr Pass fold{fold_constants, "fold constants", "folded constants into", "operator"};
constexpr Pass decode_once{share_decoders, "share decoders", "removed", "repeated decoding"};
constexpr Pass compose{compose_matrices, "compose matrices", "composed", "pair", " of matrices"};
constexpr Pass fuse{fuse_readouts, "fuse readouts", "moved", "readout", " into the neurons"};
constexpr Pass filter_after{filter_after_products, "filter after products", "moved", "filter"};
constexpr Pass delay_first{delay_before_synapses, "delay before synapses", "moved", "delay"};
constexpr Pass filter_before{filter_before_products, "filter before products", "moved", "filter"};
constexpr Pass encode{encode_currents, "encode currents", "moved", "input", " of neurons into their encoders"};
constexpr Pass expand{expand_matrices, "expand matrices", "turned", "product", " into terms"};
constexpr Pass deliver_once{merge_deliveries, "merge deliveries", "merged", "set", " of synapses"};
constexpr Pass share_equal{share_operators, "share operators", "removed", "repeated operator"};

/// Enough for a synapse, a delay and a probe's filter in a row, while bounding the time on longer chains.
constexpr int most_rounds = 3;

std::vector<bool> members_in_use(const ir::Graph& graph) {
    std::vector<bool> used(graph.members.size());
    for (const ir::Operator& op : graph.operators) used[op.member] = true;
    return used;
}

/// Runs passes and keeps one account for each.
class Pipeline {
public:
    explicit Pipeline(ir::Graph& graph) : graph_(graph) {}

    /// Returns whether the pass changed anything.
    bool run(const Pass& pass) {
        Progress::check();
        const Stopwatch stopwatch;
        const std::size_t count = pass.function(graph_);
        ir::verify_in_tests(graph_);
        if (count > 0 && &pass != &drop) drop_unused(graph_);
        auto account = std::ranges::find(accounts_, &pass, &Account::pass);
        if (account == accounts_.end()) account = accounts_.insert(account, {&pass});
        account->count += count;
        account->seconds += stopwatch.seconds();
        return count > 0;
    }

    std::vector<PassReport> reports() const {
        std::vector<PassReport> reports;
        for (const auto& [pass, count, seconds] : accounts_) {
            const std::string done = fmt::format("{} {}{}", pass->verb, counted(count, pass->noun), pass->rest);
            reports.push_back({pass->name, count == 0 ? "nothing to do" : done, {}, seconds});
        }
        return reports;
    }

private:
    struct Account {
        const Pass* pass = nullptr;
        std::size_t count = 0;
        double seconds = 0;
    };
    ir::Graph& graph_;
    std::vector<Account> accounts_;
};

std::vector<std::string> drop_members(Pipeline& pipeline, const ir::Graph& graph) {
    const auto before = members_in_use(graph);
    pipeline.run(drop);
    const auto after = members_in_use(graph);
    std::vector<std::string> dropped;
    for (ir::MemberId id = 0; id < before.size(); ++id) {
        if (before[id] && !after[id])
            dropped.push_back(graph.members[id].kind + " " + printable(graph.members[id].name));
    }
    return dropped;
}

void simplify(Pipeline& pipeline) {
    pipeline.run(split);
    if (pipeline.run(zeros)) pipeline.run(fold);
    // While the pass-throughs stand, each sum of filters is still in one place.
    pipeline.run(merge);
    pipeline.run(bypass);
    if (pipeline.run(fold)) pipeline.run(bypass);

    for (int round = 0; round < most_rounds && pipeline.run(filter_after); ++round) pipeline.run(bypass);
    pipeline.run(decode_once);
    pipeline.run(compose);
    pipeline.run(fuse);
    pipeline.run(delay_first);
    // Moving a filter can bring two matrices together, or a second filter up to the matrix.
    for (int round = 0; round < most_rounds && pipeline.run(filter_before); ++round) {
        pipeline.run(bypass);
        pipeline.run(compose);
    }

    pipeline.run(encode);

    // Terms hide a matrix from all the passes above.
    if (pipeline.run(expand)) {
        pipeline.run(bypass);
        pipeline.run(fold);
    }
    pipeline.run(merge);
    pipeline.run(deliver_once);
    // Operators that read shared filters with a delay are only seen to be equal in the next round.
    for (int round = 0; round < most_rounds; ++round) {
        if (!pipeline.run(share_equal)) break;
    }
}

}  // namespace

std::vector<PassReport> optimize(ir::Graph& graph) {
    for (ir::Operator& op : graph.operators) ir::for_each_input(op, ir::normalize);
    add_anchors(graph);
    Pipeline pipeline(graph);
    auto dropped = drop_members(pipeline, graph);
    simplify(pipeline);
    remove_anchors(graph);
    compact_signals(graph);
    ir::verify_in_tests(graph);
    auto reports = pipeline.reports();
    reports.front().dropped = std::move(dropped);
    return reports;
}

}  // namespace nefsim::passes
