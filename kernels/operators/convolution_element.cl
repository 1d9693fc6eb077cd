// One element of a convolution over two axes, or of its transpose. The kernel is not flipped.

// The fields of ir::Convolution.
typedef struct {
    uint input_size[2], output_size[2], kernel_size[2], strides[2], leading_pad[2];
    uint input_channels, output_channels, groups, channels_last, transposed;
} ConvolutionShape;

// Along one axis, the kernel's taps that meet the input for one output position: `count` of them from `tap`, the first
// at the input position `source`.
typedef struct {
    int count, tap, tap_step, source, source_step;
} ConvolutionTaps;

DEVICE_FN ConvolutionTaps convolution_taps(global const ConvolutionShape* shape, uint axis, int position) {
    const int inputs = shape->input_size[axis], length = shape->kernel_size[axis];
    const int stride = shape->strides[axis], pad = shape->leading_pad[axis];
    ConvolutionTaps taps;
    if (shape->transposed) {  // source * stride + tap = position + pad
        taps.source = min((position + pad) / stride, inputs - 1);
        taps.tap = position + pad - taps.source * stride;
        taps.count = taps.tap < length ? min((length - 1 - taps.tap) / stride, taps.source) + 1 : 0;
        taps.tap_step = stride;
        taps.source_step = -1;
    } else {  // source = position * stride + tap - pad
        taps.tap = max(pad - position * stride, 0);
        taps.source = position * stride + taps.tap - pad;
        taps.count = min(length - taps.tap, inputs - taps.source);
        taps.tap_step = 1;
        taps.source_step = 1;
    }
    return taps;
}

// `weights` is kernel_size[0] x kernel_size[1] x (input_channels / groups) x output_channels.
DEVICE_FN scalar convolution_element(global const ConvolutionShape* shape, global const scalar* weights,
                                     global const scalar* input, uint index) {
    const uint filters = shape->output_channels;
    const uint output_area = shape->output_size[0] * shape->output_size[1];
    const uint filter = shape->channels_last ? index % filters : index / output_area;
    const uint place = shape->channels_last ? index / filters : index % output_area;
    const ConvolutionTaps rows = convolution_taps(shape, 0, place / shape->output_size[1]);
    const ConvolutionTaps columns = convolution_taps(shape, 1, place % shape->output_size[1]);

    const uint channels = shape->input_channels / shape->groups;
    const uint first_channel = filter / (filters / shape->groups) * channels;
    const uint channel_stride = shape->channels_last ? 1 : shape->input_size[0] * shape->input_size[1];
    const uint place_stride = shape->channels_last ? shape->input_channels : 1;

    scalar sum = 0;
    for (int i = 0; i < rows.count; ++i) {
        const uint tap_row = (rows.tap + i * rows.tap_step) * shape->kernel_size[1];
        const uint source_row = (rows.source + i * rows.source_step) * shape->input_size[1];
        for (int j = 0; j < columns.count; ++j) {
            const uint tap = tap_row + columns.tap + j * columns.tap_step;
            const uint source = source_row + columns.source + j * columns.source_step;
            global const scalar* w = weights + tap * channels * filters + filter;
            global const scalar* x = input + source * place_stride + first_channel * channel_stride;
            for (uint channel = 0; channel < channels; ++channel) {
                sum = fma(w[channel * filters], x[channel * channel_stride], sum);
            }
        }
    }
    return sum;
}
