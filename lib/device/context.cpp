#include "device/context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/opencl.hpp"
#include "support/error.hpp"

namespace nefsim::device {

struct Event::Handle {
    cl::Event event;
};

struct Queue::Handle {
    cl::CommandQueue queue;
    Driver driver;

    /// After the host writes part of a buffer, Oclgrind takes the rest for uninitialised until all of it is mapped.
    void mend_checker(const Buffer& buffer) const {
        if (driver != Driver::oclgrind) return;
        const cl::Buffer& memory = buffer.handle().buffer;
        queue.enqueueUnmapMemObject(memory, queue.enqueueMapBuffer(memory, CL_TRUE, CL_MAP_WRITE, 0, buffer.size()));
    }
};

namespace {

cl::CommandQueue make_queue(const Context& context, cl_command_queue_properties properties) {
    cl_int status = CL_SUCCESS;
    cl::CommandQueue queue(context.handle().context, context.device().handle->device, properties, &status);
    check(status, "creating a queue");
    return queue;
}

cl::Buffer make_buffer(const Context& context, cl_mem_flags flags, std::uint64_t bytes) {
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(context.handle().context, CL_MEM_READ_WRITE | flags, bytes, nullptr, &status);
    check(status, "allocating a buffer");
    return buffer;
}

void enqueue(const cl::CommandQueue& queue, const Kernel& kernel, Range range, cl::Event* event) {
    check(
        queue.enqueueNDRangeKernel(kernel.handle().kernel, cl::NullRange, {range.groups * range.group_size, range.runs},
                                   {range.group_size, 1}, nullptr, event),
        "launching a kernel");
}

}  // namespace

void fail(cl_int status, const char* action) {
    switch (status) {
        case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        case CL_OUT_OF_HOST_MEMORY:
        case CL_INVALID_BUFFER_SIZE:
        case CL_MAP_FAILURE:
            throw Error(Exit::no_resources, fmt::format("not enough memory while {} (OpenCL error {})\n"
                                                        "free some, lower --prealloc, or choose another --device",
                                                        action, status));
        case CL_OUT_OF_RESOURCES:
        case CL_DEVICE_NOT_AVAILABLE:
            throw Error(Exit::no_resources, fmt::format("the device gave out while {} (OpenCL error {})\n"
                                                        "another program may be using it or its memory",
                                                        action, status));
        default: throw std::runtime_error(fmt::format("OpenCL error {} while {}", status, action));
    }
}

Context::Context(Device device) : device_(std::move(device)) {
    cl_int status = CL_SUCCESS;
    handle_ = std::make_shared<Handle>(Handle{cl::Context(device_.handle->device, nullptr, nullptr, nullptr, &status)});
    if (status != CL_SUCCESS) {
        throw Error(Exit::no_resources, fmt::format("cannot open the device '{}' (OpenCL error {})\n"
                                                    "another program may hold it; --device chooses another",
                                                    device_.name, status));
    }
}

Buffer::Buffer(const Context& context, std::uint64_t bytes) : size_(std::max<std::uint64_t>(bytes, sizeof(double))) {
    // Without this flag PoCL allocates at first use, and aborts if it cannot.
    const cl_mem_flags flags = context.device().is_cpu() ? CL_MEM_ALLOC_HOST_PTR : 0;
    handle_ = std::make_shared<Handle>(Handle{make_buffer(context, flags, size_)});
}

/// OpenCL has no call that pins memory: drivers pin a buffer that is allocated on the host and mapped.
struct PinnedMemory::Mapping {
    cl::CommandQueue queue;
    cl::Buffer buffer;
    void* address = nullptr;

    Mapping(const Context& context, std::uint64_t bytes)
        : queue(make_queue(context, 0)), buffer(make_buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes)) {
        cl_int status = CL_SUCCESS;
        address =
            queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status);
        check(status, "pinning host memory");
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() {
        queue.enqueueUnmapMemObject(buffer, address);
        queue.finish();
    }
};

PinnedMemory::PinnedMemory(const Context& context, std::uint64_t bytes) {
    if (bytes == 0) return;
    mapping_ = std::make_shared<Mapping>(context, bytes);
    bytes_ = {static_cast<std::byte*>(mapping_->address), bytes};
}

void Kernel::set(unsigned argument, const Buffer& buffer) {
    check(handle_->kernel.setArg(argument, buffer.handle().buffer), "setting an argument");
}

void Kernel::set(unsigned argument, std::uint32_t value) {
    check(handle_->kernel.setArg(argument, value), "setting an argument");
}

void Kernel::set(unsigned argument, std::uint64_t value) {
    check(handle_->kernel.setArg(argument, value), "setting an argument");
}

void Event::wait() const { check(handle_->event.wait(), "running kernels"); }

