// The shape is in the tables and the kernel among the weights.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return convolution_element((global const ConvolutionShape*)(c->tables + row->tables), fixed_at(c, row->weights),
                               signal_at(c, row->input), index);
}
