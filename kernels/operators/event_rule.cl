// Runs a list of assignments in a pack of synapses. A record has VALUES values, of which it can change the first
// CHANGED. The generator supplies NAME(rule).

// `places` has a record for each of the work-item's values. A spare one repeats another.
DEVICE_FN real NAME(handle)(const Context* c, const Records* all, const uint* places, real error, real* watch) {
    global scalar* records = learned_at(c, all->first);
    real values[VALUES];
    UNROLLED for (uint v = 0; v < VALUES; ++v) {
        FOR_EACH_OWN(i) ELEMENT(values[v], i) = records[(size_t)places[i] * VALUES + v];
    }
    const real elapsed = steps_since(c->step, values[VALUES - 1]) * c->dt;
    const real sent = NAME(rule)(c, c->constants + all->constants + 2, (real)((scalar)c->step * c->dt), values, elapsed, error);
    *watch = watched(*watch, sent);
    if (CHANGED == 0) return sent;
    UNROLLED for (int v = 0; v < CHANGED; ++v) *watch = watched(*watch, values[v]);
    FOR_EACH_OWN(i) {
        global scalar* record = records + (size_t)places[i] * VALUES;
        UNROLLED for (int v = 0; v < CHANGED; ++v) record[v] = ELEMENT(values[v], i);
        record[VALUES - 1] = step_as_real(c->step);
    }
    return sent;
}
