#include "python/module/simulation.hpp"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "lower/lower.hpp"
#include "python/module/process.hpp"

namespace nefsim::python {
namespace {

void tell(const std::string& text, bool is_news) {
    if (is_news || isatty(STDERR_FILENO) != 0) std::fputs(("\n" + text + "\n").c_str(), stderr);
}

}  // namespace

Simulation::Simulation(const Network& network, const device::Context& context, std::vector<Host> hosts,
                       const Options& options)
    : kernels_(network.kernels()),
      hosts_(std::move(hosts), network.prepared().built.graph.dt),
      engine_(context, {.cache = &kernels_->cache,
                        .profiling = options.profiling,
                        .programs = {kernels_, &kernels_->programs},
                        .tell = options.tells ? tell : nullptr}) {
    plan::Options planning = network.prepared().planning;
    planning.precision = options.float64 ? Precision::float64 : Precision::float32;
    planning.block_steps = options.block_steps;
    planning.single_steps = true;
    planning.steps = UINT32_MAX;  // a script does not say how long it will run
    const ir::Graph& graph = network.prepared().built.graph;
    run::Batch batch;
    auto& functions = batch.add(lower::make_plan(graph, context.device().target, planning), UINT64_MAX).host_functions;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
        functions.emplace_back([this, host](std::uint64_t step, auto input, auto output) {
            if (!hosts_.is_ahead(host)) steps_called_ = step - 1;
            hosts_.call(host, step, input, output);
        });
    }
    find_rows(graph);
    samples_.emplace(*batch.plan);

    const KeptSignalHandlers handlers;
    run::Phases unreported;
    engine_.load(std::move(batch), unreported);
}

void Simulation::find_rows(const ir::Graph& graph) {
    for (ir::OperatorId id = 0; id < graph.operators.size(); ++id) {
        const ir::Operator& op = graph.operators[id];
        if (const auto* probe = op.as<ir::Probe>(); probe != nullptr && probe->recording.reduction != Reduction::none)
            rows_["probes/" + probe->recording.name] = {id, 0};
        const auto* neurons = op.as<ir::Neurons>();
        if (neurons == nullptr) continue;
        std::size_t row = 0;
        for (const ir::DeviceFunction& stage : neurons->stages) {
            for (const ir::NamedValues& state : stage.state)
                rows_["states/" + graph.members[op.member].name + "/" + state.name] = {id, row++};
        }
    }
}

void Simulation::step(bool may_lead) {
    constexpr std::uint64_t fewest_ahead = 32;
    if (lead_ > 0) {
        --lead_;
    } else {
        const std::uint64_t before = engine_.step();
        const auto deliver = [this](std::span<const std::size_t>) { engine_.read(0, *samples_); };
        samples_->keep_times(true);
        const bool leads =
            may_lead && steps_in_a_row_ >= fewest_ahead && engine_.advance_undoably(steps_in_a_row_, deliver);
        samples_->keep_times(false);
        if (leads && engine_.step() > before) {
            lead_ = engine_.step() - before - 1;
        } else {
            const std::uint64_t so_far = steps_in_a_row_;
            advance(1, [] {});
            steps_in_a_row_ = so_far;
        }
    }
    ++steps_in_a_row_;
}

void Simulation::take_back_lead() {
    const bool was_ahead = std::exchange(steps_in_a_row_, 0) > 0 && (lead_ > 0 || engine_.run(0).failure);
    if (!was_ahead || !engine_.can_undo()) return;
    const std::uint64_t shown = steps();
    samples_->drop_after(time());
    engine_.undo();
    lead_ = 0;
    Samples repeated(*engine_.batch().plan);
    engine_.advance(shown - engine_.step(), [&](std::span<const std::size_t>) { engine_.read(0, repeated); });
}

NamedArrays Simulation::read(const std::vector<std::string>& paths) {
    take_back_lead();
    run::DeviceMemory& memory = engine_.memory();
    std::vector<plan::Plan::Learned> learned;
    NamedArrays values;
    for (const std::string& path : paths) {
        if (const auto found = rows_.find(path); found != rows_.end()) {
            std::vector<double> row = memory.read_row(0, found->second.op, found->second.row);
            if (!row.empty()) values[path] = share(Array::vector(std::move(row)));
        } else if (engine_.batch().plan->has_learned()) {
            engine_.clear_queue();
            if (learned.empty()) learned = memory.learned(memory.read_learned(0, 0), 0);
            const auto matrix = std::ranges::find(learned, path, &plan::Plan::Learned::path);
            if (matrix != learned.end()) values[path] = matrix->weights;
        }
    }
    return values;
}

void Simulation::write(const NamedArrays& values) {
    take_back_lead();
    std::vector<plan::Plan::Learned> matrices;
    for (const auto& [path, array] : values) {
        if (const auto found = rows_.find(path); found != rows_.end()) {
            engine_.memory().write_row(0, found->second.op, found->second.row, array->values);
        } else if (array->rank() == 2) {
            matrices.push_back({path, array});
        } else {
            engine_.set_parameter(0, path, array->values);
        }
    }
    if (matrices.empty()) return;
    engine_.clear_queue();
    engine_.memory().write_learned(0, matrices);
}

void Simulation::advance(std::uint64_t steps, const std::function<void()>& between_blocks) {
    take_back_lead();
    const auto deliver = [this](std::span<const std::size_t>) { engine_.read(0, *samples_); };
    std::exception_ptr thrown;
    try {
        engine_.advance(steps, deliver, [&] {
            try {
                between_blocks();
            } catch (...) {
                thrown = std::current_exception();
            }
            return !thrown;
        });
    } catch (...) {
        thrown = std::current_exception();
    }
    steps_called_ = 0;
    // A bad value comes first, since it may be what made a host function throw.
    if (const std::optional<Error>& failure = engine_.run(0).failure) throw Error(*failure);
    if (thrown) std::rethrow_exception(thrown);
}

std::vector<Simulation::KernelLine> Simulation::profile() const {
    std::vector<KernelLine> lines;
    for (const run::KernelProfile& kernel : engine_.kernel_profile()) {
        lines.emplace_back(kernel.name, kernel.launches, kernel.seconds, kernel.flops, kernel.bytes,
                           run::summarize_members(kernel.members, engine_.batch().plan->members));
    }
    return lines;
}

}  // namespace nefsim::python
