// A current that follows a neuron's own activity and is subtracted from its input.
MODEL_FN real next_adaptation(real adaptation, real activity, real tau_n, real inc_n, real dt) {
    return fma(dt / tau_n, fma(inc_n, activity, -adaptation), adaptation);
}
