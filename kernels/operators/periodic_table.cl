// Row (step modulo `length`) of a table.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return c->constants[row->constants + (uint)(c->step % row->length) * row->size + index];
}
