// The steady rate of a leaky integrate-and-fire neuron with threshold 1 and reset 0. Times are in seconds.
typedef struct { real tau_rc, tau_ref, amplitude; } LifRateParams;

MODEL_FN real lif_rate(LifRateParams p, real current) {
    return where(current > 1, p.amplitude / (p.tau_ref + p.tau_rc * log1p(1 / (current - 1))), REAL(0));
}
