#include "plan/legalize.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "ir/order.hpp"
#include "plan/bodies/bodies.hpp"

namespace nefsim::plan {
namespace {

constexpr std::uint32_t max_fused_dimensions = 64;
constexpr std::size_t max_gpu_depth = 64;

/// Kernels always write their main results, even if nothing reads them.
void name_missing_outputs(ir::Graph& graph, ir::Operator& op) {
    if (auto* product = op.as<ir::LearnedProduct>(); product != nullptr && product->output == ir::no_signal) {
        product->output = graph.add_signal(static_cast<std::uint32_t>(product->weights->rows()));
    } else if (auto* expression = op.as<ir::Expression>()) {
        for (std::size_t i = 0; i < expression->outputs.size(); ++i) {
            if (expression->outputs[i] != ir::no_signal) continue;
            expression->outputs[i] = graph.add_signal(static_cast<std::uint32_t>(expression->program->result_size(i)));
        }
    } else if (auto* neurons = op.as<ir::Neurons>()) {
        std::erase_if(neurons->readouts, [](const ir::Readout& readout) { return readout.output == ir::no_signal; });
    }
}

void simplify_encoders(ir::Graph& graph, ir::OperatorId id) {
    auto* neurons = graph.operators[id].as<ir::Neurons>();
    if (neurons == nullptr || (!neurons->vector.terms.empty() && neurons->vector.size <= max_fused_dimensions)) return;
    ir::MatrixProduct encode{std::exchange(neurons->encoders, nullptr), std::exchange(neurons->vector, {})};
    if (encode.input.terms.empty()) return;
    encode.output = graph.add_signal(neurons->count);
    neurons->current.size = neurons->count;
    neurons->current.terms.push_back(graph.whole(encode.output).terms[0]);
    graph.add(std::move(encode), graph.operators[id].member);
}

void lower_expressions(Work& work) {
    std::unordered_map<const expr::Program*, Notes> known;
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        auto* expression = work.graph.operators[id].as<ir::Expression>();
        if (expression == nullptr) continue;
        Notes& notes = known[expression->program.get()];
        if (!notes.expression) {
            expr::TimeSplit split{nullptr, expression->program};
            if (!work.machine.device.has_float64) split = expr::split_time_terms(*expression->program);
            notes.expression = std::make_shared<expr::Lowered>(expr::lower(*split.device));
            notes.host_terms = split.host;
        }
        work.notes[id] = notes;
        expression->outputs.push_back(work.graph.add_signal(scratch_size(work, id)));
    }
}

/// The size of a spike if the input holds nothing but spikes of one size, or else 0.
double spike_height(const ir::Input& input, const std::vector<double>& heights) {
    const auto height = [&](const ir::Term& term) { return heights[term.signal] * std::abs(term.weight); };
    if (input.terms.empty()) return 0;
    const double first = height(input.terms[0]);
    return std::ranges::all_of(input.terms, [&](const ir::Term& term) { return height(term) == first; }) ? first : 0;
}

void find_spike_inputs(Work& work) {
    std::vector<double> heights(work.graph.signals.size());
    for (const ir::Operator& op : work.graph.operators) {
        const auto* neurons = op.as<ir::Neurons>();
        if (neurons != nullptr && neurons->activity != ir::no_signal)
            heights[neurons->activity] = neurons->spike_height;
    }
    for (const ir::OperatorId id : ir::step_order(work.graph)) {
        const ir::Operator& op = work.graph.operators[id];
        const auto* filter = op.as<ir::Filter>();
        if (const auto* sum = op.as<ir::Sum>()) heights[sum->output] = spike_height(sum->input, heights);
        if (filter != nullptr && std::holds_alternative<ir::DelayLine>(filter->dynamics)) {
            heights[filter->output] = spike_height(filter->input, heights);
        }
    }
    const bool can_deliver = work.machine.is_cpu() || work.machine.device.has_atomics64;
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        const ir::Operator& op = work.graph.operators[id];
        if (op.as<ir::MatrixProduct>() != nullptr || (op.as<ir::SparseProduct>() != nullptr && can_deliver)) {
            work.notes[id].spike_height = heights[ir::inputs(op)[0]->terms[0].signal];
        }
    }
}

