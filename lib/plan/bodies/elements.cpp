// Operators whose values are each computed alone: tables, noise, convolutions and what the host has computed.
#include <algorithm>

#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"
#include "plan/host_calls.hpp"

namespace nefsim::plan {
namespace {

std::uint32_t add_array(Emitter& out, const Array& array) {
    return out.reserve_reals(out.constants, array.size(), [&array](Reals reals) {
        for (std::size_t i = 0; i < array.size(); ++i) reals.set(i, array.values[i]);
    });
}

/// A ConvolutionShape of kernels/operators/convolution_element.cl.
std::vector<std::uint32_t> shape_words(const ir::Convolution& op) {
    std::vector<std::uint32_t> words;
    for (const auto& pair : {op.input_size, op.output_size, op.kernel_size, op.strides, op.leading_pad}) {
        words.insert(words.end(), pair.begin(), pair.end());
    }
    words.insert(words.end(), {op.input_channels, op.output_channels, op.groups, op.channels_last, op.transposed});
    return words;
}

rows::ElementsRow shared_fields(Emitter& out, const ir::Operator& op) {
    if (const auto* call = op.as<ir::HostCall>()) return add_host_call(out, *call);
    if (const auto* table = op.as<ir::PeriodicTable>()) {
        return {.constants = add_array(out, *table->rows), .length = static_cast<std::uint32_t>(table->rows->rows())};
    }
    if (const auto* pieces = op.as<ir::Piecewise>()) {
        return {.constants = add_array(out, *pieces->coefficients),
                .tables = out.tables.add(pieces->first_steps, 2),
                .length = static_cast<std::uint32_t>(pieces->first_steps.size()),
                .degree = static_cast<std::uint32_t>(pieces->coefficients->shape[1] - 1)};
    }
    if (const auto* noise = op.as<ir::Noise>()) {
        std::vector<double> values{noise->scale};
        values.insert(values.end(), noise->values.begin(), noise->values.end());
        return {.constants = out.constants.add_reals(values),
                .length = noise->entries,
                .degree = static_cast<std::uint32_t>(noise->values.size()),
                .seed = noise->seed};
    }
    const ir::Convolution& convolution = *op.as<ir::Convolution>();
    return {.input = out.ref(convolution.input),
            .constants = add_array(out, *convolution.kernel),
            .tables = out.tables.add(shape_words(convolution))};
}

}  // namespace

Form elements_form(const Work& work, ir::OperatorId id) {
    const ir::Operator& op = work.graph.operators[id];
    Form form{"convolutions", {"operators/convolution_element.cl"}, {"operators/convolution.cl"}};
    if (op.as<ir::PeriodicTable>() != nullptr) form = {"signal tables", {}, {"operators/periodic_table.cl"}};
    if (op.as<ir::HostCall>() != nullptr) form = {"host functions", {}, {"operators/host_output.cl"}};
    if (op.as<ir::Piecewise>() != nullptr) form = {"piecewise signals", {}, {"operators/piecewise.cl"}};
    if (const auto* noise = op.as<ir::Noise>()) {
        form = {"noise",
                {"operators/noise_element.cl"},
                {"operators/noise.cl"},
                {{"LAW", static_cast<unsigned>(noise->law)}}};
    }
    form.templates.emplace_back("operators/elements.cl");
    form.tile_steps = stateless_tile_steps(work.machine);
    return form;
}

void emit_elements(Emitter& out, ir::OperatorId id) {
    const ir::Operator& op = out.work.graph.operators[id];
    const ir::SignalId output = ir::outputs(op)[0];
    rows::ElementsRow row = shared_fields(out, op);
    row.size = out.work.graph.size_of(output);
    row.output = out.layout.ref(output);
    const double cost = effort(out.work, id).cost / row.size;
    const std::uint32_t step = out.machine.is_cpu() ? 256 : out.machine.width;
    for (row.first = 0; row.first < row.size; row.first = row.end) {
        row.end = std::min(row.first + step, row.size);
        out.add_task(row, 30 + cost * (row.end - row.first));
    }
}

}  // namespace nefsim::plan
