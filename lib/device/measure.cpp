#include "device/measure.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <vector>

#include "device/program.hpp"
#include "support/embedded.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::device {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// The shortest time for one of `repeats` calls of `enqueue` in a row.
double best_seconds(Queue& queue, int repeats, const std::function<void()>& enqueue) {
    constexpr int tries = 5;
    enqueue();  // compiles, and touches memory
    queue.finish();
    double best = std::numeric_limits<double>::infinity();
    for (int attempt = 0; attempt < tries; ++attempt) {
        const Stopwatch watch;
        for (int i = 0; i < repeats; ++i) enqueue();
        queue.finish();
        best = std::min(best, watch.seconds() / repeats);
    }
    return best;
}

double best_rate(Queue& queue, std::uint64_t bytes, int repeats, const std::function<void()>& enqueue) {
    return static_cast<double>(bytes) / best_seconds(queue, repeats, enqueue);
}

/// A power of two that the device can spare.
std::uint64_t affordable_bytes(const Device& device, std::uint64_t wanted) {
    if (device.driver == Driver::oclgrind) return mebibyte;
    return std::bit_floor(std::min({wanted, device.target.max_buffer_bytes, device.target.memory_bytes / 8}));
}

void measure_launches(const Context& context, const Program& program, Queue& queue, Measurements& found) {
    const Buffer unused(context, 0);
    Kernel kernel = program.kernel("do_nothing");
    kernel.set(0, unused);
    found.queued_launch_seconds = best_seconds(queue, 2000, [&] { queue.launch(kernel, {}); });
    found.awaited_launch_seconds = best_seconds(queue, 200, [&] {
        queue.launch(kernel, {});
        queue.finish();
    });
}

double measure_reading(const Context& context, const Program& program, Queue& queue) {
    const Device& device = context.device();
    const Buffer data(context, affordable_bytes(device, (device.is_cpu() ? 1024 : 2048) * mebibyte));
    queue.fill(data, 0, data.size(), 0);
    Kernel kernel = program.kernel(device.is_cpu() ? "read_runs" : "read_interleaved");
    kernel.set(0, data);
    if (device.is_cpu()) {
        constexpr std::uint32_t run_lines = 4096;
        constexpr std::uint64_t item_bytes = std::uint64_t{4} * run_lines * 64;
        kernel.set(1, run_lines);
        return best_rate(queue, data.size(), 1, [&] { queue.launch(kernel, {data.size() / item_bytes, 1}); });
    }
    constexpr std::uint64_t item_bytes = 64;
    const std::uint32_t group_size = std::bit_floor(std::min(256U, device.target.max_group_size));
    const Range range{data.size() / item_bytes / group_size, group_size};
    return best_rate(queue, data.size(), 10, [&] { queue.launch(kernel, range); });
}

void measure_copies(const Context& context, Queue& queue, Measurements& found) {
    const std::uint64_t bytes = affordable_bytes(context.device(), 128 * mebibyte);
    const Buffer data(context, bytes);
    const Buffer zeros(context, bytes);
    queue.fill(zeros, 0, bytes, 0);
    const int repeats = context.device().is_cpu() ? 1 : 10;
    found.zero_by_fill_rate = best_rate(queue, bytes, repeats, [&] { queue.fill(data, 0, bytes, 0); });
    found.zero_by_copy_rate = best_rate(queue, bytes, repeats, [&] { queue.copy(zeros, data); });

    const PinnedMemory pinned(context, bytes);
    std::vector<std::byte> pageable(bytes);
    found.pinned_download_rate = best_rate(queue, bytes, 1, [&] { queue.read(data, 0, pinned.bytes()); });
    found.pageable_download_rate = best_rate(queue, bytes, 1, [&] { queue.read(data, 0, pageable); });
    found.pinned_upload_rate = best_rate(queue, bytes, 1, [&] { queue.write(data, 0, pinned.bytes()); });
    found.pageable_upload_rate = best_rate(queue, bytes, 1, [&] { queue.write(data, 0, pageable); });
}

}  // namespace

Measurements measure(const Context& context) {
    const Program program(context, std::string(embedded_file("kernels/measure.cl")));
    Queue queue(context);
    Measurements found;
    measure_launches(context, program, queue, found);
    found.read_rate = measure_reading(context, program, queue);
    measure_copies(context, queue, found);
    return found;
}

}  // namespace nefsim::device
