#include "builder/numbers.hpp"

#include <algorithm>
#include <optional>

#include "builder/cache_entry.hpp"
#include "builder/decoders.hpp"
#include "builder/errors.hpp"
#include "builder/matrices.hpp"
#include "builder/shelf.hpp"
#include "builder/sparse_numbers.hpp"
#include "model/decoding.hpp"
#include "numerics/jobs.hpp"
#include "numerics/linear_algebra.hpp"
#include "support/cache.hpp"
#include "support/memo.hpp"
#include "support/memory.hpp"
#include "support/progress.hpp"
#include "support/stopwatch.hpp"
#include "types/neurons.hpp"
#include "types/registry.hpp"
#include "types/rules.hpp"

namespace nefsim::builder {
namespace {

using model::Description;

/// A request, and the places for its answer.
struct Order {
    DecoderRequest request;
    ArrayPtr* decoders = nullptr;
    ArrayPtr* transform = nullptr;
    std::size_t answer = 0;  // among the distinct requests
};

/// One ensemble with what is asked of it: the unit of solving and of caching.
struct Task {
    std::size_t ensemble = 0;
    std::vector<Order> orders;
    std::vector<DecoderRequest> distinct;
    Digest key;
    std::optional<SolvedEnsemble> solved;
    numerics::Job job;
    double seconds = 0;
};

/// Tasks that one thread does in a row, since the cache keeps them together.
struct Lot {
    Shelf shelf;
    std::vector<Task*> tasks;
};

constexpr double largest_shelved_cost = 1e8;  // a few milliseconds
constexpr std::size_t most_small_files = 1000, shelves = 128;

const model::ObjectPtr& solver_or_default(const model::ObjectPtr& solver) {
    static const model::ObjectPtr fallback = types::make_object("LstsqL2");
    return solver ? solver : fallback;
}

ArrayPtr given_decoders(const types::Object& no_solver, std::size_t n_neurons, std::size_t size) {
    const ArrayPtr values = no_solver.array("values");
    return share(values ? numerics::transposed({{n_neurons, size}, values->values}) : Array::filled({size, n_neurons}));
}

/// Sorting by digest makes the key independent of the order of connections.
void merge_equal_orders(Task& task, const model::Ensemble& ensemble) {
    std::vector<std::pair<Digest, std::size_t>> sorted;
    for (const Order& order : task.orders) sorted.emplace_back(order.request.digest(), sorted.size());
    std::ranges::sort(sorted);
    std::vector<Digest> digests;
    for (const auto& [digest, index] : sorted) {
        if (digests.empty() || digests.back() != digest) {
            digests.push_back(digest);
            task.distinct.push_back(task.orders[index].request);
        }
        task.orders[index].answer = digests.size() - 1;
    }
    task.key = entry_key(ensemble, digests);
}

class NumberMaker {
public:
    NumberMaker(const Description& description, const Options& options)
        : description_(description),
          options_(options),
          cache_(options.cache && options.cache->enabled() && !options.only_check ? options.cache : nullptr) {
        numbers_.ensembles.resize(description.ensembles.size());
        numbers_.connections.resize(description.connections.size());
    }

    Numbers make() && {
        std::vector<Task> tasks = empty_tasks();
        for (std::size_t i = 0; i < description_.connections.size(); ++i) order_for_connection(i, tasks);
        order_for_probes(tasks);
        std::erase_if(tasks, [&](const Task& task) {
            return types::is_direct(*description_.ensembles[task.ensemble].neuron_type);
        });
        complete(tasks, 1);
        numerics::for_each_index(tasks.size(), [&](std::size_t i) { keep_neurons(tasks[i]); });
        solve_whole_weights();
        make_transforms(description_, numbers_, options_.memo);
        return std::move(numbers_);
    }

private:
    std::vector<Task> empty_tasks() const {
        std::vector<Task> tasks(description_.ensembles.size());
        for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].ensemble = i;
        return tasks;
    }

    void place(Order order, Task& task, std::size_t size) const {
        const types::Object& solver = *order.request.solver;
        if (types::gives_decoders(solver)) {
            *order.decoders = given_decoders(solver, description_.ensembles[task.ensemble].n_neurons, size);
        } else {
            task.orders.push_back(std::move(order));
        }
    }

    Order order_of(std::size_t index) {
        const model::Connection& connection = description_.connections[index];
        ConnectionNumbers& numbers = numbers_.connections[index];
        return {{&connection, &connection, connection.pre.slice, solver_or_default(connection.solver), connection.seed},
                &numbers.decoders,
                &numbers.transform};
    }

