// What the runtime needs to simulate a graph: memory images, launches, and where the results appear.
#pragma once
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "plan/constant_pool.hpp"

namespace nefsim::plan {

enum class Mode {
    fused,  // as few launches as possible
    split,  // the same operators and bits, with each group in a launch of its own
    plain,  // one launch for each group and step: the check on the others
};

struct Options {
    Precision precision = Precision::float32;
    Mode mode = Mode::fused;
    std::uint64_t steps = 0;        // of the whole run; only bounds the block
    std::uint32_t block_steps = 0;  // 0: chosen from the model. Never changes a result
    bool keeps_graph = false;       // for checkpoints
    bool single_steps = false;      // the caller may ask for one step at a time
    bool counts_members = false;    // fills `Plan::member_bytes`

    // For a run of a sweep
    std::uint64_t runs = 1;        // of the whole sweep, so that every part of it is planned alike
    ConstantPool* pool = nullptr;  // takes the constants and the fixed weights. Only planning may use it
};

/// The first contents of a buffer: `head`, then zeros up to `bytes`, which is never 0.
struct Arena {
    std::vector<std::byte> head;
    std::uint64_t bytes = 0;
};

/// Every kernel takes these arguments. `first_step` (ulong, from 1) and `steps` (uint) say what this launch simulates,
/// `block_offset` (uint) is the place of `first_step` in its block, from 0, and `entry` (uint) is `Launch::entry`.
/// The buffers of fixed weights follow, and then those of learned weights. Dimension 1 of the range counts runs.
enum class Argument {
    constants,
    tables,
    state,
    signals,
    feed,
    probes,
    first_step,
    steps,
    block_offset,
    entry,
    weights
};

/// A member's part of some work. It may have several.
struct MemberCost {
    ir::MemberId member = 0;
    double cost = 0;
};

struct Launch {
    std::uint32_t kernel = 0;  // among those of the plan's details
    std::string name;          // for people; launches of one name share a line in the profile
    std::uint32_t entry = 0;
    std::uint32_t group_size = 1;
    std::uint64_t groups = 1;  // for each `tile_steps` steps, or in all if that is 0
    std::uint32_t tile_steps = 0;
    double flops = 0;  // estimates for one step
    double bytes = 0;
    std::vector<MemberCost> members;

    std::uint64_t groups_for(std::uint32_t steps) const {
        return tile_steps == 0 ? groups : groups * ((steps + tile_steps - 1) / tile_steps);
    }
};

/// A block runs the regions in order, on one in-order queue.
struct Region {
    std::string description;
    bool each_step = false;  // true: all launches for one step, then for the next. False: each once for the whole block
    std::vector<Launch> launches;

