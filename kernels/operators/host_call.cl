// What a host function has left in the feed, from word `tables` on. Rows are `length` values apart.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return ((global const scalar*)(c->feed + row->tables))[(size_t)c->block_step * row->length + index];
}
