#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "support/error.hpp"

namespace nefsim {

inline constexpr std::uint64_t no_size_limit = UINT64_MAX;

/// Bad input: "cannot `verb` '`path`': `cause`".
Error cannot(const char* verb, const std::string& path, const std::string& cause, const Location& where = {});

/// All the bytes of a file or pipe. Throws Error (bad input) at `where`, naming the path and the cause, if it cannot
/// be read or holds more than `limit` bytes or than fit in memory.
std::string read_file(const std::string& path, std::uint64_t limit = no_size_limit, const Location& where = {});

/// Like `mkdir -p`. Returns false, with errno set, if it fails.
bool make_folders(const std::string& path);

/// What `ulimit` allows of a resource such as RLIMIT_FSIZE.
std::uint64_t process_limit(int resource);

/// Bytes of memory that this process may use: the least of the machine's, its cgroups' and its own limits.
std::uint64_t host_memory();

/// "512 B", "3.4 MiB" and so on, for messages.
std::string describe_bytes(std::uint64_t bytes);

/// The system's words for an errno value.
std::string describe_errno(int number);

/// A name beside `path` that no other thread, process or host is using.
std::string temporary_name(const std::string& path);

/// Owns a file descriptor. Its calls finish partial transfers, and return false with errno set if they fail.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() { close(); }

    explicit operator bool() const { return number_ >= 0; }
    int get() const { return number_; }
    bool read_at(std::uint64_t offset, void* data, std::size_t size) const;
    bool write_at(std::uint64_t offset, const void* data, std::size_t size) const;
    bool close();

private:
    int number_;
};

}  // namespace nefsim