    void order_for_connection(std::size_t index, std::vector<Task>& tasks) {
        const model::Connection& connection = description_.connections[index];
        if (!model::has_neurons(connection.pre, description_)) return;
        if (connection.full_weights && types::sees_final_targets(*connection.solver)) {
            numbers_.connections[index].solved_whole = true;
        } else {
            place(order_of(index), tasks[connection.pre.index], connection.size_mid);
        }
    }

    void order_for_probes(std::vector<Task>& tasks) {
        const std::vector<const model::Probe*> probes = all_probes(description_);
        numbers_.probe_decoders.resize(probes.size());
        for (std::size_t i = 0; i < probes.size(); ++i) {
            const model::Probe& probe = *probes[i];
            if (!model::has_neurons(probe.target, description_) || probe.attr != "decoded_output") continue;
            place({{&probe, nullptr, probe.target.slice, solver_or_default(probe.solver), probe.seed},
                   &numbers_.probe_decoders[i]},
                  tasks[probe.target.index], probe.target.slice.count);
        }
    }

    /// These need the post ensembles' encoders, so they come in a second round.
    void solve_whole_weights() {
        if (std::ranges::none_of(numbers_.connections, &ConnectionNumbers::solved_whole)) return;
        std::vector<Task> tasks = empty_tasks();
        for (std::size_t i = 0; i < description_.connections.size(); ++i) {
            if (!numbers_.connections[i].solved_whole) continue;
            const model::Connection& connection = description_.connections[i];
            Order order = order_of(i);
            order.request.post_encoders =
                select_columns(numbers_.ensembles[connection.post.index].encoders, connection.post.slice);
            tasks[connection.pre.index].orders.push_back(std::move(order));
        }
        std::erase_if(tasks, [](const Task& task) { return task.orders.empty(); });
        complete(tasks, 2);
    }

    /// A task stays on its shelf whatever else the model has, so an edit solves only what it has changed.
    std::vector<Lot> into_lots(std::vector<Task>& tasks, int round) const {
        const auto is_small = [](const Task& task) {
            return task.job.cost < largest_shelved_cost && !task.job.uses_accelerator;
        };
        const auto small = static_cast<std::size_t>(std::ranges::count_if(tasks, is_small));
        std::vector<Lot> lots;
        for (std::size_t i = 0; small > most_small_files && i < shelves; ++i) {
            const Digest key = Digest().add("shelf").add(description_.seed).add(round).add(i);
            lots.push_back({Shelf(cache_, key, 64 + 3 * small / shelves)});
        }
        for (Task& task : tasks) {
            Lot& lot = small > most_small_files && is_small(task) ? lots[task.key.low % shelves]
                                                                  : lots.emplace_back(Lot{Shelf(cache_)});
            lot.tasks.push_back(&task);
        }
        return lots;
    }

    void complete(std::vector<Task>& tasks, int round) {
        numerics::for_each_index(tasks.size(), [&](std::size_t i) {
            Task& task = tasks[i];
            const model::Ensemble& ensemble = description_.ensembles[task.ensemble];
            for (Order& order : task.orders) {
                if (options_.accelerator && !options_.only_check)
                    choose_place(order.request, ensemble, *options_.accelerator);
            }
            merge_equal_orders(task, ensemble);
            task.job = estimate_solving(ensemble, task.distinct);
        });
        std::vector<Lot> lots = into_lots(tasks, round);
        numerics::for_each_index(options_.memo ? 0 : lots.size(), [&](std::size_t i) {
            for (Task* task : lots[i].tasks) look_up(*task, lots[i].shelf);
            if (std::erase_if(lots[i].tasks, [](const Task* task) { return task->solved; }); lots[i].tasks.empty())
                lots[i].shelf.close();
        });
        for (const Task& task : tasks) {
            (task.solved ? numbers_.decoders_cached : numbers_.decoders_solved) += task.distinct.size();
        }
        solve_all(lots);
        for (const Task& task : tasks) {
            numbers_.seconds.emplace_back(description_.ensembles[task.ensemble].name, task.seconds);
            for (const Order& order : task.orders) {
                const Decoders& answer = task.solved->decoders[order.answer];
                *order.decoders = answer.rows;
                if (answer.transform) *order.transform = answer.transform;
            }
        }
    }

