#include "run/device_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/jobs.hpp"
#include "support/progress.hpp"
#include "support/rounding.hpp"

namespace nefsim::run {
namespace {

// As in kernels/solver.cl.
constexpr std::size_t tile = 128, block = 64;
constexpr std::uint32_t group_size = 256;

// These set the order of the sums, so they must not follow the number of cores.
constexpr std::size_t chunk_values = 4 << 20, pieces_a_chunk = 32;

/// A matrix on the device, from one of its elements on.
struct Matrix {
    device::Buffer buffer;
    std::uint64_t stride = 0, start = 0;

    Matrix from(std::size_t row, std::size_t column) const { return {buffer, stride, start + row * stride + column}; }
};

class DeviceRidge : public numerics::RidgeSystem {
public:
    DeviceRidge(RidgeStation& station, const numerics::RowSource& source, bool is_dual)
        : turn_(station.mutex),
          station_(station),
          queue_(station.queue),
          rows_(source.rows),
          columns_(source.columns),
          side_(is_dual ? rows_ : columns_),
          is_dual_(is_dual),
          data_(zeros(rows_, columns_)),
          factor_(zeros(side_, side_)) {}
    ~DeviceRidge() override { queue_.abandon(); }

    void form(const numerics::RowSource& source) {
        const std::size_t piece = divide_up(chunk_values / pieces_a_chunk, columns_), chunk = piece * pieces_a_chunk;
        std::array<std::optional<device::Event>, 2> sent;
        for (std::size_t first = 0, turn = 0; first < rows_; first += chunk, turn ^= 1) {
            const std::size_t count = std::min(chunk, rows_ - first), row_bytes = columns_ * sizeof(double);
            device::PinnedMemory& staging = station_.rows[turn];
            if (sent[turn]) sent[turn]->wait();
            if (staging.bytes().size() < count * row_bytes) staging = {station_.context, count * row_bytes};
            const std::span values(reinterpret_cast<double*>(staging.bytes().data()), count * columns_);
            numerics::for_each_block(count, piece, [&](std::size_t /*number*/, std::size_t begin, std::size_t end) {
                source.fill(first + begin, values.subspan(begin * columns_, (end - begin) * columns_));
            });
            queue_.write(data_.buffer, first * row_bytes, std::as_bytes(values));
            sent[turn] = queue_.mark();
            if (!is_dual_) add_gram(data_.from(first, 0), count);
            queue_.flush();
        }
        if (!is_dual_) return;
        const Matrix flipped = zeros(columns_, rows_);
        transpose(flipped, data_, rows_, columns_);
        add_gram(flipped, columns_);
    }

    /// The factor lies in the upper triangle, and beside the diagonal's blocks in the lower one too.
    bool factor(const std::vector<double>& diagonal) override {
        const Matrix terms =
            uploaded({{1, side_}, diagonal.size() == side_ ? diagonal : std::vector(side_, diagonal[0])});
        for (std::size_t first = 0; first < side_; first += block) {
            const std::size_t size = std::min(block, side_ - first), next = first + size, rest = side_ - next;
            const Matrix corner = factor_.from(first, first), panel = factor_.from(first, next);
            launch("factor_block", {1, block}, corner, terms.from(0, first), size);
            if (rest == 0) break;
            substitute(panel, corner, size, rest, false);
            transpose(factor_.from(next, first), panel, size, rest);
            add_product(factor_.from(next, next), panel, panel, rest, rest, size, true, true);
            if (first / block % 16 == 15) pause();
        }
        return std::isfinite(downloaded(factor_.from(side_ - 1, side_ - 1), 1, 1).values[0]);
    }

