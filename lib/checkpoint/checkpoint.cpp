#include "checkpoint/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "checkpoint/graph_format.hpp"
#include "ir/verify.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"

namespace nefsim::checkpoint {

static void transfer(Column& at, OpenSample& sample) { fields(at, "step", sample.step, "values", sample.values); }

namespace {

using hdf5::check;
using hdf5::Handle;

constexpr std::int64_t format_version = 2;

std::string temporary_beside(const std::string& path) { return path + ".nefsim-new"; }

std::int64_t transfer_version(Column& root) {
    std::int64_t format = format_version;
    std::string release(root.is_reading() ? "" : version());
    fields(root, "format_version", format, "nefsim_version", release);
    if (format < 1 || format > format_version) {
        throw hdf5::Failure(fmt::format("it has format version {}, and needs nefsim {} or later", format, release));
    }
    return format;
}

void transfer_run(Column& root, GraphFormat& graphs, std::int64_t format, Run& run) {
    Position& position = content_of(root, run.position);
    fields(root, "step", position.snapshot.step, "stopped", position.stopped, "rows", run.rows);
    fields(root["state"], "operators", position.snapshot.operators, "signals", position.snapshot.signals,
           "open_samples", position.open_samples);
    ir::Graph& graph = content_of(root, run.graph);
    if (format == 1) {
        graph = read_graph_of_format_1(graphs, position.snapshot);
    } else {
        fields(root, "slot", run.slot);
        graphs.transfer_graph(graph);
    }
    try {
        if (root.is_reading()) ir::verify(graph);
    } catch (const std::logic_error& flaw) {
        throw hdf5::Failure(flaw.what());
    }
}

/// Each field of the runs has their values one after another.
void transfer_checkpoint(Column& root, Checkpoint& checkpoint) {
    const std::int64_t format = transfer_version(root);
    Source& source = checkpoint.source;
    fields(root["source"], "model", source.model, "inputs", source.inputs, "options", source.options);
    fields(root, "neurons", checkpoint.neurons);
    std::uint64_t count = root.is_reading() ? 1 : checkpoint.runs.size();
    if (format > 1) {
        fields(root["source"], "sweep", source.sweep);
        fields(root, "kept_for", checkpoint.kept_for, "runs", count);
    }
    GraphFormat graphs(root["graph"]);
    for (std::size_t i = 0; i < count; ++i) {
        transfer_run(root, graphs, format, root.is_reading() ? checkpoint.runs.emplace_back() : checkpoint.runs[i]);
    }
    root.finish();
}

void write_content(const std::string& path, const Checkpoint& checkpoint) {
    const std::scoped_lock lock(hdf5::library_mutex);
    const Handle access = hdf5::file_access();
    // This version of HDF5's format has checksums on all of its own structures.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access));
    Column root(file, Column::Mode::write);
    transfer_checkpoint(root, const_cast<Checkpoint&>(checkpoint));  // writing changes nothing
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    file.close();
}

/// Some file systems have no way to sync, which is no fault.
bool sync_to_disk(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file && (fsync(file.get()) == 0 || errno == EINVAL || errno == ENOSYS);
}

}  // namespace

std::string path_beside(const std::string& result) { return result + ".ckpt"; }

void write(const std::string& path, const Checkpoint& checkpoint) {
    const std::string temporary = temporary_beside(path);
    unlink(temporary.c_str());
    try {
        write_content(temporary, checkpoint);
        if (!sync_to_disk(temporary) || std::rename(temporary.c_str(), path.c_str()) != 0) {
            throw hdf5::Failure(describe_errno(errno));
        }
    } catch (const hdf5::Failure& cause) {
        hdf5::remove_unfinished(temporary);
        throw Error(Exit::cannot_write, fmt::format("cannot write the checkpoint '{}': {}", path, cause.what()));
    }
    sync_to_disk(std::filesystem::path(path).replace_filename("."));
}

Checkpoint read(const std::string& path) {
    constexpr const char* remedy = "put back a good copy, or remove it to simulate from the start";
    try {
        const Handle file = hdf5::open_file(path);
        Column root(file, Column::Mode::read);
        Checkpoint checkpoint;
        transfer_checkpoint(root, checkpoint);
        return checkpoint;
    } catch (const hdf5::Failure& cause) {
        throw Error(Exit::bad_input, fmt::format("cannot use the checkpoint '{}': {}\n{}", path, cause.what(), remedy));
    } catch (const Error& error) {
        throw Error(error.code(), fmt::format("{}\n{}", error.problems().at(0).message, remedy));
    }
}

void remove(const std::string& path) {
    unlink(path.c_str());
    unlink(temporary_beside(path).c_str());
}

}  // namespace nefsim::checkpoint