/// On a GPU spikes are added up in fixed point. A sum turns that into reals, or a filter if it is the only reader.
void add_collectors(Work& work) {
    ir::Graph& graph = work.graph;
    std::vector<std::vector<ir::OperatorId>> readers(graph.signals.size());
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        for (const ir::Input* input : ir::inputs(graph.operators[id])) {
            for (const ir::Term& term : input->terms) readers[term.signal].push_back(id);
        }
    }
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        auto* product = graph.operators[id].as<ir::SparseProduct>();
        if (product == nullptr || work.notes[id].spike_height == 0) continue;
        const ir::SignalId result = product->output;
        const std::uint32_t size = graph.size_of(result);
        product->output = graph.add_signal(size * (8 / work.machine.real_bytes));
        const ir::Input sums = ir::Input::whole(product->output, size);
        const double unit = work.notes[id].fixed_unit = fixed_point_unit(*product, work.notes[id].spike_height);
        auto* filter = readers[result].size() == 1 ? graph.operators[readers[result][0]].as<ir::Filter>() : nullptr;
        if (filter != nullptr && filter->input == graph.whole(result)) {
            filter->input = sums;
            work.notes[readers[result][0]].fixed_unit = unit;
        } else {
            graph.add(ir::Sum{sums, result}, graph.operators[id].member);
            work.notes.push_back({.fixed_unit = unit});
        }
    }
}

bool needs_sum(const ir::Operator& op, const ir::Input& input) {
    // A fixed matrix takes the input's weight into its own.
    if (op.as<ir::MatrixProduct>() != nullptr || op.as<ir::SparseProduct>() != nullptr) return !input.is_contiguous();
    if (op.as<ir::LearnedProduct>() == nullptr && op.as<ir::WeightChange>() == nullptr &&
        op.as<ir::Convolution>() == nullptr) {
        return false;
    }
    return !input.is_contiguous() || input.terms[0].weight != 1;
}

/// The range of the values that have more than `max_gpu_depth` terms, and the most that any has.
struct DeepPart {
    std::uint32_t first = UINT32_MAX, end = 0;
    std::size_t depth = 0;
};

DeepPart deep_part(const ir::Input& input) {
    DeepPart part;
    if (input.terms.size() <= max_gpu_depth) return part;
    std::map<std::uint32_t, long> changes;
    for (const ir::Term& term : input.terms) {
        ++changes[term.to];
        --changes[term.to + term.count];
    }
    std::size_t depth = 0;
    for (const auto& [place, change] : changes) {
        if (depth > max_gpu_depth) part.end = place;
        depth += change;
        if (depth > max_gpu_depth) part.first = std::min(part.first, place);
        part.depth = std::max(part.depth, depth);
    }
    return part;
}

/// Deals the terms of the deep part among several partial sums, which different lanes compute.
ir::Input in_two_levels(Work& work, ir::Input input, const DeepPart& part, ir::MemberId member) {
    const auto sums = static_cast<std::uint32_t>(std::ceil(std::sqrt(part.depth)));
    const std::uint32_t size = part.end - part.first;
    std::ranges::stable_sort(input.terms, {}, &ir::Term::to);
    ir::Input dealt{sums * size, {}};
    ir::Input outer{input.size, {}};
    for (const ir::Term& term : input.terms) {
        const auto piece = [&](std::uint32_t first, std::uint32_t end) {
            first = std::max(first, term.to);
            end = std::max(first, std::min(end, term.to + term.count));
            return ir::Term{term.signal, term.from + (first - term.to), first, end - first, term.weight, term.delayed};
        };
        for (const ir::Term& rest : {piece(0, part.first), piece(part.end, input.size)}) {
            if (rest.count > 0) outer.terms.push_back(rest);
        }
        ir::Term inside = piece(part.first, part.end);
        if (inside.count == 0) continue;
        inside.to += static_cast<std::uint32_t>(dealt.terms.size() % sums) * size - part.first;
        dealt.terms.push_back(inside);
    }
    const ir::SignalId partial = work.add_sum(std::move(dealt), member).terms[0].signal;
    for (std::uint32_t i = 0; i < sums; ++i) outer.terms.push_back({partial, i * size, part.first, size});
    return outer;
}

}  // namespace

void prepare_operators(Work& work) {
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        name_missing_outputs(work.graph, work.graph.operators[id]);
        simplify_encoders(work.graph, id);
    }
    work.notes.resize(work.operator_count());
    lower_expressions(work);
    simplify_inputs(work);
    find_spike_inputs(work);
    if (!work.machine.is_cpu()) add_collectors(work);
}

void simplify_inputs(Work& work) {
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        const ir::MemberId member = work.graph.operators[id].member;
        const std::size_t count = ir::inputs(work.graph.operators[id]).size();
        for (std::size_t i = 0; i < count; ++i) {
            // Adding an operator moves the others, so each use looks the input up again.
            const auto input = [&]() -> ir::Input& { return *ir::inputs(work.graph.operators[id])[i]; };
            if (needs_sum(work.graph.operators[id], input())) {
                input() = work.add_sum(input(), member);
            } else if (!work.machine.is_cpu()) {
                const DeepPart part = deep_part(input());
                if (part.depth > max_gpu_depth) input() = in_two_levels(work, input(), part, member);
            }
        }
    }
}

}  // namespace nefsim::plan