double Event::seconds() const {
    cl_ulong start = 0;
    cl_ulong end = 0;
    check(handle_->event.getProfilingInfo(CL_PROFILING_COMMAND_START, &start), "reading a kernel's time");
    check(handle_->event.getProfilingInfo(CL_PROFILING_COMMAND_END, &end), "reading a kernel's time");
    return static_cast<double>(end - start) * 1e-9;
}

Queue::Queue(const Context& context, bool profiling)
    : handle_(std::make_shared<Handle>(
          Handle{make_queue(context, profiling ? CL_QUEUE_PROFILING_ENABLE : 0), context.device().driver})) {}

void Queue::launch(const Kernel& kernel, Range range) { enqueue(handle_->queue, kernel, range, nullptr); }

Event Queue::launch_timed(const Kernel& kernel, Range range) {
    Event ended;
    ended.handle_ = std::make_shared<Event::Handle>();
    enqueue(handle_->queue, kernel, range, &ended.handle_->event);
    return ended;
}

void Queue::write(const Buffer& to, std::uint64_t offset, std::span<const std::byte> from) {
    if (from.empty()) return;
    check(handle_->queue.enqueueWriteBuffer(to.handle().buffer, CL_FALSE, offset, from.size(), from.data()),
          "copying to the device");
    handle_->mend_checker(to);
}

void Queue::write_rows(const Buffer& to, std::uint64_t offset, std::uint64_t stride, std::span<const std::byte> from,
                       std::uint64_t row_bytes) {
    if (from.empty()) return;
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{row_bytes, from.size() / row_bytes, 1};
    check(handle_->queue.enqueueWriteBufferRect(to.handle().buffer, CL_FALSE, {offset, 0, 0}, origin, region, stride, 0,
                                                row_bytes, 0, from.data()),
          "copying to the device");
    handle_->mend_checker(to);
}

void Queue::read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) {
    if (to.empty()) return;
    check(handle_->queue.enqueueReadBuffer(from.handle().buffer, CL_FALSE, offset, to.size(), to.data()),
          "copying from the device");
}

void Queue::copy(const Buffer& from, const Buffer& to) {
    const std::size_t bytes = std::min(from.size(), to.size());
    check(handle_->queue.enqueueCopyBuffer(from.handle().buffer, to.handle().buffer, 0, 0, bytes), "copying a buffer");
    handle_->mend_checker(to);
}

void Queue::fill(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, std::uint8_t value) {
    const auto fill_with = [&](auto pattern, std::uint64_t from, std::uint64_t to) {
        if (from == to) return;
        check(handle_->queue.enqueueFillBuffer(buffer.handle().buffer, pattern, from, to - from), "filling a buffer");
    };
    // Whole words are faster, but need an aligned range. Some drivers count a fill's bytes in 32 bits.
    constexpr std::uint64_t word = sizeof(cl_uint);
    constexpr std::uint64_t largest_fill = 1ULL << 30;
    const std::uint64_t end = offset + bytes;
    const std::uint64_t words_start = std::min(end, (offset + word - 1) / word * word);
    const std::uint64_t words_end = std::max(words_start, end / word * word);
    fill_with(value, offset, words_start);
    for (std::uint64_t from = words_start; from < words_end; from += largest_fill) {
        fill_with(cl_uint{value * 0x01010101U}, from, std::min(words_end, from + largest_fill));
    }
    fill_with(value, words_end, end);
    handle_->mend_checker(buffer);
}

std::span<const std::byte> Queue::map(const Buffer& buffer, Event& mapped) {
    mapped.handle_ = std::make_shared<Event::Handle>();
    cl_int status = CL_SUCCESS;
    const void* address = handle_->queue.enqueueMapBuffer(buffer.handle().buffer, CL_FALSE, CL_MAP_READ, 0,
                                                          buffer.size(), nullptr, &mapped.handle_->event, &status);
    check(status, "mapping a buffer");
    return {static_cast<const std::byte*>(address), buffer.size()};
}

void Queue::unmap(const Buffer& buffer, std::span<const std::byte> mapped) {
    check(handle_->queue.enqueueUnmapMemObject(buffer.handle().buffer, const_cast<std::byte*>(mapped.data())),
          "unmapping a buffer");
}

Event Queue::mark() {
    Event reached;
    reached.handle_ = std::make_shared<Event::Handle>();
    check(handle_->queue.enqueueMarkerWithWaitList(nullptr, &reached.handle_->event), "marking a queue");
    return reached;
}

void Queue::flush() { check(handle_->queue.flush(), "starting kernels"); }

void Queue::finish() { check(handle_->queue.finish(), "waiting for the device"); }

void Queue::abandon() noexcept { handle_->queue.finish(); }

}  // namespace nefsim::device
