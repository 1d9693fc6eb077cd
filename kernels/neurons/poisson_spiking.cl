// A Poisson number of spikes in each step, as the quantile at `chance`, which is uniform on [0, 1).
typedef struct { real amplitude; } PoissonSpikingParams;
typedef struct { real rate_out; } PoissonSpikingState;

// Takes the probabilities of 0, 1, 2, ... spikes off `chance` until it is used up. Rounding can leave a remainder that
// the tail never uses up, so the search also ends where the terms are negligible.
MODEL_FN real poisson_by_search(real mean, real chance) {
    real spikes = REAL(0);
    real probability = exp(-mean);
    mask searching = chance >= probability;
    while (any_of(searching)) {
        chance = chance - probability;
        spikes = where(searching, spikes + 1, spikes);
        probability = where(searching, probability * mean / spikes, REAL(0));
        searching = searching & (chance >= probability) & ((spikes < mean) | (probability > REAL(1e-9)));
    }
    return spikes;
}

// The normal quantile (Abramowitz and Stegun 26.2.23), corrected for skew by a Cornish-Fisher expansion.
MODEL_FN real poisson_by_expansion(real mean, real chance) {
    const real t = sqrt(-2 * log(larger(smaller(chance, 1 - chance), REAL(1e-8))));
    const real distance = t - (REAL(2.515517) + t * (REAL(0.802853) + t * REAL(0.010328))) /
                                  (1 + t * (REAL(1.432788) + t * (REAL(0.189269) + t * REAL(0.001308))));
    const real z = where(chance < REAL(0.5), -distance, distance);
    const real deviation = sqrt(mean);
    return floor(mean + deviation * z + (2 + z * z) * (REAL(1) / 6 - z / (72 * deviation)));
}

MODEL_FN real poisson_spiking_step(PoissonSpikingParams p, PoissonSpikingState* s, real rate, real chance, real dt) {
    s->rate_out = rate;
    const real mean = dt * fabs(rate);
    const mask many = mean > 32;
    real spikes = poisson_by_search(where(many, REAL(0), mean), chance);
    if (any_of(many)) spikes = where(many, poisson_by_expansion(mean, chance), spikes);
    return where(rate < 0, -spikes, spikes) * (p.amplitude / dt);
}
