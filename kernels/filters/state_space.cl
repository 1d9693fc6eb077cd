// y = c x + d u, and then x += a x + b u, with ORDER states. The constants are d, c, b and a.
typedef struct {
    real x[MOST(ORDER) + 1];
} NAME(Filter);

DEVICE_FN void NAME(load)(const Context* c, const CellsRow* row, uint first, NAME(Filter) * filter) {
    for (uint i = 0; i < ORDER; ++i) filter->x[i] = load_pack(c, c->state + row->state + first * ORDER + i * WIDTH);
}

DEVICE_FN real NAME(step)(const Context* c, const CellsRow* row, NAME(Filter) * filter, real input) {
    global const scalar* constants = c->constants + row->constants;
    real output = constants[0] * input;
    real changes[MOST(ORDER) + 1];
    for (uint i = 0; i < ORDER; ++i) {
        output = fma((real)constants[1 + i], filter->x[i], output);
        changes[i] = constants[1 + ORDER + i] * input;
        for (uint j = 0; j < ORDER; ++j) {
            changes[i] = fma((real)constants[1 + (2 + i) * ORDER + j], filter->x[j], changes[i]);
        }
    }
    for (uint i = 0; i < ORDER; ++i) filter->x[i] += changes[i];
    return output;
}

DEVICE_FN void NAME(store)(const Context* c, const CellsRow* row, uint first, const NAME(Filter) * filter) {
    for (uint i = 0; i < ORDER; ++i) store_pack(c, c->state + row->state + first * ORDER + i * WIDTH, filter->x[i]);
}
