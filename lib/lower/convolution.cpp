#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

struct Convolutions : Elementwise<ir::Convolution> {
    using Elementwise::Elementwise;

    void legalize(OperatorId id) override { make_plain(id, op(id).input); }
    Price price(OperatorId id) const override {
        const double products = real(op(id).kernel.size() * ir::Convolution::area(op(id).output_size));
        return {60 + 4 * machine.singly(products), 2 * products};
    }
    Form element_form(const ir::Convolution& /*op*/) const override {
        return {.name = "convolutions",
                .templates = {"kernels/operators/convolution.cl"},
                .libraries = {"kernels/operators/convolution_element.cl"}};
    }
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        const ir::Convolution& own = op(id);
        std::vector<std::uint32_t> shape;  // a ConvolutionShape
        for (const auto& pair : {own.input_size, own.output_size, own.kernel_size, own.strides, own.leading_pad}) {
            shape.insert(shape.end(), pair.begin(), pair.end());
        }
        shape.insert(shape.end(),
                     {own.input_channels, own.output_channels, own.groups, own.channels_last, own.transposed});
        return {.input = out.ref(own.input), .weights = out.add_fixed(own.kernel), .tables = out.tables.add(shape)};
    }
};

}  // namespace

NEFSIM_LOWER(ir::Convolution, Convolutions)

}  // namespace nefsim::lower
