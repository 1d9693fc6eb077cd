#pragma once
#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/array.hpp"
#include "support/files.hpp"

/// Checked calls of the HDF5 library. It may be built without locks, so use it from one thread at a time.
namespace nefsim::hdf5 {

/// For callers that may run beside others, as those within a sweep do.
inline std::mutex library_mutex;

/// A failed call, for the caller to turn into an Error that names the file. `what()` is the cause.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Throws a Failure with the cause of the call that just failed.
[[noreturn]] void throw_last_failure();

template <class Result>
Result check(Result result) {
    if (result < 0) throw_last_failure();
    return result;
}

/// Owns any kind of HDF5 identifier.
class Handle {
public:
    /// Takes the result of the call that made the identifier, and throws if that failed.
    explicit Handle(hid_t id) : id_(check(id)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&&) = delete;
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }

    operator hid_t() const { return id_; }
    /// Closing is when writes happen, so whatever was written to must be closed by this.
    void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

private:
    hid_t id_;
};

/// Properties for opening or creating a file. Call it before anything else of HDF5: it sets the library up.
Handle file_access();

/// Opens a file for reading. Throws Error (bad input) if it is unreadable or not HDF5.
Handle open_file(const std::string& path, const Location& where = {});

/// Returns what `read` does, and turns its Failure into an Error (bad input): "cannot `verb` '`path`': cause".
auto blaming(const char* verb, const std::string& path, const auto& read) {
    try {
        return read();
    } catch (const Failure& cause) {
        throw cannot(verb, path, cause.what());
    }
}

/// Removes a file that was being written, and frees its space even if HDF5, having failed to close it, keeps it open.
void remove_unfinished(const std::string& path);

/// Whether there is a dataset or group at `path`, which may have several parts.
bool exists(hid_t parent, const std::string& path);

/// The names in a group, in alphabetical order.
std::vector<std::string> children(hid_t group);

Shape shape_of(hid_t dataset);

/// Where its values start in the file; 0 if it has none, or if they do not lie in one piece.
std::uint64_t offset_of(hid_t dataset);

/// H5Dread, which names a filter that is missing.
void read_values(hid_t dataset, hid_t type, void* values, hid_t memory_space = H5S_ALL, hid_t file_space = H5S_ALL);

/// The whole of a dataset of numbers.
Array read_numbers(hid_t dataset);

/// Texts may have a fixed or a variable width.
std::vector<std::string> read_texts(hid_t dataset);
std::string read_text_attribute(hid_t object, const char* name);
std::vector<std::string> read_texts_attribute(hid_t object, const char* name);

}  // namespace nefsim::hdf5
