// The kinds of operator. Each writes whole signals, and no signal has two writers.
#pragma once
#include <concepts>
#include <variant>

#include "ir/operators/chore.hpp"
#include "ir/operators/circular_convolution.hpp"
#include "ir/operators/constant.hpp"
#include "ir/operators/convolution.hpp"
#include "ir/operators/event_synapses.hpp"
#include "ir/operators/expression.hpp"
#include "ir/operators/filter.hpp"
#include "ir/operators/fourier_pass.hpp"
#include "ir/operators/graded_synapses.hpp"
#include "ir/operators/host_call.hpp"
#include "ir/operators/learned_product.hpp"
#include "ir/operators/matrix_product.hpp"
#include "ir/operators/neurons.hpp"
#include "ir/operators/noise.hpp"
#include "ir/operators/parameter.hpp"
#include "ir/operators/periodic_table.hpp"
#include "ir/operators/piecewise.hpp"
#include "ir/operators/poisson_spikes.hpp"
#include "ir/operators/probe.hpp"
#include "ir/operators/sparse_product.hpp"
#include "ir/operators/spike_bits.hpp"
#include "ir/operators/spike_delivery.hpp"
#include "ir/operators/spike_list.hpp"
#include "ir/operators/spike_train.hpp"
#include "ir/operators/stop.hpp"
#include "ir/operators/sum.hpp"
#include "ir/operators/weight_change.hpp"

namespace nefsim::ir {

/// A kind reads those of its fields, at any depth, that are an `Input`, and writes those that are an `Output`.
/// Checkpoints store it and its fields by name, and give a field that they lack its default. So a new field's default
/// must mean what the kind did without it, and no name may change.
template <class T>
concept IsKind = HasFields<T> && requires(const T op, const Checker check) {
    { T::kind } -> std::convertible_to<const char*>;
    { op.has_effects() } -> std::same_as<bool>;  // whether it must run even if nothing reads it
    op.check(check);                             // what it requires
};

template <IsKind... Kinds>
using OneOf = std::variant<Kinds...>;

using Kind = OneOf<Constant, Parameter, Sum, Filter, MatrixProduct, SparseProduct, Convolution, Expression,
                   PeriodicTable, Piecewise, Noise, Neurons, LearnedProduct, WeightChange, Probe, Stop, HostCall,
                   CircularConvolution, FourierPass, SpikeList, PoissonSpikes, SpikeTrain, SpikeDelivery,
                   GradedSynapses, EventSynapses, SpikeBits, Chore>;

}  // namespace nefsim::ir
