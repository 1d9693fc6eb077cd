// Integrate-and-fire without a leak. Uses whole_spikes.cl.
typedef struct { real amplitude; } SpikingRectifiedLinearParams;
typedef struct { real voltage; } SpikingRectifiedLinearState;

MODEL_FN real spiking_rectified_linear_step(SpikingRectifiedLinearParams p, SpikingRectifiedLinearState* s,
                                            real current, real dt) {
    return take_whole_spikes(&s->voltage, larger(current, REAL(0)), dt) * (p.amplitude / dt);
}
