// lif_rate.cl with adaptation.cl.
typedef struct { real tau_n, inc_n, tau_rc, tau_ref, amplitude; } AdaptiveLifRateParams;
typedef struct { real adaptation; } AdaptiveLifRateState;

MODEL_FN real adaptive_lif_rate_step(AdaptiveLifRateParams p, AdaptiveLifRateState* s, real current, real dt) {
    const LifRateParams membrane = {p.tau_rc, p.tau_ref, p.amplitude};
    const real activity = lif_rate(membrane, current - s->adaptation);
    s->adaptation = next_adaptation(s->adaptation, activity, p.tau_n, p.inc_n, dt);
    return activity;
}
