// Izhikevich (2003), by one forward Euler step. The equations are in milliseconds and millivolts.
typedef struct { real tau_recovery, coupling, reset_voltage, reset_recovery; } IzhikevichParams;
typedef struct { real voltage, recovery; } IzhikevichState;

// The map amplifies rounding errors, so reordering or fusing any of this changes spike times.
MODEL_FN real izhikevich_step(IzhikevichParams p, IzhikevichState* s, real current, real dt) {
    const real v = s->voltage;
    const real u = s->recovery;
    const real raised = v + ((REAL(0.04) * (v * v) + 5 * v + 140 - u + larger(current, REAL(-30))) * 1000) * dt;
    const mask spiked = raised >= 30;
    s->voltage = where(spiked, p.reset_voltage, raised);
    s->recovery =
        u + (p.tau_recovery * (p.coupling * s->voltage - u) * 1000) * dt + where(spiked, p.reset_recovery, REAL(0));
    return where(spiked, 1 / dt, REAL(0));
}
