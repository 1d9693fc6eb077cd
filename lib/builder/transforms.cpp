#include "builder/transforms.hpp"

#include "builder/errors.hpp"
#include "builder/jobs.hpp"
#include "builder/sparse.hpp"
#include "support/memo.hpp"
#include "support/memory.hpp"
#include "types/convolution.hpp"
#include "types/distributions.hpp"
#include "types/transform_types.hpp"

namespace nefsim::builder {
namespace {

using model::Connection;

bool is_sparse(const Connection& connection) {
    return connection.transform.object && connection.transform.object->is("Sparse");
}

/// A distribution gives each position of the kernel one sample of all filters for each input channel.
Array make_kernel(const types::Object& convolution, model::Seed seed) {
    const types::ConvolutionShape shape = types::convolution_shape(convolution);
    const types::Value& init = convolution["init"];
    if (init.is_array()) {
        if (init.array()->size() == 1) return Array::filled(shape.kernel_shape(), init.number());
        return {shape.kernel_shape(), init.array()->values};
    }
    numerics::RandomStream stream(seed);
    Array kernel{shape.kernel_shape(), {}};
    for (std::size_t position = 0; position < element_count(shape.kernel); ++position) {
        const Array part =
            types::sample(*init.object(), shape.input_channels / shape.groups, shape.output_channels, stream);
        kernel.values.insert(kernel.values.end(), part.values.begin(), part.values.end());
    }
    return kernel;
}

double count_entries(const Connection& connection) {
    const model::ObjectPtr& object = connection.transform.object;
    if (!object) return static_cast<double>(connection.size_out) * static_cast<double>(connection.size_mid);
    if (is_sparse(connection)) return types::expected_entries(*object, connection.size_out, connection.size_mid);
    return static_cast<double>(element_count(types::convolution_shape(*object).kernel_shape()));
}

void make_transform(const Connection& connection, ConnectionNumbers& numbers) {
    const model::Transform& transform = connection.transform;
    if (is_sparse(connection)) {
        numbers.sparse = make_sparse(*transform.object, connection.size_out, connection.size_mid, connection.seed);
    } else if (transform.object) {
        numbers.transform = share(make_kernel(*transform.object, connection.seed));
    } else {
        numerics::RandomStream stream(connection.seed);
        numbers.transform =
            share(types::sample(*transform.values.distribution, connection.size_out, connection.size_mid, stream));
    }
}

void recall_transform(const Connection& connection, ConnectionNumbers& numbers, Memo& memo) {
    const model::Transform& transform = connection.transform;
    Digest key = (transform.object ? transform.object : transform.values.distribution)->digest;
    key.add("transform").add(connection.size_out).add(connection.size_mid).add(connection.seed);
    const auto make = [&] {
        ConnectionNumbers made;
        make_transform(connection, made);
        return made;
    };
    const auto bytes = [&](const ConnectionNumbers&) {
        return static_cast<std::size_t>(count_entries(connection)) * sizeof(double);
    };
    const auto made = memo.get<ConnectionNumbers>(key, make, bytes);
    numbers.transform = made.transform;
    numbers.sparse = made.sparse;
}

/// With one axis, the first of the pair is `absent`.
ir::Convolution::Pair as_pair(const std::vector<std::size_t>& sides, std::uint32_t absent) {
    return {sides.size() == 2 ? static_cast<std::uint32_t>(sides[0]) : absent,
            static_cast<std::uint32_t>(sides.back())};
}

}  // namespace

void make_transforms(const model::Description& description, std::vector<ConnectionNumbers>& connections, Memo* memo) {
    std::vector<Job> jobs;
    double bytes = 0;
    for (std::size_t i = 0; i < connections.size(); ++i) {
        const Connection& connection = description.connections[i];
        if (connection.transform.kind == model::Transform::Kind::none || connections[i].transform) continue;
        connections[i].transform = connection.transform.values.array;
        if (connections[i].transform) continue;
        const bool sparse = is_sparse(connection);
        jobs.push_back({.index = i, .cost = count_entries(connection), .divisible = sparse});
        bytes += jobs.back().cost * static_cast<double>(sizeof(double) + (sparse ? sizeof(std::uint32_t) : 0));
        require_memory(
            bytes, connection.where,
            [&] {
                return "the transform of " + description.describe(connection) +
                       (jobs.size() > 1 ? ", with those before it," : "");
            },
            "use fewer weights, for instance a Sparse transform with a lower fan_in");
    }
    run_jobs(std::move(jobs), [&](std::size_t i) {
        const Connection& connection = description.connections[i];
        try {
            memo ? recall_transform(connection, connections[i], *memo) : make_transform(connection, connections[i]);
        } catch (const Error& error) {
            throw blamed(error, "the transform of " + description.describe(connection) + ": ", connection.where);
        }
    });
}

ir::Convolution make_convolution(const types::Object& convolution, const Array& kernel) {
    const types::ConvolutionShape shape = types::convolution_shape(convolution);
    Array over_two_axes = kernel;
    if (shape.kernel.size() == 1) over_two_axes.shape.insert(over_two_axes.shape.begin(), 1);
    return {.kernel = share(std::move(over_two_axes)),
            .input_size = as_pair(shape.input, 1),
            .output_size = as_pair(shape.output, 1),
            .kernel_size = as_pair(shape.kernel, 1),
            .strides = as_pair(shape.strides, 1),
            .leading_pad = as_pair(shape.leading_pad, 0),
            .input_channels = static_cast<std::uint32_t>(shape.input_channels),
            .output_channels = static_cast<std::uint32_t>(shape.output_channels),
            .groups = static_cast<std::uint32_t>(shape.groups),
            .channels_last = shape.channels_last,
            .transposed = shape.transposed};
}

}  // namespace nefsim::builder
