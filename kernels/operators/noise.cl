// The constants are the scale and then the `degree` values of the law, which is LAW.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    global const scalar* constants = c->constants + row->constants;
    return constants[0] * noise_element(LAW, constants + 1, row->degree, row->length, row->size, row->seed, c->step, index);
}
