#include "expr/habits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "expr/functions.hpp"
#include "expr/mistake.hpp"
#include "support/letters.hpp"

namespace nefsim::expr {
namespace {

struct Habit {
    std::string_view forms;  // between blanks
    std::string_view remedy;
};

constexpr std::string_view noise =
    R"(an expression draws no random numbers: for noise, give a node the output {"type": "WhiteNoise"}; for fixed )"
    R"(ones, give a parameter {"sample": {"type": "Gaussian", "mean": 0, "std": 1}, "shape": [3]})";
constexpr std::string_view inverse =
    "the approximate inverse (involution) of a pointer of n values is a[-range(n)], and 'not a' negates a condition";
constexpr std::string_view steps =
    "for evenly spaced values, write arange(start, stop, step), which leaves out stop, or linspace(first, last, count)";

constexpr Habit function_habits[] = {
    {"rand randn randi randint random normal uniform gauss normrnd rnorm runif choice standard_normal noise", noise},
    {"load loadtxt genfromtxt read_csv csvread readmatrix", R"(in place of the expression, write {"file": "w.csv"})"},
    {"array asarray matrix c list concatenate hstack horzcat append",
     "square brackets join values: [a, b] is a vector, and [[a, b], [c, d]] a matrix"},
    {"vstack vertcat rbind", "write stack(a, b), which has a and b as its rows"},
    {"length size shape numel nrow", "len(a) is the length of a vector, or the number of a matrix's rows"},
    {"var sd stdev", "std(a) is the standard deviation, which divides by n, and std(a) ** 2 the variance"},
    {"interp1 approx", "write interp(x, xs, ys)"},
    {"shuffle randperm sample", "write a[permutation(len(a), seed)], with a number as the seed"},
    {"pow power square", "write a ** b"},
    {"mod rem fmod remainder", "write a % b, which has the sign of b"},
    {"arcsin arccos arctan arctan2", "write asin, acos, atan or atan2"},
    {"sinc", "write sin(pi * a) / (pi * a) if a != 0 else 1"},
    {"sort sorted argsort median", "nothing sorts; there are min, max, argmin, argmax and mean"},
    {"ln", "the natural logarithm is log(a)"},
    {"int fix trunc", "write floor(a), ceil(a) or round(a)"},
    {"relu", "write max(a, 0)"},
    {"sigmoid expit logistic", "write 1 / (1 + exp(-a))"},
    {"heaviside step", "a comparison gives 1 or 0, as in t > 0.5"},
    {"any all", "write max(a != 0) for any, and min(a != 0) for all"},
    {"ifelse", "write where(condition, a, b)"},
    {"matmul mtimes inner", "write dot(a, b)"},
    {"identity diag", "write eye(n), and a * eye(n) for a diagonal"},
    {"full repmat tile", "write a * ones(n)"},
    {"bind circconv", "write cconv(a, b)"},
    {"inverse involution linv rinv", inverse},
    {"normalize normalized", "write a / norm(a)"},
    {"seq colon", steps},
    {"T", "write transpose(a)"},
};

constexpr Habit names[] = {
    {"randn rand", noise},
    {"end", "the last value is a[-1]"},
    {"true false TRUE FALSE", "write True or False"},
    {"inf Inf Infinity nan NaN", "numbers must be finite"},
};

/// By the text that begins where the mistake is.
constexpr Habit symbols[] = {
    {"~= <>", "write '!='"},
    {"~", inverse},
    {".* ./ .^", "*, / and ** work element by element as they are; a matrix product is dot(a, b)"},
    {"^", "'^' is not a power: write '**', as in x ** 2"},
    {"&", "write 'and'"},
    {"|", "write 'or'"},
    {"!", "write 'not'"},
    {"@", "write dot(a, b)"},
    {"?", "write 'a if condition else b'"},
    {";", "write a matrix as [[a, b], [c, d]], and several steps as a JSON list"},
    {":", steps},
    {"+= -= *=", "only the \"step\" of a node or type assigns"},
    {"=", "compare with '=='; only the \"step\" of a node or type assigns"},
    {"$ `", "a parameter goes by its bare name, and a shell expands nothing between single quotes"},
    {"#", "an expression holds no comment; write one after it, with //"},
    {"{ }", "braces belong in names and references; an expression uses a parameter by its bare name"},
    {"' \"", "an expression holds no text in quotes, and a' is written transpose(a)"},
};

template <class Test>
bool any_form(std::string_view forms, Test test) {
    for (std::size_t start = 0, end = 0; start < forms.size(); start = end + 1) {
        end = std::min(forms.find(' ', start), forms.size());
        if (test(forms.substr(start, end - start))) return true;
    }
    return false;
}

bool is_among(std::string_view word, std::string_view forms) {
    return any_form(forms, [word](std::string_view form) { return form == word; });
}

std::string_view remedy_in(std::span<const Habit> habits, std::string_view name) {
    const auto habit = std::ranges::find_if(habits, [name](const Habit& one) { return is_among(name, one.forms); });
    return habit == habits.end() ? "" : habit->remedy;
}

/// For `rest` such as ".random.randn(3)".
std::string remedy_for_attribute(std::string_view rest) {
    const std::string_view path = rest.substr(0, rest.find_first_of("()[]+-*/%<>=, "));
    const std::string_view name = path.substr(path.rfind('.') + 1);
    if (const std::string_view remedy = remedy_for_function(name); !remedy.empty()) return std::string(remedy);
    if (const std::string_view remedy = remedy_for_name(name); !remedy.empty()) return std::string(remedy);
    const std::string_view own = name == "maximum" || name == "minimum" ? name.substr(0, 3) : name;
    const std::string_view plain = is_function(own)            ? find_function(own).usage
                                   : own == "pi" || own == "e" ? own
                                                               : "sin(x) or sum(x)";
    return fmt::format("there are no attributes or modules: write {}", plain);
}

std::string remedy_for_syntax(std::string_view found, std::string_view text, std::size_t offset) {
    const std::string_view start = text.substr(std::min(text.find_first_not_of(' '), text.size()));
    const std::string_view rest = text.substr(offset);
    if (is_among(lower_case(text.substr(std::min(text.rfind('.'), text.size()))),
                 ".csv .tsv .txt .dat .npy .npz .mat .xlsx .h5 .hdf5")) {
        return R"(an array from a .csv or .npy file is {"file": "w.csv"}, in single quotes for a shell; )"
               R"(an HDF5 file needs "dataset" too)";
    }
    if (is_among(start.substr(0, start.find_first_of(" :")), "lambda def return function") || start.starts_with("@(")) {
        return "write only the function's value, in terms of t and x: for lambda t: sin(t), write sin(t)";
    }
    if (text.find("..") != std::string_view::npos) return std::string(steps);
    if (is_among(found, "s ms us sec Hz hz kHz")) return "write no unit: times are in seconds, and rates in Hz";
    for (const auto& [forms, remedy] : symbols) {
        if (any_form(forms, [rest](std::string_view form) { return rest.starts_with(form); }))
            return std::string(remedy);
    }
    return found == "." ? remedy_for_attribute(rest) : "";
}

}  // namespace

std::string_view remedy_for_name(std::string_view name) { return remedy_in(names, name); }

std::string_view remedy_for_function(std::string_view name) { return remedy_in(function_habits, name); }

Error unexpected_token(std::string_view found, std::string_view text, std::size_t offset, std::string_view remedy) {
    const std::string better = remedy_for_syntax(found, text, offset);
    return Mistake(fmt::format("unexpected '{}'\n{}", printable(found.substr(0, 60)), better.empty() ? remedy : better))
        .at(text, offset);
}

}  // namespace nefsim::expr
