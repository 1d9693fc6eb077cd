// The polynomial of the last of `length` pieces that has started. Pieces start at whole steps, so no time is rounded.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    global const ulong* first_steps = (global const ulong*)(c->tables + row->tables);
    uint piece = 0;
    for (uint end = row->length; end - piece > 1;) {
        const uint middle = piece + (end - piece) / 2;
        if (first_steps[middle] <= c->step) {
            piece = middle;
        } else {
            end = middle;
        }
    }
    global const scalar* coefficients = fixed_at(c, row->weights) + piece * (row->degree + 1) * row->size + index;
    const scalar time = (scalar)(c->step - first_steps[piece]) * c->dt;
    scalar value = coefficients[row->degree * row->size];
    for (uint power = row->degree; power-- > 0;) value = fma(value, time, coefficients[power * row->size]);
    return value;
}
