// Integrates a rate and takes out the whole spikes, which are negative if the rate is. Returns their number.
MODEL_FN real take_whole_spikes(real* voltage, real rate, real dt) {
    const real charge = *voltage + dt * rate;
    const real spikes = floor(charge);
    *voltage = charge - spikes;
    return spikes;
}
