// Leaky integrate-and-fire. Threshold 1, reset 0, times in seconds.
typedef struct { real tau_rc, tau_ref, min_voltage, amplitude; } LifParams;
typedef struct { real voltage, refractory_time; } LifState;

// Exact for a current held constant over the step. A spike is an impulse of area `amplitude`.
// Most models spend their time here. Terms of `p` and `dt` alone are bracketed so that they leave the loop over steps.
MODEL_FN real lif_step(LifParams p, LifState* s, real current, real dt) {
    const real refractory = s->refractory_time - dt;
    const real active_time = clip(dt - refractory, REAL(0), dt);
    const real v = fma(s->voltage - current, expm1_small(active_time * (-1 / p.tau_rc)), s->voltage);
    const mask spiked = v > 1;
    // Count refractory time from the crossing itself, or rates would be quantised by dt.
    const real from_crossing = fma(p.tau_rc, log1p_small((1 - v) / (current - 1)), (p.tau_ref + dt));
    s->refractory_time = where(spiked, from_crossing, refractory);
    s->voltage = where(spiked, REAL(0), larger(v, p.min_voltage));
    return where(spiked, (p.amplitude / dt), REAL(0));
}
