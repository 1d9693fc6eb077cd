// The expected number of spikes in a step, rounded up or down by chance. `chance` is uniform on [0, 1).
typedef struct { real amplitude; } StochasticSpikingParams;
typedef struct { real rate_out; } StochasticSpikingState;

MODEL_FN real stochastic_spiking_step(StochasticSpikingParams p, StochasticSpikingState* s, real rate, real chance,
                                      real dt) {
    s->rate_out = rate;
    const real mean = dt * fabs(rate);
    const real certain = floor(mean);
    const real spikes = where(chance < mean - certain, certain + 1, certain);
    return where(rate < 0, -spikes, spikes) * (p.amplitude / dt);
}
