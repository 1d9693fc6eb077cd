#pragma once
#include <algorithm>
#include <atomic>

#include "python/module/hosts.hpp"
#include "python/module/network.hpp"
#include "python/module/samples.hpp"
#include "run/engine.hpp"

namespace nefsim::python {

/// A network on a device, from its first step on.
class Simulation {
public:
    struct Options {
        bool float64 = false;
        std::uint32_t block_steps = 0;  // 0: chosen from the model
        bool profiling = false;
        bool tells = false;  // whether advice may go to standard error
    };
    /// Name, launches, seconds, operations, bytes and members.
    using KernelLine = std::tuple<std::string, std::uint64_t, double, double, double, std::string>;

    Simulation(const Network& network, const device::Context& context, std::vector<Host> hosts, const Options& options);

    /// Calls `between_blocks` now and then. If that or a host function throws, so does this, and a later call goes on
    /// from `steps()`. Throws an `Error` if a value goes bad.
    void advance(std::uint64_t steps, const std::function<void()>& between_blocks);
    /// One step. `may_lead` is for a run whose hosts can be asked for any step again: where many steps come in a row,
    /// the device then takes a block of them ahead, which is undone if anything is read or changed meanwhile.
    void step(bool may_lead);

    /// A host function sees all steps before its own as done, though their samples may be under way.
    std::uint64_t steps() const { return std::max(engine_.step() - lead_, steps_called_.load()); }
    bool has_failed() const { return lead_ == 0 && engine_.run(0).failure; }
    ArrayPtr take_samples(const std::string& probe) { return share(samples_->take(probe, time())); }
    std::vector<Problem> new_warnings() { return lead_ > 0 ? std::vector<Problem>() : engine_.new_warnings(); }
    std::vector<KernelLine> profile() const;
    const Hosts& hosts() const { return hosts_; }

    /// By the paths of `builder::Options::changeable`; "states/ENSEMBLE/NAME" for neurons; and for reading only,
    /// "probes/NAME" for the value of a reduction. What is not on the device is left out. Parameters cannot be read.
    NamedArrays read(const std::vector<std::string>& paths);
    void write(const NamedArrays& values);

private:
    struct Row {
        ir::OperatorId op = 0;
        std::size_t row = 0;
    };

    double time() const { return static_cast<double>(steps()) * engine_.batch().plan->dt; }
    void find_rows(const ir::Graph& graph);
    void take_back_lead();

    std::shared_ptr<Network::Kernels> kernels_;
    Hosts hosts_;
    std::optional<Samples> samples_;
    std::map<std::string, Row> rows_;  // by path
    std::atomic<std::uint64_t> steps_called_ = 0;
    std::uint64_t lead_ = 0;            // the steps that the engine has taken ahead
    std::uint64_t steps_in_a_row_ = 0;  // by `step`
    run::Engine engine_;
};

}  // namespace nefsim::python
