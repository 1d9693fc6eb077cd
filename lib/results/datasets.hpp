// The pieces that result files are made of. Every call may throw hdf5::Failure.
#pragma once
#include "results/layout.hpp"
#include "support/hdf5.hpp"

namespace nefsim::results {

using hdf5::check, hdf5::Failure, hdf5::Handle, hdf5::offset_of, hdf5::read_texts;

hid_t real_type(Precision precision);
Handle text_type(std::size_t width);
Handle space_of(const Shape& shape);

/// In HDF5's earliest format an attribute has 64 KiB at most, which is 4,000 texts. A `roomy` group has no such limit.
Handle make_group(hid_t parent, const std::string& name, bool roomy = false);
void set_attribute(hid_t object, const char* name, hid_t type, const void* value);
void set_text(hid_t object, const char* name, const std::string& text);
void set_texts(hid_t object, const char* name, const std::vector<std::string>& texts);

/// A dataset that has its place in the file, and no values yet.
Handle place(hid_t parent, const std::string& name, hid_t type, const Shape& shape);
void fill(hid_t dataset, hid_t type, const void* values, std::size_t count);
/// Gives its place in the file. An array that has only a shape is left to be filled in.
std::uint64_t store_array(hid_t parent, const std::string& name, const Array& array);
void store_texts(hid_t parent, const std::string& name, const Shape& shape, const std::vector<const char*>& texts);

void attach_scale(hid_t dataset, unsigned axis, hid_t scale, const std::string& name);
/// Readers that name their axes, such as xarray, need a scale on every one. Those that datasets share have their length
/// in their name.
void add_index_scales(hid_t group, hid_t data, unsigned first_axis, const Shape& sample_shape, bool is_shared = false);

std::uint64_t whole_attribute(hid_t object, const char* name);
double real_attribute(hid_t object, const char* name);
Handle open_dataset(hid_t parent, const std::string& name);
Handle open_group(hid_t parent, const std::string& name);
/// In alphabetical order; none if there is no such group.
std::vector<std::string> names_in(hid_t parent, const std::string& group);
/// The paths of the datasets in a group such as "build" and in its inner groups; none if there is no such group.
std::vector<std::string> datasets_below(hid_t file, const std::string& group);
H5T_class_t class_of(hid_t dataset);
/// For what holds in every undamaged result.
void require_fit(bool holds);
/// `start` is a position on the leading axes. Reads `count` items along the last of those, and all of the other axes.
void read_part(hid_t dataset, hid_t type, const Shape& start, std::size_t count, void* values);

}  // namespace nefsim::results
