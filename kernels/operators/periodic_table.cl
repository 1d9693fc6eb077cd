// Row (step modulo `length`) of a table.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return fixed_at(c, row->weights)[(uint)(c->step % row->length) * row->size + index];
}
