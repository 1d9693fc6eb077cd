#include "types/catalog.hpp"

namespace nefsim::types {
namespace {

using namespace fields;

Verdict check_drop(const Object& drop) {
    for (const char* field : {"solver1", "solver2"}) {
        if (drop.object(field)->is("NoSolver")) return Complaint{field, "must solve for decoders, but is NoSolver"};
    }
    return {};
}

}  // namespace

void add_solvers(Catalog& catalog) {
    catalog.add(Category::linear_solver,
                {.name = "Cholesky", .description = "Solves the normal equations directly, by factoring them."});

    const auto add = [&](Type type) {
        type.fields.push_back(flag("weights", false, "Whether a connection between ensembles gets a full matrix"));
        catalog.add(Category::solver, std::move(type));
    };
    const Field method = object("solver", catalog.make("Cholesky"), Category::linear_solver, "Solves the equations");
    const Field reg = number("reg", 0.1, at_least(0), "The noise to withstand, as a fraction of the highest rate");

    add({.name = "LstsqL2",
         .description = "Least squares with a penalty on the squared decoders (ridge regression).",
         .fields = {reg, method}});
    add({.name = "LstsqL2nz",
         .description = "As LstsqL2, with each neuron's penalty in proportion to how often it is active.",
         .fields = {reg, method}});
    add({.name = "Lstsq",
         .description = "The smallest decoders that minimise the squared error.",
         .fields = {
             number("rcond", 0.01, at_least(0), "Singular values up to this fraction of the largest count as 0")}});
    add({.name = "LstsqNoise",
         .description = "Least squares on activities with Gaussian noise added.",
         .fields = {number("noise", 0.1, at_least(0), "Its deviation, as a fraction of the highest rate"), method}});
    add({.name = "LstsqMultNoise",
         .description = "Least squares on activities with Gaussian noise in proportion to each.",
         .fields = {number("noise", 0.1, at_least(0), "Its deviation, as a fraction of each activity"), method}});
    add({.name = "LstsqL1",
         .description = "Least squares with a penalty that makes many decoders 0 (the elastic net).",
         .fields = {number("l1", 1e-4, at_least(0), "The penalty on absolute values"),
                    number("l2", 1e-6, at_least(0), "The penalty on squares"),
                    whole("max_iter", 1000, positive_count, "The most passes over the decoders")}});
    add({.name = "LstsqDrop",
         .description = "Solves, sets the smallest decoders to 0, and solves again for the others.",
         .fields = {number("drop", 0.25, from_to(0, 1), "The fraction set to 0"),
                    object("solver1", catalog.make("LstsqL2", {{"reg", 0.001}}), Category::solver, "Solves first"),
                    object("solver2", catalog.make("LstsqL2"), Category::solver, "Solves again")},
         .check = check_drop});
    add({.name = "Nnls", .description = "Least squares with no decoder below 0."});
    add({.name = "NnlsL2",
         .description = "The equations of LstsqL2, with no decoder below 0. Negative targets count as 0.",
         .fields = {reg}});
    add({.name = "NnlsL2nz",
         .description = "The equations of LstsqL2nz, with no decoder below 0. Negative targets count as 0.",
         .fields = {reg}});
    add({.name = "NoSolver",
         .description = "Takes the decoders as given. The function only sets their size.",
         .fields = {array("values", none, {2, 2}, "A row for each neuron; zeros if null")}});
}

}  // namespace nefsim::types
