// Stores a tree of structs and lists in HDF5, as one dataset for each field: all values of that field, in the order
// in which they occur. A file thus has as many datasets for 100,000 operators as for ten.
#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/hdf5.hpp"

namespace nefsim::checkpoint {

/// A field, by its path. The same calls write a file and read it back. They throw hdf5::Failure.
class Column {
public:
    enum class Mode { read, write };

    Column(hid_t file, Mode mode, std::string path = "", std::string name = "");

    bool is_reading() const { return mode_ == Mode::read; }
    /// The field `name` within this one.
    Column& operator[](std::string_view name);
    /// From now on that field is `other`, where an earlier format had it.
    void redirect(std::string name, Column& other) { redirected_[std::move(name)] = &other; }
    /// Whether the file that is being read has it. That of the field around it must exist.
    bool exists();

    /// Writes the next `count` numbers, or reads them.
    template <class Number>
    void transfer(Number* numbers, std::size_t count) {
        if (type_ == H5I_INVALID_HID) open(native_type<Number>(), sizeof(Number));
        auto* const bytes = reinterpret_cast<std::byte*>(numbers);
        is_reading() ? read_bytes(bytes, count * sizeof(Number)) : write_bytes(bytes, count * sizeof(Number));
    }
    /// Makes `numbers` that long first when reading, unless the file lacks them.
    template <class Numbers>
    void transfer_all(Numbers& numbers, std::size_t count) {
        if (count == 0) return;
        transfer(numbers.data(), 0);
        if (is_reading()) {
            require(count <= length_ - done_ + (buffer_.size() - used_) / number_bytes_, "is too short");
            numbers.resize(count);
        }
        transfer(numbers.data(), count);
    }

    /// Throws a failure that names this field.
    void require(bool holds, std::string_view otherwise) const;
    /// Writes what this field and those within it have held back; or sees to it that all of them have been read.
    void finish();

private:
    template <class Number>
    static hid_t native_type() {
        static_assert(std::is_arithmetic_v<Number> && !std::is_same_v<Number, float> && sizeof(Number) != 2);
        if constexpr (std::is_same_v<Number, double>) return H5T_NATIVE_DOUBLE;
        if constexpr (sizeof(Number) == 1) return H5T_NATIVE_UINT8;
        if constexpr (sizeof(Number) == 4) return std::is_signed_v<Number> ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
        return std::is_signed_v<Number> ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
    }

    void open(hid_t type, std::size_t number_bytes);
    void create(hsize_t first_count);
    void write_bytes(const std::byte* bytes, std::size_t size);
    void read_bytes(std::byte* bytes, std::size_t size);
    /// Fills the buffer with the dataset's next numbers, or empties it into the dataset.
    void move_buffer();

    hid_t file_;
    Mode mode_;
    std::string path_, name_;
    std::vector<std::unique_ptr<Column>> fields_;
    std::map<std::string, Column*, std::less<>> redirected_;
    std::optional<bool> exists_;

    hid_t type_ = H5I_INVALID_HID;
    std::size_t number_bytes_ = 1;
    std::unique_ptr<hdf5::Handle> dataset_;
    hsize_t length_ = 0, done_ = 0;  // numbers in the dataset, and those that have been moved
    std::vector<std::byte> buffer_;
    std::size_t used_ = 0;  // of the buffer, when reading
};

}  // namespace nefsim::checkpoint
