// Lowpass. `length` is 1 if each value has a rate of its own, and 0 if they share one.
typedef struct {
    real rate, value;
} NAME(Filter);

DEVICE_FN void NAME(load)(const Context* c, const CellsRow* row, uint first, NAME(Filter) * filter) {
    filter->rate = load_pack(c, c->constants + row->constants + first * row->length);
    filter->value = load_pack(c, c->state + row->state + first);
}

// The rate is stored and not the pole, which float32 would round. A rate of 1 passes the input on exactly.
DEVICE_FN real NAME(step)(const Context* c, const CellsRow* row, NAME(Filter) * filter, real input) {
    filter->value = fma(filter->rate, input, fma(-filter->rate, filter->value, filter->value));
    return filter->value;
}

DEVICE_FN void NAME(store)(const Context* c, const CellsRow* row, uint first, const NAME(Filter) * filter) {
    store_pack(c, c->state + row->state + first, filter->value);
}
