// The shape is in the tables and the kernel in the constants.
DEVICE_FN scalar NAME(element)(const Context* c, const ElementsRow* row, uint index) {
    return convolution_element((global const ConvolutionShape*)(c->tables + row->tables), c->constants + row->constants,
                               signal_at(c, row->input), index);
}