    /// If there are any, `launches` meet at a grid barrier, which needs all their work-groups to run at once. These
    /// give the same bits without one, a step at a time, and may take over between any two blocks.
    std::vector<Launch> without_barrier;
};

/// Where a stored probe's samples of one block lie in the probes buffer: a row of reals for each kept step, in order.
/// A reduction has a row for each part that has a kept step in the block, with its value up to the block's end.
/// Events are a uint count and then that many pairs of uints (step in the block, element), in any order, one for
/// each spike. A count above `capacity` means that some were lost; the host zeroes the count before each block.
struct ProbeBuffer {
    ir::Recording probe;
    std::uint64_t offset = 0;    // in bytes
    std::uint64_t capacity = 0;  // rows or events
};

/// The probes buffer starts with one uint for each step of the block, which the host fills with `all_well`. Kernels
/// lower a step's word to `stop_requested`, to `barrier_timed_out`, or to a fault, which `Plan::fault` explains.
inline constexpr std::uint32_t all_well = 0xFFFFFFFF;
inline constexpr std::uint32_t stop_requested = 0xFFFFFFFE;
inline constexpr std::uint32_t barrier_timed_out = 0;

struct Fault {
    ir::MemberId member = 0;
    const char* found = "a value became NaN or infinite";
    const char* remedy =
        "look for a division by zero, a root or logarithm of a negative number, or a loop or learning rule that grows "
        "without bound";
};

/// Where the host finds the input of a function that it calls, and where it leaves the output. Offsets are in bytes.
struct HostCall {
    std::uint32_t function = 0;
    std::uint32_t size_in = 0, size_out = 0;
    bool ahead = false;      // the feed has a row for each step of the block; otherwise one, for the present step
    std::size_t region = 0;  // unless `ahead`, the call is made before this region
    std::uint64_t feed_offset = 0;
    /// In step k the input lies in the signals at input_offset + (k - input_delay) % input_frames * input_stride.
    std::uint64_t input_offset = 0, input_stride = 0;
    std::uint32_t input_frames = 1, input_delay = 0;
    std::uint32_t input_ref = 0;  // the same place, for kernels
};

/// Where the values lie that the host may change between two blocks.
struct ParameterPlace {
    std::uint64_t offset = 0;  // in the state, in bytes
    std::uint32_t size = 0;
};

struct Details;  // groups and tables, for the code generator

struct Plan {
    Options options;
    double dt = 0;
    std::vector<ir::Member> members;
    std::vector<std::uint64_t> member_bytes;  // of their weights, states and signals on the device
    std::uint32_t block_steps = 1;            // the most steps in a block; any smaller number works too
    double step_seconds = 0;                  // a rough estimate
    double runs_at_once = 1;                  // how many such runs keep the device busy
    std::uint32_t least_runs = 1;             // in a batch, if they gain from one another
    bool can_stop = false;                    // some kernel may report `stop_requested`
    bool has_resident = false;                // some launch has a grid barrier

    /// Only `state`, `learned_weights` and `signals` change from step to step. To undo the latest block, copy the
    /// first two and the first `signal_bytes_to_undo` of the third back to what they were at its start.
    Arena constants, tables, state, signals;
    WeightBuffers fixed_weights, learned_weights;
    Contents contents;                       // of both, for the caller to take and upload
    std::shared_ptr<const ir::Graph> graph;  // as it was given, but with stand-ins. Needs `Options::keeps_graph`
    std::uint64_t signal_bytes_to_undo = 0;
    std::uint64_t feed_bytes = 0;  // 0 if no kernel reads the feed; its buffer must still exist
    std::uint64_t probe_bytes = 0;

    std::vector<Launch> start;  // once, after the upload: they fill the weights that have no layout
    std::vector<Region> regions;
    /// Runs all regions for one step on one thread, with the same bits, and can linger. Its kernel is the last, and no
    /// other launch needs that.
    std::optional<Launch> whole_step;
    std::vector<ProbeBuffer> probes;
    /// In the order in which they are made. If one is not `ahead`, all regions take a step before any takes the next.
    std::vector<HostCall> host_calls;
    std::multimap<std::string, ParameterPlace> parameters;
    std::shared_ptr<const Details> details;

    std::size_t real_bytes() const { return nefsim::real_bytes(options.precision); }
    /// Whether a block may have to be undone, which takes a copy of all that changes.
    bool needs_replays(bool uses_barrier) const;
    /// All the buffers of a single run.
    std::uint64_t device_bytes() const;
    Fault fault(std::uint32_t word) const;

    /// Computes what the host gives the device ahead of a block, such as the rows that sampled probes write to.
    void fill_feed(std::uint64_t first_step, std::uint32_t steps, std::span<std::byte> feed) const;

    struct Learned {
        std::string path;
        ArrayPtr weights;
        std::string part{};  // its name, if the path has several arrays
    };
    bool has_learned() const;
    /// The learned matrices that the result stores.
    std::vector<Learned> learned(const WeightBuffers::Copy& from_device) const;
    /// For each member that has learned, about what share of its weights' changes rounding has taken or added.
    std::map<ir::MemberId, double> rounded_away(std::span<const std::byte> state_copy) const;
    /// `graph` with its weights as they now are. Fixed ones are read from the device only if `kept` lacks them.
    ir::Graph present_graph(const Contents& kept, const WeightBuffers::Copy& fixed,
                            const WeightBuffers::Copy& learned) const;
};

}  // namespace nefsim::plan
