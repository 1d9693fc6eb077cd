#pragma once
#include <memory>
#include <string>

#include "device/context.hpp"

namespace nefsim {
class Cache;
}

namespace nefsim::device {

/// Compiled OpenCL C.
class Program {
public:
    /// Takes the program from `cache`, which may be null, or else compiles it. If that fails, the compiler's log is
    /// thrown: as a bug where the driver `is_tested`, and elsewhere as an `Error` that blames the device.
    Program(const Context& context, const std::string& source, const std::string& options, const Cache* cache);

    /// Each call gives a kernel with arguments of its own.
    Kernel kernel(const std::string& name) const;

    bool was_cached() const;

    /// Adds what is new to the cache. Call it after each kernel has run once: PoCL compiles at the first launch.
    void store() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace nefsim::device
