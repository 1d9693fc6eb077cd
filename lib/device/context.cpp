#include "device/context.hpp"

#include <fmt/format.h>

#include <sys/mman.h>

#include <algorithm>

#include "device/fitness.hpp"
#include "device/opencl.hpp"
#include "support/error.hpp"
#include "support/rounding.hpp"

namespace nefsim::device {

struct Event::Handle {
    Context context;
    cl::Event event;
};

struct Queue::Handle {
    Context context;
    cl::CommandQueue queue;

    void check(cl_int status, const char* action) const { device::check(context, status, action); }

    /// Where a command is to put its event.
    cl::Event* fill_in(Event& event) const {
        event.handle_ = std::make_shared<Event::Handle>(Event::Handle{context, {}});
        return &event.handle_->event;
    }

    void launch(const Kernel& kernel, Range range, cl::Event* event) const {
        const cl::NDRange items(range.groups * range.group_size, range.runs);
        check(queue.enqueueNDRangeKernel(kernel.handle().kernel, cl::NullRange, items, {range.group_size, 1}, nullptr,
                                         event),
              "launching a kernel");
    }

    /// After the host writes part of a buffer, Oclgrind takes the rest for uninitialised until all of it is mapped.
    void mend_checker(const Buffer& buffer) const {
        if (context.device().driver != Driver::oclgrind) return;
        const cl::Buffer& memory = buffer.handle().buffer;
        queue.enqueueUnmapMemObject(memory, queue.enqueueMapBuffer(memory, CL_TRUE, CL_MAP_WRITE, 0, buffer.size()));
    }
};

namespace {

cl::CommandQueue make_queue(const Context& context, cl_command_queue_properties properties) {
    cl_int status = CL_SUCCESS;
    cl::CommandQueue queue(context.handle().context, context.device().handle->device, properties, &status);
    check(context, status, "creating a queue");
    return queue;
}

cl::Buffer make_buffer(const Context& context, cl_mem_flags flags, std::uint64_t bytes) {
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(context.handle().context, CL_MEM_READ_WRITE | flags, bytes, nullptr, &status);
    check(context, status, "allocating a buffer");
    return buffer;
}

}  // namespace

void blame(const Device& device, const std::string& failure) {
    if (!is_tested(device)) throw Error(Exit::no_resources, describe_unfit(device, failure));
    throw std::runtime_error(fmt::format("on {}, {}", device.name, failure));
}

void check(const Context& context, cl_int status, const char* action) {
    switch (status) {
        case CL_SUCCESS: return;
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
        default: blame(context.device(), fmt::format("OpenCL error {} while {}", status, action));
    }
}

Context::Context(Device device) {
    cl_int status = CL_SUCCESS;
    const cl::Context context(device.handle->device, nullptr, nullptr, nullptr, &status);
    if (status != CL_SUCCESS) {
        throw Error(Exit::no_resources, fmt::format("cannot open the device '{}' (OpenCL error {})\n"
                                                    "another program may hold it; --device chooses another",
                                                    device.name, status));
    }
    handle_ = std::make_shared<Handle>(Handle{std::move(device), context});
}

const Device& Context::device() const { return handle_->device; }

/// Synapses and their targets are met at random, and with small pages nearly each one misses the TLB.
static void ask_for_huge_pages(const Context& context, const cl::Buffer& buffer, std::uint64_t bytes) {
    const cl::CommandQueue queue = make_queue(context, 0);
    void* const start = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, bytes);
    if (start == nullptr) return;
    const std::uint64_t skipped = -reinterpret_cast<std::uintptr_t>(start) % (2 << 20);
    madvise(static_cast<char*>(start) + skipped, bytes - skipped, MADV_HUGEPAGE);
    queue.enqueueUnmapMemObject(buffer, start);
    queue.finish();
}

Buffer::Buffer(const Context& context, std::uint64_t bytes) : size_(std::max<std::uint64_t>(bytes, sizeof(double))) {
    // Without this flag PoCL allocates at first use, and aborts if it cannot.
    const cl_mem_flags flags = context.device().is_cpu() ? CL_MEM_ALLOC_HOST_PTR : 0;
    handle_ = std::make_shared<Handle>(Handle{make_buffer(context, flags, size_)});
    if (context.device().driver == Driver::pocl && context.device().is_cpu() && size_ >= 4 << 20)
        ask_for_huge_pages(context, handle_->buffer, size_);
}

Buffer Buffer::on_host(const Context& context, std::uint64_t bytes) {
    using Create = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
    constexpr cl_bitfield location_host = 1;
    const cl::Platform platform(context.device().handle->device.getInfo<CL_DEVICE_PLATFORM>());
    void* const create = clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV");
    if (create == nullptr) return {context, bytes};
    cl_int status = CL_SUCCESS;
    Buffer buffer;
    buffer.size_ = bytes;
    buffer.handle_ = std::make_shared<Handle>(Handle{cl::Buffer(reinterpret_cast<Create>(create)(
        context.handle().context(), CL_MEM_READ_WRITE, location_host, bytes, nullptr, &status))});
    check(context, status, "allocating a buffer");
    return buffer;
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
        check(context, status, "pinning host memory");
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
    set_bytes(argument, static_cast<const void*>(&buffer.handle().buffer()), sizeof(cl_mem));
}

