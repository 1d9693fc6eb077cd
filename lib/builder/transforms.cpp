#include "builder/errors.hpp"
#include "builder/numbers.hpp"
#include "builder/sparse_numbers.hpp"
#include "numerics/jobs.hpp"
#include "support/memo.hpp"
#include "support/memory.hpp"
#include "support/progress.hpp"
#include "support/stopwatch.hpp"
#include "types/distributions.hpp"
#include "types/transform_types.hpp"

namespace nefsim::builder {
namespace {

using model::Connection;

double count_entries(const Connection& connection) {
    const model::ObjectPtr& object = connection.transform.object;
    if (object) return types::expected_entries(*object, connection.size_out, connection.size_mid);
    return static_cast<double>(connection.size_out) * static_cast<double>(connection.size_mid);
}

ir::Weights draw(const Connection& connection) {
    const auto& [kind, values, object] = connection.transform;
    if (object) return types::draw_weights(*object, connection.size_out, connection.size_mid, connection.seed);
    return share(
        types::sample_parameter(*values.distribution, {connection.size_out, connection.size_mid}, connection.seed));
}

ir::Weights recall(const Connection& connection, Memo& memo) {
    const model::Transform& transform = connection.transform;
    Digest key = (transform.object ? transform.object : transform.values.distribution)->digest;
    key.add("transform").add(connection.size_out).add(connection.size_mid).add(connection.seed);
    const auto bytes = [](const ir::Weights& weights) { return weights.size() * sizeof(double); };
    const auto make = [&] { return draw(connection); };
    return memo.get<ir::Weights>(key, make, bytes);
}

}  // namespace

void make_transforms(const model::Description& description, Numbers& numbers, Memo* memo) {
    std::vector<ConnectionNumbers>& connections = numbers.connections;
    std::vector<double> seconds(connections.size());
    std::vector<numerics::Job> jobs;
    double bytes = 0;
    for (std::size_t i = 0; i < connections.size(); ++i) {
        const Connection& connection = description.connections[i];
        if (connection.transform.kind == model::Transform::Kind::none || connections[i].transform) continue;
        connections[i].transform = connection.transform.values.array;
        if (connections[i].transform) continue;
        const bool sparse = is_sparse(connection);
        jobs.push_back({.index = i, .cost = count_entries(connection), .divisible = sparse});
        const double own_bytes = sparse ? bytes_to_draw(description, connection) : jobs.back().cost * sizeof(double);
        if (own_bytes == 0) jobs.back() = {.index = i, .cost = static_cast<double>(connection.size_mid)};
        bytes += own_bytes;
        require_memory(
            bytes, connection.where,
            [&] {
                return "the transform of " + description.describe(connection) +
                       (jobs.size() > 1 ? ", with those before it," : "");
            },
            sparse ? ir::advice_on_too_many : "use fewer weights, for instance a Sparse transform with a lower fan_in");
    }
    double entries = 0;
    std::vector<double> costs(connections.size());
    for (const numerics::Job& job : jobs) entries += costs[job.index] = job.cost;
    const Progress::Stage stage("drawing weights", entries);
    numerics::run_jobs(jobs, [&](std::size_t i) {
        const Connection& connection = description.connections[i];
        const Progress::Piece piece(connection.name, costs[i]);
        const Stopwatch watch;
        try {
            if (is_sparse(connection)) {
                connections[i].sparse = draw_sparse(description, connection, memo);
            } else {
                connections[i].transform = (memo ? recall(connection, *memo) : draw(connection)).values;
            }
        } catch (const Error& error) {
            throw blamed(error, "the transform of " + description.describe(connection) + ": ", connection.where);
        }
        seconds[i] = watch.seconds();
    });
    for (const numerics::Job& job : jobs)
        numbers.seconds.emplace_back(description.connections[job.index].name, seconds[job.index]);
}

}  // namespace nefsim::builder
