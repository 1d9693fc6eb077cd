#include <algorithm>

#include "ir/terms.hpp"
#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// Beside a matrix with more columns a filter costs next to nothing. Such matrices stay in one phase if none is
/// crossed.
constexpr std::size_t few_columns = 32;

/// Moves filters in front of the products that they read.
class Advance {
public:
    explicit Advance(ir::Graph& graph)
        : graph_(graph), uses_(graph), choices_(graph.signals.size()), took_delay_(graph.signals.size()) {}

    std::size_t run() {
        // All choices are made first, on the graph that `uses_` describes.
        std::vector<ir::Operator*> moving;
        for (ir::Operator& op : graph_.operators) {
            const auto* filter = op.as<ir::Filter>();
            if (filter && uses_.is_read_alike(filter->output) && choose_products(*filter)) moving.push_back(&op);
        }
        if (moving.empty()) return 0;
        for (ir::Operator* op : moving) move(*op);
        append(graph_, std::move(added_));
        for (ir::Operator& op : graph_.operators) {
            ir::for_each_term(op, [&](ir::Term& term) {
                if (term.signal < took_delay_.size() && took_delay_[term.signal]) term.delayed = false;
            });
        }
        return std::ranges::count(choices_, Choice::crossed);
    }

private:
    enum class Choice : char { open, stay, cross, crossed };

    bool reads_spikes(const ir::Input& input) const {
        return std::ranges::any_of(input.terms, [&](const ir::Term& term) {
            const auto* line = uses_.written_by<ir::Filter>(term.signal);
            const ir::SignalId source = line && line->is_delay() ? only_signal(line->input) : term.signal;
            return source != ir::no_signal && graph_.signals[source].type == ir::Type::spikes;
        });
    }

    bool should_cross(const ir::Filter& filter, ir::SignalId signal) const {
        if (!uses_.has_one_reader(signal) || uses_.is_read_delayed(signal)) return false;
        const std::size_t width = std::min(filter.input.size, graph_.size_of(signal));
        if (const auto* sparse = uses_.written_by<ir::SparseProduct>(signal)) {
            return filter.is_delay() && sparse->input.size < width;
        }
        const auto* product = uses_.written_by<ir::MatrixProduct>(signal);
        if (!product) return false;
        const ir::Input& operand = product->input;
        if (reads_spikes(operand)) return filter.is_delay() && operand.size < width;
        if (operand.size < width && (filter.is_delay() || operand.size <= few_columns)) return true;
        // A delay's memory grows with its width, and terms need no phase of their own.
        return !filter.is_delay() && !operand.is_contiguous() && operand.size <= allowed_widening * width &&
               !becomes_terms(*product->weights);
    }

    bool choose_products(const ir::Filter& filter) {
        bool any = false;
        for (const ir::Term& term : filter.input.terms) {
            Choice& choice = choices_[term.signal];
            if (choice == Choice::open) choice = should_cross(filter, term.signal) ? Choice::cross : Choice::stay;
            any = any || choice == Choice::cross;
        }
        return any;
    }

    /// Adds a filter on `input`, and returns the input that reads it.
    ir::Input filtered(ir::Input input, const ir::Dynamics& dynamics, bool delayed, ir::MemberId member) {
        const ir::SignalId output = graph_.add_signal(input.size);
        added_.push_back({ir::Filter{dynamics, std::move(input), output}, member});
        return graph_.whole(output, delayed);
    }

    /// The filter becomes a Sum of the products that it crossed and of a filter on the rest.
    void move(ir::Operator& op) {
        const ir::Filter filter = std::move(*op.as<ir::Filter>());
        const bool delayed = uses_.is_read_delayed(filter.output);
        ir::Input sum{filter.input.size, {}};
        ir::Input rest = sum;
        for (const ir::Term& term : filter.input.terms) {
            Choice& choice = choices_[term.signal];
            (choice == Choice::stay ? rest : sum).terms.push_back(term);
            if (choice != Choice::cross) continue;
            choice = Choice::crossed;
            ir::Operator& product = uses_.writer(term.signal);
            ir::for_each_input(product, [&](ir::Input& operand) {
                if (operand.size > 0) operand = filtered(std::move(operand), filter.dynamics, delayed, product.member);
            });
        }
        if (!rest.terms.empty()) {
            sum.terms.push_back(filtered(std::move(rest), filter.dynamics, delayed, op.member).terms.front());
        }
        ir::normalize(sum);
        op.kind = ir::Sum{std::move(sum), filter.output};
        took_delay_[filter.output] = delayed;
    }

    ir::Graph& graph_;
    Uses uses_;
    std::vector<Choice> choices_;   // for each signal
    std::vector<bool> took_delay_;  // for each signal: it now holds what a delayed read gave before
    std::vector<ir::Operator> added_;
};

}  // namespace

std::size_t filter_before_products(ir::Graph& graph) { return Advance(graph).run(); }

}  // namespace nefsim::passes
