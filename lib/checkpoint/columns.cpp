#include "checkpoint/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace nefsim::checkpoint {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr std::size_t chunk_bytes = 1 << 18;

}  // namespace

Column::Column(hid_t file, Mode mode, std::string path, std::string name)
    : file_(file), mode_(mode), path_(std::move(path)), name_(std::move(name)) {}

Column& Column::operator[](std::string_view name) {
    if (const auto other = redirected_.find(name); other != redirected_.end()) return *other->second;
    for (const auto& field : fields_) {
        if (field->name_ == name) return *field;
    }
    return *fields_.emplace_back(
        std::make_unique<Column>(file_, mode_, fmt::format("{}/{}", path_, name), std::string(name)));
}

bool Column::exists() {
    if (!exists_) {
        const htri_t found = H5Lexists(file_, path_.c_str(), H5P_DEFAULT);
        check(found);
        exists_ = found > 0;
    }
    return *exists_;
}

void Column::require(bool holds, std::string_view otherwise) const {
    if (!holds) throw hdf5::Failure(fmt::format("{} {}", path_, otherwise));
}

void Column::open(hid_t type, std::size_t number_bytes) {
    type_ = type;
    number_bytes_ = number_bytes;
    if (!is_reading()) return;
    dataset_ = std::make_unique<Handle>(H5Dopen2(file_, path_.c_str(), H5P_DEFAULT));
    const Shape shape = hdf5::shape_of(*dataset_);
    require(shape.size() == 1, "is not a list");
    length_ = shape[0];
}

void Column::create(hsize_t first_count) {
    const hsize_t chunk = std::min<hsize_t>(first_count, chunk_bytes / number_bytes_);
    const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(properties, 1, &chunk));
    check(H5Pset_fletcher32(properties));  // damage must not pass for state
    check(H5Pset_obj_track_times(properties, false));
    const Handle with_parents(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(with_parents, 1));
    const hsize_t unlimited = H5S_UNLIMITED;
    const Handle space(H5Screate_simple(1, &length_, &unlimited));
    dataset_ =
        std::make_unique<Handle>(H5Dcreate2(file_, path_.c_str(), type_, space, with_parents, properties, H5P_DEFAULT));
}

void Column::move_buffer() {
    const hsize_t count = buffer_.size() / number_bytes_;
    if (count == 0) return;
    if (!is_reading()) {
        if (!dataset_) create(count);
        length_ += count;
        check(H5Dset_extent(*dataset_, &length_));
    }
    const Handle in_memory(H5Screate_simple(1, &count, nullptr));
    const Handle in_file(H5Dget_space(*dataset_));
    check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &done_, nullptr, &count, nullptr));
    check(is_reading() ? H5Dread(*dataset_, type_, in_memory, in_file, H5P_DEFAULT, buffer_.data())
                       : H5Dwrite(*dataset_, type_, in_memory, in_file, H5P_DEFAULT, buffer_.data()));
    done_ += count;
    if (!is_reading()) buffer_.clear();
}

void Column::read_bytes(std::byte* bytes, std::size_t size) {
    while (size > 0) {
        if (used_ == buffer_.size()) {
            require(done_ < length_, "is too short");
            buffer_.resize(std::min<hsize_t>(length_ - done_, chunk_bytes / number_bytes_) * number_bytes_);
            move_buffer();
            used_ = 0;
        }
        const std::size_t part = std::min(size, buffer_.size() - used_);
        std::memcpy(bytes, &buffer_[used_], part);
        used_ += part;
        bytes += part;
        size -= part;
    }
}

void Column::write_bytes(const std::byte* bytes, std::size_t size) {
    while (size > 0) {
        const std::size_t part = std::min(size, chunk_bytes - buffer_.size());
        buffer_.insert(buffer_.end(), bytes, bytes + part);
        if (buffer_.size() == chunk_bytes) move_buffer();
        bytes += part;
        size -= part;
    }
}

void Column::finish() {
    if (!is_reading()) {
        for (const auto& field : fields_) field->finish();
        move_buffer();
        if (dataset_) dataset_->close();
    } else if (!dataset_) {
        H5G_info_t group{};
        check(H5Gget_info_by_name(file_, (path_ + "/.").c_str(), &group, H5P_DEFAULT));
        std::erase_if(fields_, [](const auto& field) { return !field->exists(); });
        require(group.nlinks == fields_.size(), "has a field that only a later release knows");
        for (const auto& field : fields_) field->finish();
    }
}

}  // namespace nefsim::checkpoint