void Kernel::set_bytes(unsigned argument, const void* value, std::size_t size) {
    check(handle_->context, handle_->kernel.setArg(argument, size, value), "setting an argument");
}

void Event::wait() const { check(handle_->context, handle_->event.wait(), "running kernels"); }

double Event::seconds() const {
    const auto time = [&](cl_profiling_info moment) {
        cl_ulong nanoseconds = 0;
        check(handle_->context, handle_->event.getProfilingInfo(moment, &nanoseconds), "reading a kernel's time");
        return nanoseconds;
    };
    return static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START)) * 1e-9;
}

Queue::Queue(const Context& context, bool profiling)
    : handle_(
          std::make_shared<Handle>(Handle{context, make_queue(context, profiling ? CL_QUEUE_PROFILING_ENABLE : 0)})) {}

void Queue::launch(const Kernel& kernel, Range range) { handle_->launch(kernel, range, nullptr); }

Event Queue::launch_timed(const Kernel& kernel, Range range) {
    Event ended;
    handle_->launch(kernel, range, handle_->fill_in(ended));
    return ended;
}

void Queue::write(const Buffer& to, std::uint64_t offset, std::span<const std::byte> from) {
    if (from.empty()) return;
    handle_->check(handle_->queue.enqueueWriteBuffer(to.handle().buffer, CL_FALSE, offset, from.size(), from.data()),
                   "copying to the device");
    handle_->mend_checker(to);
}

void Queue::write_rows(const Buffer& to, std::uint64_t offset, std::uint64_t stride, std::span<const std::byte> from,
                       std::uint64_t row_bytes) {
    if (from.empty()) return;
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{row_bytes, from.size() / row_bytes, 1};
    handle_->check(handle_->queue.enqueueWriteBufferRect(to.handle().buffer, CL_FALSE, {offset, 0, 0}, origin, region,
                                                         stride, 0, row_bytes, 0, from.data()),
                   "copying to the device");
    handle_->mend_checker(to);
}

void Queue::read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) {
    if (to.empty()) return;
    handle_->check(handle_->queue.enqueueReadBuffer(from.handle().buffer, CL_FALSE, offset, to.size(), to.data()),
                   "copying from the device");
}

void Queue::copy(const Buffer& from, const Buffer& to) {
    const std::size_t bytes = std::min(from.size(), to.size());
    handle_->check(handle_->queue.enqueueCopyBuffer(from.handle().buffer, to.handle().buffer, 0, 0, bytes),
                   "copying a buffer");
    handle_->mend_checker(to);
}

void Queue::fill(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, std::uint8_t value) {
    const auto fill_with = [&](auto pattern, std::uint64_t from, std::uint64_t to) {
        if (from == to) return;
        handle_->check(handle_->queue.enqueueFillBuffer(buffer.handle().buffer, pattern, from, to - from),
                       "filling a buffer");
    };
    // Whole words are faster, but need an aligned range. Some drivers count a fill's bytes in 32 bits.
    constexpr std::uint64_t word = sizeof(cl_uint);
    constexpr std::uint64_t largest_fill = 1ULL << 30;
    const std::uint64_t end = offset + bytes;
    const std::uint64_t words_start = std::min(end, round_up(offset, word));
    const std::uint64_t words_end = std::max(words_start, end / word * word);
    fill_with(value, offset, words_start);
    for (std::uint64_t from = words_start; from < words_end; from += largest_fill) {
        fill_with(cl_uint{value * 0x01010101U}, from, std::min(words_end, from + largest_fill));
    }
    fill_with(value, words_end, end);
    handle_->mend_checker(buffer);
}

std::span<const std::byte> Queue::map(const Buffer& buffer, Event& mapped) {
    cl_int status = CL_SUCCESS;
    const void* address = handle_->queue.enqueueMapBuffer(buffer.handle().buffer, CL_FALSE, CL_MAP_READ, 0,
                                                          buffer.size(), nullptr, handle_->fill_in(mapped), &status);
    handle_->check(status, "mapping a buffer");
    return {static_cast<const std::byte*>(address), buffer.size()};
}

void Queue::unmap(const Buffer& buffer, std::span<const std::byte> mapped) {
    handle_->check(handle_->queue.enqueueUnmapMemObject(buffer.handle().buffer, const_cast<std::byte*>(mapped.data())),
                   "unmapping a buffer");
}

Event Queue::mark() {
    Event reached;
    handle_->check(handle_->queue.enqueueMarkerWithWaitList(nullptr, handle_->fill_in(reached)), "marking a queue");
    return reached;
}

void Queue::flush() { handle_->check(handle_->queue.flush(), "starting kernels"); }

void Queue::finish() { handle_->check(handle_->queue.finish(), "waiting for the device"); }

void Queue::abandon() noexcept { handle_->queue.finish(); }

}  // namespace nefsim::device
