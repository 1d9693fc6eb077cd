// What a host function has left in the feed, from word `tables` on. Rows are `length` values apart.
// It may change under a kernel that lingers.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return ((volatile global const scalar*)(c->feed + row->tables))[(size_t)c->block_step * row->length + index];
}
