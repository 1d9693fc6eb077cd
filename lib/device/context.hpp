// Memory and commands on one device. Copies of these objects share what they stand for.
#pragma once
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "device/devices.hpp"

namespace nefsim::device {

class Context {
public:
    explicit Context(Device device);
    const Device& device() const;

    struct Handle;
    const Handle& handle() const { return *handle_; }

private:
    std::shared_ptr<const Handle> handle_;
};

/// Device memory. Drivers grant more than they have, so callers keep within its `Capabilities` themselves.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Context& context, std::uint64_t bytes);
    /// In the host's memory, where running kernels and the host see each other's writes. It is so on a CPU and with
    /// NVIDIA's extension for that; other drivers may give kernels a copy.
    static Buffer on_host(const Context& context, std::uint64_t bytes);
    std::uint64_t size() const { return size_; }

    struct Handle;
    const Handle& handle() const { return *handle_; }

private:
    std::shared_ptr<const Handle> handle_;
    std::uint64_t size_ = 0;
};

/// Host memory that the device reaches at full speed, and without making the host wait.
class PinnedMemory {
public:
    PinnedMemory() = default;
    PinnedMemory(const Context& context, std::uint64_t bytes);
    std::span<std::byte> bytes() const { return bytes_; }

private:
    struct Mapping;
    std::shared_ptr<const Mapping> mapping_;
    std::span<std::byte> bytes_;
};

/// A function of a `Program` with its arguments, which stay set from launch to launch.
class Kernel {
public:
    struct Handle;
    explicit Kernel(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}
    const Handle& handle() const { return *handle_; }

    void set(unsigned argument, const Buffer& buffer);
    void set(unsigned argument, std::unsigned_integral auto value) { set_bytes(argument, &value, sizeof value); }

private:
    void set_bytes(unsigned argument, const void* value, std::size_t size);

    std::shared_ptr<Handle> handle_;
};

struct Range {
    std::uint64_t groups = 1;
    std::uint32_t group_size = 1;
    std::uint32_t runs = 1;  // dimension 1
};

/// The end of a command.
class Event {
public:
    void wait() const;
    /// How long the command ran, once it has ended. Needs a queue with profiling.
    double seconds() const;

private:
    friend class Queue;
    struct Handle;
    std::shared_ptr<Handle> handle_;
};

/// Commands run in order. No call waits unless it says so, so host memory must outlive the command that uses it.
class Queue {
public:
    explicit Queue(const Context& context, bool profiling = false);

    void launch(const Kernel& kernel, Range range);
    Event launch_timed(const Kernel& kernel, Range range);

    void write(const Buffer& to, std::uint64_t offset, std::span<const std::byte> from);
    /// Writes `from`, which is rows of `row_bytes`, with `stride` bytes from the start of one row to the next.
    void write_rows(const Buffer& to, std::uint64_t offset, std::uint64_t stride, std::span<const std::byte> from,
                    std::uint64_t row_bytes);
    void read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to);
    /// As many bytes as the smaller buffer has.
    void copy(const Buffer& from, const Buffer& to);
    /// Sets every byte of a range.
    void fill(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes, std::uint8_t value);

    /// Lets the host read the buffer in place, from the end of this command until `unmap`.
    std::span<const std::byte> map(const Buffer& buffer, Event& mapped);
    void unmap(const Buffer& buffer, std::span<const std::byte> mapped);

    /// An event that ends after all commands so far.
    Event mark();
    /// Makes sure that the device gets all commands so far.
    void flush();
    /// Waits for all commands so far.
    void finish();
    /// As `finish`, for destructors: failures are ignored.
    void abandon() noexcept;

private:
    struct Handle;
    std::shared_ptr<Handle> handle_;
};

}  // namespace nefsim::device
