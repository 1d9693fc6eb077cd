#include "run/device_memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "plan/details.hpp"

namespace nefsim::run {
namespace {

/// Takes one arena's first contents from each run, and puts them end to end.
std::vector<std::byte> take_heads(std::span<Batch::Run> runs, std::vector<std::byte> Batch::Run::*head) {
    std::vector<std::byte> heads = std::move(runs[0].*head);
    heads.reserve(heads.size() * runs.size());
    for (Batch::Run& run : runs.subspan(1)) {
        const std::vector<std::byte> own = std::move(run.*head);
        heads.insert(heads.end(), own.begin(), own.end());
    }
    return heads;
}

}  // namespace

bool shares_memory(const device::Device& device) {
    return device.driver == device::Driver::pocl && device.is_cpu() && device.target.kind == "cpu";
}

std::byte* address_of(device::Queue& queue, const device::Buffer& buffer) {
    device::Event mapped;
    const std::span<const std::byte> bytes = queue.map(buffer, mapped);
    queue.unmap(buffer, bytes);
    queue.finish();
    return const_cast<std::byte*>(bytes.data());
}

std::uint64_t DeviceMemory::bytes_a_run(const plan::Plan& plan) {
    const std::uint64_t changing =
        stride_for(plan.state.bytes) + stride_for(plan.signals.bytes) + stride_for(plan.learned_weights.bytes());
    return stride_for(plan.tables.bytes) + 2 * stride_for(plan.probe_bytes) +
           (plan.needs_replays(plan.has_resident) ? 2 : 1) * changing;
}

void DeviceMemory::make_room(device::Buffer& buffer, std::uint64_t bytes) const {
    if (buffer.size() >= std::max<std::uint64_t>(bytes, 1)) return;
    buffer = {};
    buffer = device::Buffer(context_, bytes);
}

void DeviceMemory::upload(Batch& batch) {
    batch_ = &batch;
    const std::size_t count = run_count();
    state_stride_ = stride_for(plan().state.bytes);
    signals_stride_ = stride_for(plan().signals.bytes);
    feed_stride_ = plan().host_calls.empty() ? 0 : stride_for(plan().feed_bytes);
    learned_stride_ = count == 1 ? 0 : stride_for(plan().learned_weights.bytes(0));

    const std::vector<std::byte>& constants = batch.pool ? batch.pool->numbers : plan().constants.head;
    upload(arenas_.constants, stride_for(constants.size()), constants, 1, 0);
    upload_weights(batch);
    batch.pool.reset();
    upload_tables(batch.runs);
    upload(arenas_.state, count * state_stride_, take_heads(batch.runs, &Batch::Run::state), count, state_stride_);
    upload(arenas_.signals, count * signals_stride_, take_heads(batch.runs, &Batch::Run::signals), count,
           signals_stride_);
    upload(arenas_.feed, feed_bytes(), {}, 1, 0);
    shared_ = {};
    if (count > 1 || !shares_memory(context_.device())) return;
    shared_ = {address_of(queue_, arenas_.state), address_of(queue_, arenas_.signals),
               address_of(queue_, arenas_.feed)};
}

/// The first `bytes` of the buffer become zeros, but for `count` equally long heads that start `stride` apart.
void DeviceMemory::upload(device::Buffer& buffer, std::uint64_t bytes, std::span<const std::byte> heads,
                          std::size_t count, std::uint64_t stride) {
    make_room(buffer, bytes);
    const std::uint64_t head_bytes = heads.size() / count;
    queue_.fill(buffer, head_bytes, bytes - head_bytes, 0);
    if (count == 1) {
        queue_.write(buffer, 0, heads);
    } else {
        queue_.write_rows(buffer, 0, stride, heads, head_bytes);
    }
    queue_.finish();
}

plan::WeightBuffers::Copy DeviceMemory::copier(const std::vector<device::Buffer>& buffers, std::uint64_t start,
                                               bool to_device) {
    return [this, &buffers, start, to_device](std::size_t buffer, std::uint64_t offset, std::span<std::byte> bytes) {
        to_device ? queue_.write(buffers[buffer], start + offset, bytes)
                  : queue_.read(buffers[buffer], start + offset, bytes);
        queue_.finish();
    };
}

void DeviceMemory::upload_weights(Batch& batch) {
    const auto make_buffers = [&](std::vector<device::Buffer>& buffers, const plan::WeightBuffers& weights,
                                  std::uint64_t stride) {
        buffers.resize(weights.sizes.size());
        for (std::size_t i = 0; i < buffers.size(); ++i)
            make_room(buffers[i], (run_count() - 1) * stride + weights.bytes(i));
    };
    make_buffers(arenas_.fixed, batch.fixed_weights(), 0);
    make_buffers(arenas_.learned, plan().learned_weights, learned_stride_);
    batch.fixed_weights().write(batch.runs[0].weights, copier(arenas_.fixed, 0, true));
    for (std::size_t i = 0; i < run_count(); ++i) {
        Batch::Run& run = batch.runs[i];
        if (run.plan) run.plan->learned_weights.write(run.weights, copier(arenas_.learned, i * learned_stride_, true));
        // The runs of a larger batch mostly share their arrays, which a checkpoint would read back for each.
        if (run_count() == 1 || !run.plan || !run.plan->graph) run.weights.clear();
    }
}

void DeviceMemory::upload_tables(std::span<Batch::Run> runs) {
    const bool are_equal =
        std::ranges::all_of(runs.subspan(1), [&](const Batch::Run& run) { return run.tables == runs[0].tables; });
    const std::size_t copies = are_equal ? 1 : runs.size();
    const std::uint64_t stride = stride_for(plan().tables.bytes);
    steps_offset_ = runs.size() == 1 ? 0 : copies * stride;
    std::vector<std::byte> heads = take_heads(runs.first(copies), &Batch::Run::tables);

    plan::rows::Header header{};
    std::memcpy(&header, heads.data(), sizeof header);
    header.tables_stride = are_equal ? 0 : static_cast<std::uint32_t>(stride / word_bytes);
    header.state_stride = static_cast<std::uint32_t>(state_stride_ / plan().real_bytes());
    header.learned_stride = static_cast<std::uint32_t>(learned_stride_ / plan().real_bytes());
    header.signals_stride = static_cast<std::uint32_t>(signals_stride_ / plan().real_bytes());
    header.feed_stride = static_cast<std::uint32_t>(feed_stride_ / word_bytes);
    header.probes_stride = static_cast<std::uint32_t>(stride_for(plan().probe_bytes) / word_bytes);
    header.run_steps = static_cast<std::uint32_t>(steps_offset_ / word_bytes);
    std::memcpy(heads.data(), &header, sizeof header);
    upload(arenas_.tables, copies * stride + runs.size() * word_bytes, heads, copies, stride);
}

void DeviceMemory::make_room(BlockInput& input, bool is_in_place) const {
    input.is_in_place = is_in_place;
    if (is_in_place) return;
    const std::uint64_t steps_bytes = steps_offset_ == 0 ? 0 : run_count() * word_bytes;
    if (input.feed.bytes().size() < feed_bytes()) input.feed = device::PinnedMemory(context_, feed_bytes());
    if (input.steps.bytes().size() < steps_bytes) input.steps = device::PinnedMemory(context_, steps_bytes);
}

std::span<std::byte> DeviceMemory::feed_of(const BlockInput& input, std::size_t run) const {
    if (input.is_in_place) return {shared_.feed, plan().feed_bytes};
    return input.feed.bytes().subspan(run * feed_stride_, plan().feed_bytes);
}

void DeviceMemory::fill_feed(const BlockInput& input, Block block) const {
    plan().fill_feed(block.first, block.count, feed_of(input, 0));
    if (feed_stride_ == 0) return;
    for (std::size_t run = 1; run < run_count(); ++run) {
        std::ranges::copy(feed_of(input, 0), feed_of(input, run).begin());
    }
}

void DeviceMemory::send(const BlockInput& input, std::span<const std::uint32_t> steps) {
    if (!plan().details->feeds.empty() || std::ranges::any_of(plan().host_calls, &plan::HostCall::ahead))
        queue_.write(arenas_.feed, 0, input.feed.bytes().first(feed_bytes()));
    if (steps_offset_ == 0) return;
    std::ranges::copy(std::as_bytes(steps), input.steps.bytes().begin());
    queue_.write(arenas_.tables, steps_offset_, input.steps.bytes().first(steps.size_bytes()));
}

void DeviceMemory::read_signals(std::size_t run, std::uint64_t offset, std::span<std::byte> to) {
    queue_.read(arenas_.signals, run * signals_stride_ + offset, to);
}

void DeviceMemory::write_feed(std::size_t run, std::uint64_t offset, std::span<const std::byte> from) {
    queue_.write(arenas_.feed, run * feed_stride_ + offset, from);
}

void DeviceMemory::save() {
    make_room(saved_state_, run_count() * state_stride_);
    make_room(saved_signals_, (run_count() - 1) * signals_stride_ + plan().signal_bytes_to_undo);
    queue_.copy(arenas_.state, saved_state_);
    queue_.copy(arenas_.signals, saved_signals_);
    saved_learned_.resize(plan().has_learned() ? arenas_.learned.size() : 0);
    for (std::size_t i = 0; i < saved_learned_.size(); ++i) {
        make_room(saved_learned_[i], arenas_.learned[i].size());
        queue_.copy(arenas_.learned[i], saved_learned_[i]);
    }
}

void DeviceMemory::restore() {
    queue_.copy(saved_state_, arenas_.state);
    queue_.copy(saved_signals_, arenas_.signals);
    for (std::size_t i = 0; i < saved_learned_.size(); ++i) queue_.copy(saved_learned_[i], arenas_.learned[i]);
}

DeviceMemory::Learned DeviceMemory::read_learned(std::size_t first, std::size_t last) {
    Learned copy{first};
    for (std::size_t i = 0; i < arenas_.learned.size(); ++i) {
        copy.buffers.emplace_back((last - first) * learned_stride_ + plan().learned_weights.bytes(i));
        copier(arenas_.learned, first * learned_stride_, false)(i, 0, copy.buffers.back());
    }
    return copy;
}

std::vector<plan::Plan::Learned> DeviceMemory::learned(const Learned& copy, std::size_t run) const {
    return own_plan(run).learned([&](std::size_t buffer, std::uint64_t offset, std::span<std::byte> to) {
        std::memcpy(to.data(), &copy.buffers[buffer][(run - copy.first) * learned_stride_ + offset], to.size());
    });
}

std::vector<std::map<ir::MemberId, double>> DeviceMemory::read_rounded_away() {
    std::vector<std::byte> states(run_count() * state_stride_);
    queue_.read(arenas_.state, 0, states);
    queue_.finish();
    std::vector<std::map<ir::MemberId, double>> shares;
    for (std::size_t run = 0; run < run_count(); ++run) {
        shares.push_back(own_plan(run).rounded_away(std::span(states).subspan(run * state_stride_)));
    }
    return shares;
}

ir::Graph DeviceMemory::read_graph(std::size_t run) {
    return own_plan(run).present_graph(batch_->runs[run].weights, copier(arenas_.fixed, 0, false),
                                       copier(arenas_.learned, run * learned_stride_, false));
}

void DeviceMemory::write_state(std::size_t run, std::uint64_t offset, std::span<const std::byte> from) {
    if (shared_.state != nullptr) {
        std::ranges::copy(from, shared_.state + offset);
        return;
    }
    queue_.write(arenas_.state, run * state_stride_ + offset, from);
    queue_.finish();
}

void DeviceMemory::visit_row(std::size_t run, ir::OperatorId op, std::size_t row, bool writes,
                             const std::function<void(std::size_t, std::byte*)>& visit) {
    const std::size_t width = plan().details->machine.width, real = plan().real_bytes();
    std::vector<std::pair<std::size_t, std::size_t>> places;  // each with its element
    for (const plan::PackedState& piece : plan().details->states) {
        for (std::size_t i = 0; piece.op == op && i < piece.count; ++i)
            places.emplace_back(piece.place(row, i, width), piece.first + i);
    }
    if (places.empty()) return;
    if (shared_.state != nullptr) {
        for (const auto& [place, element] : places) visit(element, shared_.state + place * real);
        return;
    }
    const auto [first, last] = std::ranges::minmax(places);
    std::vector<std::byte> bytes((last.first + 1 - first.first) * real);
    queue_.read(arenas_.state, run * state_stride_ + first.first * real, bytes);
    queue_.finish();
    for (const auto& [place, element] : places) visit(element, &bytes[(place - first.first) * real]);
    if (writes) write_state(run, first.first * real, bytes);
}

std::vector<double> DeviceMemory::read_row(std::size_t run, ir::OperatorId op, std::size_t row) {
    std::vector<double> values;
    visit_row(run, op, row, false, [&](std::size_t element, const std::byte* value) {
        values.resize(std::max(values.size(), element + 1));
        values[element] = read_real(value, 0, plan().options.precision);
    });
    return values;
}

void DeviceMemory::write_row(std::size_t run, ir::OperatorId op, std::size_t row, std::span<const double> values) {
    visit_row(run, op, row, true, [&](std::size_t element, std::byte* value) {
        if (element >= values.size()) throw std::logic_error("a row of the state cannot change its size");
        write_real(value, 0, plan().options.precision, values[element]);
    });
}

void DeviceMemory::write_learned(std::size_t run, const std::vector<plan::Plan::Learned>& matrices) {
    const plan::Plan& own = own_plan(run);
    plan::Contents contents;
    for (const plan::LearnedMatrix& matrix : own.details->learned)
        contents[matrix.weights.values.get()] = share(Array::filled(matrix.weights->shape));
    own.learned_weights.read(contents, copier(arenas_.learned, run * learned_stride_, false));
    for (const plan::LearnedMatrix& matrix : own.details->learned) {
        const auto given = std::ranges::find(matrices, matrix.path, &plan::Plan::Learned::path);
        if (given == matrices.end()) continue;
        if (given->weights->shape != matrix.weights->shape) throw std::logic_error("a matrix cannot change its shape");
        contents[matrix.weights.values.get()] = given->weights;
    }
    own.learned_weights.write(contents, copier(arenas_.learned, run * learned_stride_, true));
}

void DeviceMemory::copy_image(plan::StateImage& image, std::size_t run, bool to_device) {
    for (plan::StateImage::Stretch& stretch : image.stretches()) {
        const bool is_state = stretch.buffer == plan::Argument::state;
        const device::Buffer& buffer = is_state ? arenas_.state : arenas_.signals;
        const std::uint64_t offset = run * (is_state ? state_stride_ : signals_stride_) + stretch.offset;
        to_device ? queue_.write(buffer, offset, stretch.bytes) : queue_.read(buffer, offset, stretch.bytes);
    }
    queue_.finish();
}

plan::Snapshot DeviceMemory::read_snapshot(std::size_t run, std::uint64_t step) {
    plan::StateImage image(own_plan(run), step);
    copy_image(image, run, false);
    return image.read();
}

void DeviceMemory::write_snapshot(std::size_t run, const plan::Snapshot& snapshot) {
    plan::StateImage image(own_plan(run), snapshot.step);
    copy_image(image, run, false);
    image.write(snapshot);
    copy_image(image, run, true);
}

}  // namespace nefsim::run
