#include "builder/terms.hpp"

namespace nefsim::builder {
namespace {

using ir::Input;
using ir::Term;

bool is_one_run(const model::Slice& slice) { return !slice.indices && slice.step == 1; }

std::uint32_t index_at(const model::Slice& slice, std::size_t i) { return static_cast<std::uint32_t>(slice[i]); }

/// Lengthens the last term instead, if `term` continues it.
void append(std::vector<Term>& terms, const Term& term) {
    if (!terms.empty()) {
        Term& last = terms.back();
        if (term ==
            Term{last.signal, last.from + last.count, last.to + last.count, term.count, last.weight, last.delayed}) {
            last.count += term.count;
            return;
        }
    }
    terms.push_back(term);
}

}  // namespace

Input read_slice(ir::SignalId signal, const model::Slice& slice) {
    Input read{static_cast<std::uint32_t>(slice.count), {}};
    if (is_one_run(slice)) {
        read.terms.push_back({signal, index_at(slice, 0), 0, read.size});
    } else {
        for (std::uint32_t i = 0; i < read.size; ++i) append(read.terms, {signal, index_at(slice, i), i, 1});
    }
    return read;
}

void add_to_slice(Input& target, const model::Slice& slice, const Input& value) {
    for (const Term& term : value.terms) {
        const std::uint32_t run = is_one_run(slice) ? term.count : 1;
        for (std::uint32_t i = 0; i < term.count; i += run) {
            append(target.terms,
                   {term.signal, term.from + i, index_at(slice, term.to + i), run, term.weight, term.delayed});
        }
    }
}

Input scaled(Input value, const Array& factors) {
    if (factors.size() == 1) {
        for (Term& term : value.terms) term.weight *= factors.values[0];
        return value;
    }
    Input product{value.size, {}};
    for (const Term& term : value.terms) {
        for (std::uint32_t i = 0; i < term.count; ++i) {
            const double weight = term.weight * factors.values[term.to + i];
            append(product.terms, {term.signal, term.from + i, term.to + i, 1, weight, term.delayed});
        }
    }
    return product;
}

Input delayed(Input value) {
    for (Term& term : value.terms) term.delayed = true;
    return value;
}

}  // namespace nefsim::builder
