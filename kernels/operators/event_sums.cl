// What the synapses of a row have sent in this step. `tables` is the place of their wide sums in the state.

DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return take_wide_sum((Sums)(c->state + row->tables) + (size_t)index * DIGITS);
}
