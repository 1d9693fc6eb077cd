// What the host has left in the state, from `input` on.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) { return c->state[row->input + index]; }