    void solve_all(std::vector<Lot>& lots) const {
        std::vector<numerics::Job> jobs;
        double total = 0;
        for (std::size_t i = 0; i < lots.size(); ++i) {
            if (lots[i].tasks.empty()) continue;
            numerics::Job& job = jobs.emplace_back(lots[i].tasks[0]->job);
            job.index = i;
            for (const Task* task : std::span(lots[i].tasks).subspan(1)) job.cost += task->job.cost;
            total += job.cost;
        }
        const Progress::Stage stage("solving for decoders", total);
        numerics::run_jobs(std::move(jobs), [&](std::size_t i) {
            Lot& lot = lots[i];
            // What was solved before an error or an interruption is kept.
            const std::unique_ptr<Shelf, decltype([](Shelf* shelf) { shelf->close(); })> closer(&lot.shelf);
            for (Task* task : lot.tasks) {
                const Progress::Piece piece(description_.ensembles[task->ensemble].name, task->job.cost);
                options_.memo ? recall(*task, lot.shelf) : solve(*task, lot.shelf);
            }
        });
    }

    static void look_up(Task& task, Shelf& shelf) {
        const Stopwatch watch;
        if (const auto bytes = shelf.get(task.key)) task.solved = unpack_entry(*bytes, task.distinct.size());
        task.seconds += watch.seconds();
    }

    void solve(Task& task, Shelf& shelf) const {
        const Stopwatch watch;
        task.solved = solve_ensemble(description_, description_.ensembles[task.ensemble], task.distinct, options_);
        if (cache_) shelf.put(task.key, pack_entry(*task.solved));
        task.seconds += watch.seconds();
    }

    void recall(Task& task, Shelf& shelf) const {
        const auto make = [&] {
            look_up(task, shelf);
            if (!task.solved) solve(task, shelf);
            return task.solved.value();
        };
        task.solved = options_.memo->get<SolvedEnsemble>(Digest(task.key).add(options_.only_check), make, entry_bytes);
    }

    void keep_neurons(const Task& task) {
        const model::Ensemble& ensemble = description_.ensembles[task.ensemble];
        try {
            numbers_.ensembles[task.ensemble] = {
                task.solved->encoders, task.solved->gain, task.solved->bias,
                types::start_neurons(*ensemble.neuron_type, ensemble.n_neurons, ensemble.seed, description_.dt)};
        } catch (const Error& error) {
            throw blamed(error, ensemble.key_prefix(), ensemble.where);
        }
    }

    const Description& description_;
    const Options& options_;
    const Cache* cache_;
    Numbers numbers_;
};

Array made_dense(const types::Synapses& synapses, Shape shape) {
    const ir::Listing& listing = *synapses.listing;
    Array dense = Array::filled(std::move(shape));
    for (std::size_t i = 0; i < listing.size(); ++i)
        dense(listing.rows[i], listing.columns[i]) += synapses.weights->values[i];
    return dense;
}

}  // namespace

bool learns_encoders(const model::Rule& rule) { return types::rule_target(*rule.type) == types::RuleTarget::encoders; }

bool learns_weights(const model::Connection& connection) {
    return !std::ranges::all_of(connection.rules, learns_encoders);
}

std::vector<const model::Probe*> all_probes(const Description& description) {
    std::vector<const model::Probe*> probes;
    for (const model::Probe& probe : description.probes) probes.push_back(&probe);
    if (description.stop) probes.push_back(&description.stop->probe);
    return probes;
}

Numbers make_numbers(const Description& description, const Options& options) {
    return NumberMaker(description, options).make();
}

ArrayPtr connection_weights(const Description& description, const Numbers& numbers, std::size_t index) {
    const model::Connection& connection = description.connections[index];
    const ConnectionNumbers& own = numbers.connections[index];
    const auto require_room = [&](std::size_t rows, std::size_t columns) {
        require_memory(
            sizeof(double) * static_cast<double>(rows) * static_cast<double>(columns), connection.where,
            [&] { return "the whole weight matrix of " + description.describe(connection); },
            "it is only formed if it learns, is probed or is saved");
    };
    if (is_sparse(connection)) {
        require_room(connection.size_out, connection.size_mid);
        return share(
            made_dense(listed_synapses(description, numbers, index), {connection.size_out, connection.size_mid}));
    }
    if (!own.decoders) return own.transform;
    if (own.solved_whole) return own.decoders;
    require_room(connection.size_out, own.decoders->columns());
    ArrayPtr weights = transformed(own.transform, own.decoders);
    if (!connection.full_weights) return weights;
    const ArrayPtr& encoders = numbers.ensembles[connection.post.index].encoders;
    require_room(encoders->rows(), weights->columns());
    return transformed(select_columns(encoders, connection.post.slice), weights);
}

}  // namespace nefsim::builder
