#pragma once
#include <string>
#include <vector>

namespace nefsim::plot {

struct Tick {
    double value = 0;
    std::string label;
};

struct Axis {
    enum class Kind { linear, whole, logarithmic, categories };

    std::string label;
    double low = 0, high = 1;
    Kind kind = Kind::linear;
    std::vector<std::string> categories;  // at 0, 1, 2, ...

    /// Leaves a margin around the values, also if they are all equal. None, with least > greatest, give 0 to 1.
    static Axis around(std::string label, double least, double greatest, Kind kind = Kind::linear);
    /// A unit of length for each of 0 to count - 1.
    static Axis counting(std::string label, std::size_t count);
    static Axis naming(std::string label, std::vector<std::string> categories);

    /// 0 at `low` and 1 at `high`.
    double share(double value) const;
    /// Which of `count` equal parts holds the value. The nearest, for a value outside.
    std::size_t part(double value, std::size_t count) const;
    /// At round values.
    std::vector<Tick> ticks(std::size_t most) const;
};

/// The least of 1, 2 and 5 times a power of ten that is not below `least`.
double round_step(double least);

}  // namespace nefsim::plot
