#include "expr/dag_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "expr/compute.hpp"
#include "expr/mistake.hpp"
#include "support/files.hpp"

namespace nefsim::expr {
namespace {

void check_memory(double count) {
    static const double usable = static_cast<double>(host_memory()) / 2;  // whoever asked for the result will copy it
    const double bytes = count * sizeof(double);
    if (bytes <= usable) return;
    throw Mistake(
        fmt::format("{:.3g} values need {:.3g} GB of memory\nan expression may use {:.3g} GB on this machine; "
                    "make the arrays smaller",
                    count, bytes / 1e9, usable / 1e9),
        Exit::no_resources);
}

/// Drops the axes of length 1, and merges each axis that continues the one before.
std::vector<Stride> simplified(const std::vector<Stride>& strides) {
    std::vector<Stride> kept;
    for (const Stride& stride : strides) {
        if (stride.count == 1) continue;
        if (!kept.empty() && kept.back().step == stride.step * static_cast<std::ptrdiff_t>(stride.count)) {
            kept.back() = {kept.back().count * stride.count, stride.step};
        } else {
            kept.push_back(stride);
        }
    }
    return kept;
}

bool is_contiguous(const Node& view) {
    return view.strides.empty() || (view.strides.size() == 1 && view.strides[0].step == 1);
}

}  // namespace

std::size_t checked_size(const Shape& shape) {
    double count = 1;
    for (const std::size_t length : shape) count *= static_cast<double>(std::max<std::size_t>(length, 1));
    check_memory(count);
    return element_count(shape);
}

void DagBuilder::reserve(std::size_t size) {
    reserved_ += size;
    check_memory(static_cast<double>(reserved_));
}

NodeId DagBuilder::append(Node node) {
    nodes_.push_back(std::move(node));
    return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId DagBuilder::constant(ArrayPtr values) {
    const std::size_t size = values->size();
    return append({.size = size, .values = std::move(values)});
}

NodeId DagBuilder::literal(double number) {
    const auto [entry, is_new] = literals_.try_emplace(std::bit_cast<std::uint64_t>(number));
    if (is_new) entry->second = constant(share(Array::scalar(number)));
    return entry->second;
}

/// A run of elements within one part of a join reads that part, so `[t, x][0]` is a term of t alone.
void DagBuilder::shorten_view(Node& view) const {
    view.strides = simplified(view.strides);
    while (is_contiguous(view) && nodes_[view.operands[0]].kind == Node::Kind::join) {
        std::size_t offset = view.offset;
        auto part = nodes_[view.operands[0]].operands.begin();
        for (; offset >= nodes_[*part].size; ++part) offset -= nodes_[*part].size;
        if (offset + view.size > nodes_[*part].size) return;
        view.operands[0] = *part;
        view.offset = offset;
    }
}

ArrayPtr DagBuilder::fold(const Node& node) const {
    std::vector<Block> operands;
    for (const NodeId id : node.operands) operands.push_back({nodes_[id].values->values.data(), nodes_[id].size});
    Array result = Array::filled({node.size});
    compute(node, operands, 1, result.values.data());
    return share(std::move(result));
}

NodeId DagBuilder::add(Node node) {
    if (node.size == 0) return constant(share(Array::vector({})));
    if (node.kind == Node::Kind::view) {
        shorten_view(node);
        if (is_contiguous(node) && node.size == nodes_[node.operands[0]].size) return node.operands[0];
    }
    if (node.kind == Node::Kind::join) {
        std::erase_if(node.operands, [&](NodeId part) { return nodes_[part].size == 0; });
        if (node.operands.size() == 1) return node.operands[0];
    }

    words_.assign({node.offset});
    node.append_form(words_);
    const Digest key = Digest{}.add_all(words_);
    if (const auto entry = known_.find(key); entry != known_.end()) return entry->second;

    reserve(node.size);
    const auto is_constant = [&](NodeId id) { return nodes_[id].kind == Node::Kind::constant; };
    const bool folds = !node.operands.empty() && std::all_of(node.operands.begin(), node.operands.end(), is_constant);
    return known_[key] = folds ? constant(fold(node)) : append(std::move(node));
}

}  // namespace nefsim::expr
