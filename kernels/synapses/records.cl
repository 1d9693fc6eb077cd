// What the kernels of synapses with events share.

#if VECTOR == 1
#define ELEMENT(pack, i) (pack)
#define WHOLES(type) type
#else
#define ELEMENT(pack, i) (pack)[i]
#define WHOLES(type) JOIN(type, VECTOR)
#endif
// The values of a pack that one work-item has.
#define FOR_EACH_OWN(i) UNROLLED for (uint i = 0; i < VECTOR; ++i)

// A record has the bits of a step's number in the place of a real.
#define STEP_TYPE JOIN(u, WHOLE_TYPE)
#define step_as_real(step) JOIN(as_, SCALAR_TYPE)((STEP_TYPE)(step))
#define steps_since(step, last) \
    JOIN(convert_, WHOLES(SCALAR_TYPE))((STEP_TYPE)(step) - JOIN(as_, WHOLES(STEP_TYPE))(last))

DEVICE_FN global scalar* history_of(const Context* c, History history, uint age) {
    const uint slot = (c->step + history.slots - age) % history.slots;
    return c->state + history.state + (size_t)slot * (history.width + history.width / 32);
}

// How many spikes a value stands for. A negative or absurd number is a fault.
DEVICE_FN uint count_spikes(const Context* c, const Records* records, scalar value) {
    const scalar count = rint(value * c->constants[records->constants]);
    if (count >= 0 && count <= 65536) return count;
    report(c, records->fault - 1);
    return 0;
}
