// A ring of the last `length` inputs. With HAS_TAPS the output is their weighted sum; without, the one that drops out.
typedef struct {
    global scalar* ring;
    uint slot;
} NAME(Filter);

DEVICE_FN void NAME(load)(const Context* c, const CellsRow* row, uint first, NAME(Filter) * filter) {
    filter->ring = c->state + row->state + first * row->length;
    filter->slot = c->step % row->length;
}

DEVICE_FN real NAME(step)(const Context* c, const CellsRow* row, NAME(Filter) * filter, real input) {
    real output = HAS_TAPS ? (real)0 : load_pack(c, filter->ring + filter->slot * WIDTH);
    store_pack(c, filter->ring + filter->slot * WIDTH, input);
    for (uint age = 0; HAS_TAPS && age < row->length; ++age) {
        const uint slot = filter->slot - age + (age > filter->slot ? row->length : 0);
        output = fma((real)c->constants[row->constants + age], load_pack(c, filter->ring + slot * WIDTH), output);
    }
    filter->slot = filter->slot + 1 == row->length ? 0 : filter->slot + 1;
    return output;
}

DEVICE_FN void NAME(store)(const Context* c, const CellsRow* row, uint first, const NAME(Filter) * filter) {}
