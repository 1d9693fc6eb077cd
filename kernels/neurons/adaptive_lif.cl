// lif.cl with adaptation.cl.
typedef struct { real tau_n, inc_n, tau_rc, tau_ref, min_voltage, amplitude; } AdaptiveLifParams;
typedef struct { real voltage, refractory_time, adaptation; } AdaptiveLifState;

MODEL_FN real adaptive_lif_step(AdaptiveLifParams p, AdaptiveLifState* s, real current, real dt) {
    const LifParams membrane = {p.tau_rc, p.tau_ref, p.min_voltage, p.amplitude};
    LifState state = {s->voltage, s->refractory_time};
    const real activity = lif_step(membrane, &state, current - s->adaptation, dt);
    s->voltage = state.voltage;
    s->refractory_time = state.refractory_time;
    s->adaptation = next_adaptation(s->adaptation, activity, p.tau_n, p.inc_n, dt);
    return activity;
}
