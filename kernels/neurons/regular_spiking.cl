// Evenly spaced spikes at the rate of another neuron type. Uses whole_spikes.cl.
typedef struct { real amplitude; } RegularSpikingParams;
typedef struct { real voltage, rate_out; } RegularSpikingState;

MODEL_FN real regular_spiking_step(RegularSpikingParams p, RegularSpikingState* s, real rate, real dt) {
    s->rate_out = rate;
    return take_whole_spikes(&s->voltage, rate, dt) * (p.amplitude / dt);
}