    Array solve(const Array& targets) override {
        const std::size_t count = targets.columns();
        Matrix values = uploaded(targets);
        if (!is_dual_) {
            const Matrix given = std::exchange(values, zeros(side_, count));
            add_product(values, data_, given, side_, count, rows_);
        }
        for (std::size_t first = 0; first < side_; first += block) {
            const std::size_t size = std::min(block, side_ - first), next = first + size;
            substitute(values.from(first, 0), factor_.from(first, first), size, count, false);
            add_product(values.from(next, 0), factor_.from(first, next), values.from(first, 0), side_ - next, count,
                        size, true);
        }
        for (std::size_t end = side_; end > 0;) {
            const std::size_t first = (end - 1) / block * block, size = std::exchange(end, first) - first;
            substitute(values.from(first, 0), factor_.from(first, first), size, count, true);
            add_product(values, factor_.from(first, 0), values.from(first, 0), first, count, size, true);
        }
        const Matrix solutions = zeros(count, columns_);
        if (is_dual_) {
            add_product(solutions, values, data_, count, columns_, rows_);
        } else {
            transpose(solutions, values, side_, count);
        }
        return downloaded(solutions, count, columns_);
    }

private:
    Matrix zeros(std::size_t rows, std::size_t columns) {
        Matrix matrix{device::Buffer(station_.context, rows * columns * sizeof(double)), columns};
        queue_.fill(matrix.buffer, 0, matrix.buffer.size(), 0);
        return matrix;
    }

    Matrix uploaded(const Array& array) {
        Matrix matrix{device::Buffer(station_.context, array.size() * sizeof(double)), array.columns()};
        queue_.write(matrix.buffer, 0, std::as_bytes(std::span(array.values)));
        queue_.finish();
        return matrix;
    }

    Array downloaded(const Matrix& matrix, std::size_t rows, std::size_t columns) {
        Array array = Array::filled({rows, columns});
        queue_.read(matrix.buffer, matrix.start * sizeof(double), std::as_writable_bytes(std::span(array.values)));
        queue_.finish();
        return array;
    }

    /// Keeps the queue short enough to answer an interruption.
    void pause() {
        queue_.finish();
        Progress::check();
    }

    static void pass(device::Kernel& kernel, unsigned& next, const Matrix& matrix) {
        kernel.set(next++, matrix.buffer);
        kernel.set(next++, matrix.start);
        kernel.set(next++, matrix.stride);
    }
    static void pass(device::Kernel& kernel, unsigned& next, std::size_t number) {
        kernel.set(next++, static_cast<std::uint32_t>(number));
    }

    void launch(const std::string& name, device::Range range, const auto&... arguments) {
        if (range.groups == 0 || range.runs == 0) return;
        if (!kernels_.contains(name)) kernels_.emplace(name, station_.program.kernel(name));
        unsigned next = 0;
        (pass(kernels_.at(name), next, arguments), ...);
        queue_.launch(kernels_.at(name), range);
    }

    static device::Range tiles(std::size_t rows, std::size_t columns, std::size_t side) {
        return {divide_up(columns, side), group_size, static_cast<std::uint32_t>(divide_up(rows, side))};
    }

    void add_product(const Matrix& sum, const Matrix& left, const Matrix& right, std::size_t rows, std::size_t columns,
                     std::size_t terms, bool subtracts = false, bool is_upper = false) {
        launch("add_product", tiles(rows, columns, tile), sum, left, right, rows, columns, terms, subtracts, is_upper);
    }
    void add_gram(const Matrix& some, std::size_t count) {
        add_product(factor_, some, some, side_, side_, count, false, true);
    }
    void transpose(const Matrix& to, const Matrix& from, std::size_t rows, std::size_t columns) {
        launch("transpose", tiles(rows, columns, 16), to, from, rows, columns);
    }
    void substitute(const Matrix& values, const Matrix& corner, std::size_t size, std::size_t columns, bool backwards) {
        launch("substitute", {divide_up(columns, block), block}, values, corner, size, columns, backwards);
    }

    std::unique_lock<std::mutex> turn_;
    RidgeStation& station_;
    device::Queue& queue_;
    std::size_t rows_, columns_, side_;
    bool is_dual_;
    Matrix data_, factor_;
    std::map<std::string, device::Kernel> kernels_;
};

}  // namespace

std::unique_ptr<numerics::RidgeSystem> load_ridge(RidgeStation& station, const numerics::RowSource& matrix,
                                                  bool is_dual) {
    auto system = std::make_unique<DeviceRidge>(station, matrix, is_dual);
    system->form(matrix);
    return system;
}

}  // namespace nefsim::run
