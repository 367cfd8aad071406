"""Seeded random ONNX graphs of the operators that texelnet imports, spelled as exporters do."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


class Builder:
    """Keeps the channels of each NCHW value, and leaves its height and width to the run."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.opset = self.pick(9, 11, 13, 17, 19, 20)
        self.is_half = self.pick(False, False, True)
        self.nodes, self.weights, self.channels = [], [], {}

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def some(self, least, most, count=2):
        return self.random.integers(least, most + 1, count).tolist()

    def node(self, op, *inputs, channels=None, outputs=1, **attributes):
        inputs = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        names = [f"v{len(self.nodes)}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(op, inputs, names, **attributes))
        sources = inputs if op in ("Add", "Sub", "Mul", "Div", "Max") else inputs[:1]
        self.channels[names[0]] = channels or max(self.channels.get(x, 0) for x in sources)
        return names if outputs > 1 else names[0]

    def constant(self, values):
        array = np.asarray(values)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        if self.is_half and array.ndim == 4 and array.size > 1:
            stored = numpy_helper.from_array(array.astype(np.float16))
            name = f"half{len(self.nodes)}"
            self.nodes.append(helper.make_node("Constant", [], [name], value=stored))
            return self.node("Cast", name, to=TensorProto.FLOAT)
        self.weights.append(numpy_helper.from_array(array, f"c{len(self.weights)}"))
        return self.weights[-1].name

    def listed(self, since, op, x, channels=None, outputs=1, attributes=None, **lists):
        """A node whose lists are attributes before the opset `since`, and inputs from then on."""
        given = {"channels": channels, "outputs": outputs, **(attributes or {})}
        if self.opset < since:
            return self.node(op, x, **given, **lists)
        return self.node(op, x, *lists.values(), **given)

    def per_channel(self, x, least=-1.0, most=1.0):
        count = self.channels[x]
        shape = self.pick((), (1,), (count, 1, 1), (1, count, 1, 1))
        return self.random.uniform(least, most, shape)

    def side(self, x, axis):
        length = self.node("Gather", self.node("Shape", x), axis, axis=0)
        return self.listed(13, "Unsqueeze", length, axes=[0])

    def model(self, source, shape, result):
        graph = helper.make_graph(
            self.nodes,
            "random",
            [helper.make_tensor_value_info(source, TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            self.weights,
        )
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def conv(b, x, channels=None, taps=None, groups=1, **attributes):
    channels = channels or b.pick(1, 3, 4, 6, 12)
    taps = taps or [b.pick(1, 3)] * 2
    attributes = attributes or {"pads": [taps[0] // 2] * 4}
    shape = (channels, b.channels[x] // groups, *taps)
    inputs = [b.random.normal(0, np.prod(shape[1:]) ** -0.5, shape)]
    inputs += b.pick([], [b.random.normal(0, 0.3, channels)])
    return b.node("Conv", x, *inputs, channels=channels, group=groups, **attributes)


def any_conv(b, x):
    depth = b.channels[x]
    groups = b.pick(1, 1, depth, 2 - depth % 2)
    channels = groups * b.pick(1, 1, 2) if groups > 1 else None
    padding = b.pick(
        {"pads": b.some(0, 3, 4), "dilations": b.some(1, 2)},
        {"auto_pad": b.pick("SAME_UPPER", "SAME_LOWER", "VALID")},
    )
    return conv(b, x, channels, b.some(1, 4), groups, strides=b.some(1, 2), **padding)


def conv_transpose(b, x):
    strides, taps = b.pick([2, 2], b.some(1, 3)), b.some(3, 5)
    groups = b.pick(1, b.channels[x])
    each = b.pick(1, 2)
    padding = b.pick(
        {"pads": b.some(0, 2, 4), "dilations": b.some(1, 2)},
        {"pads": b.some(0, 2, 4), "output_padding": [stride - 1 for stride in strides]},
        {"auto_pad": b.pick("SAME_UPPER", "SAME_LOWER", "VALID")},
    )
    inputs = (
        b.random.normal(0, 0.3, (b.channels[x], each, *taps)),
        b.random.normal(size=each * groups),
    )
    return b.node(
        "ConvTranspose",
        x,
        *inputs,
        channels=each * groups,
        group=groups,
        strides=strides,
        **padding,
    )


def pool(b, x):
    given = {"kernel_shape": b.some(2, 3), "strides": b.some(1, 2)}
    given |= b.pick({"pads": b.some(0, 1, 4)}, {"auto_pad": b.pick("SAME_UPPER", "SAME_LOWER")})
    if b.opset >= 19 and "pads" in given:
        given["ceil_mode"] = b.pick(0, 1)
    if b.pick(True, False):
        return b.node("MaxPool", x, **given)
    return b.node("AveragePool", x, count_include_pad=b.pick(0, 1), **given)


def pad(b, x):
    mode = {"mode": b.pick("constant", "edge", "reflect")}
    x = b.listed(11, "Pad", x, attributes=mode, pads=[0, 0, *b.some(0, 2), 0, 0, *b.some(0, 2)])
    return b.pick(pool, conv, lambda b, x: conv(b, x, taps=[3, 3], strides=b.some(1, 2)))(b, x)


def pad_to_multiple(b, x):
    missing = [b.node("Sub", [4], b.node("Mod", b.side(x, axis), [4])) for axis in (2, 3)]
    pads = b.node("Concat", [0] * 6, *missing, axis=0)
    padded = conv(b, b.node("Pad", x, pads, mode="edge"))
    return b.node(
        "Slice", padded, [0, 0], b.node("Concat", b.side(x, 2), b.side(x, 3), axis=0), [2, 3]
    )


def resize(b, x):
    mode = b.pick("nearest", "linear")
    scales = [1.0, 1.0, b.pick(0.5, 1.0, 1.5, 2.0), b.pick(0.75, 2.0, 3.0)]
    if b.opset < 11:
        return b.node("Upsample", x, [1.0, 1.0, 2.0, b.pick(1.0, 3.0)], mode=mode)
    modes = ["half_pixel", "asymmetric", "pytorch_half_pixel"]
    # ONNX Runtime rounds its positions in single precision, so the nearest filter gets exact ones.
    modes += ["align_corners"] if mode == "linear" else []
    scales = scales if mode == "linear" else [1.0, 1.0, b.pick(0.5, 2.0), b.pick(0.25, 2.0, 4.0)]
    return b.node(
        "Resize",
        x,
        np.zeros(0),
        scales,
        mode=mode,
        coordinate_transformation_mode=b.pick(*modes),
        nearest_mode=b.pick("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
    )


def repeat(b, x):
    for axis in (2, 3):
        sides = [b.side(x, 2), b.side(x, 3)]
        sides[axis - 2] = b.node("Mul", sides[axis - 2], [2])
        counts = [2 if i == axis + 1 else 1 for i in range(5)]
        tiled = b.node("Tile", b.listed(13, "Unsqueeze", x, axes=[axis + 1]), counts)
        x = b.node("Reshape", tiled, b.node("Concat", [0, 0], *sides, axis=0))
    return x


def u_net_level(b, x):
    low = activation(b, conv(b, x, b.channels[x], [3, 3], strides=[2, 2], pads=[1] * 4))
    sides = b.node("Concat", b.side(x, 2), b.side(x, 3), axis=0)
    if b.pick(True, False):
        sizes = b.node("Concat", b.node("Slice", b.node("Shape", low), [0], [2]), sides, axis=0)
        up = b.node("Resize", low, np.zeros(0), np.zeros(0), sizes, mode="linear")
    else:
        up = b.node("Resize", low, np.zeros(0), [1.0, 1.0, 2.0, 2.0])
        up = b.node("Slice", up, [0, 0], sides, [2, 3])
    joined = b.node("Concat", up, x, axis=1, channels=2 * b.channels[x])
    return conv(b, b.pick(joined, b.node("Add", x, up)))


def depth_to_space(b, x):
    block, channels = b.pick(2, 3), b.pick(1, 3)
    x = b.pick(activation, lambda b, x: x)(b, conv(b, x, channels * block * block))
    if b.opset >= 11 and b.pick(True, False):
        mode = b.pick("DCR", "CRD")
        return b.node("DepthToSpace", x, channels=channels, blocksize=block, mode=mode)
    height, width = b.side(x, 2), b.side(x, 3)
    cut = b.node(
        "Reshape", x, b.node("Concat", [-1, channels, block, block], height, width, axis=0)
    )
    sides = [b.node("Mul", length, [block]) for length in (height, width)]
    shape = b.node("Concat", [-1, channels], *sides, axis=0)
    return b.node(
        "Reshape", b.node("Transpose", cut, perm=[0, 1, 4, 2, 5, 3]), shape, channels=channels
    )


def space_to_depth(b, x):
    x = b.node("DepthToSpace", conv(b, x, 8), channels=2, blocksize=2)
    x = conv(b, x, 3, [3, 3], pads=b.pick([0] * 4, [1] * 4))
    if b.pick(True, False):
        return b.node("SpaceToDepth", x, channels=12, blocksize=2)
    height, width = (b.node("Div", b.side(x, axis), [2]) for axis in (2, 3))
    cut = b.node("Reshape", x, b.node("Concat", [0, 3], height, [2], width, [2], axis=0))
    shape = b.node("Concat", [0, -1], height, width, axis=0)
    return b.node("Reshape", b.node("Transpose", cut, perm=[0, 1, 3, 5, 2, 4]), shape, channels=12)


def split(b, x):
    wide = activation(b, conv(b, x, 8))
    left, right = b.listed(13, "Split", wide, 3, 2, {"axis": 1}, split=[3, 5])
    b.channels[right] = 5
    joined = b.node("Concat", conv(b, right, 3), left, channels=6, axis=1)
    shuffled = b.node("Transpose", b.node("Reshape", joined, grouped(b, x)), perm=[0, 2, 1, 3, 4])
    return b.pick(joined, b.node("Reshape", shuffled, b.node("Shape", joined), channels=6))


def grouped(b, x):
    return b.node("Concat", [0, 2, 3], b.side(x, 2), b.side(x, 3), axis=0)


def crop(b, x):
    ranges = {"starts": b.some(0, 2), "ends": [b.pick(-1, 2**62), b.pick(-2, 20)], "axes": [2, 3]}
    if b.opset < 10:
        return b.node("Slice", x, **ranges)
    if b.pick(True, False):
        return b.node("Slice", x, *ranges.values(), b.some(1, 2))
    return b.node("Slice", x, [-1], [-(2**62)], [b.pick(1, 2, -1)], [-1])


def side_by_side(b, x):
    return b.node("Concat", x, activation(b, x), axis=b.pick(2, 3))


def gate(b, x):
    if b.pick(True, False):
        cells = b.node("Reshape", x, [0, 0, -1, 1])
        pools = b.node("GlobalAveragePool", x), b.listed(18, "ReduceMean", cells, axes=[2])
        mean = conv(b, b.pick(*pools), b.channels[x], [1, 1])
        mean = b.pick(mean, b.node("Expand", mean, b.node("Shape", x)))
    else:
        axes = b.pick([1], [2], [3], [2, 3], [1, 2, 3])
        mean = b.listed(18, "ReduceMean", x, 1 if 1 in axes else None, axes=axes)
    operands = b.pick((x, activation(b, mean)), (mean, x))
    return b.node(b.pick("Mul", "Sub", "Add"), *operands)


def skip(b, x):
    branch = activation(b, conv(b, x, b.pick(b.channels[x], 1)))
    op = b.pick("Add", "Add", "Sub", "Mul", "Max", "Div")
    if op == "Div":
        return b.node(op, x, b.node("Add", b.node("Abs", branch), 1.0))
    return b.node(op, *b.pick((x, branch), (branch, x)))


def normalise(b, x):
    if b.pick(True, False):
        figures = b.random.uniform(0.5, 1.5, (4, b.channels[x]))
        return b.node("BatchNormalization", x, *figures, epsilon=0.01)
    op = b.pick("Add", "Sub", "Mul", "Div")
    operands = (x, b.per_channel(x, 0.5, 2))
    return b.node(op, *(operands if op == "Div" else b.pick(operands, operands[::-1])))


def activation(b, x):
    n = b.node

    def clip(x, least, most):
        return b.listed(11, "Clip", x, min=least, max=most)

    forms = [
        lambda: n(b.pick("Relu", "Sigmoid", "Tanh", "Softplus", "Sin", "Abs", "Neg"), x),
        lambda: n(b.pick("LeakyRelu", "Elu", "HardSigmoid"), x, alpha=0.3),
        lambda: n("PRelu", x, b.per_channel(x)),
        lambda: n("Exp", clip(x, -2.0, 1.0)),
        lambda: n("Pow", n("Tanh", x), b.pick(2.0, 3.0)),
        lambda: n("Mul", x, n("Sigmoid", x)),
        lambda: n("Mul", x, n("Tanh", n("Softplus", x))),
        lambda: n("Div", n("Mul", x, clip(n("Add", x, 3.0), 0.0, b.pick(6.0, 5.0))), 6.0),
        lambda: n("Mul", n("Mul", x, n("Add", n("Erf", n("Div", x, 2**0.5)), 1.0)), 0.5),
        lambda: n("Add", n("Relu", x), n("Mul", n("Sub", x, n("Abs", x)), b.per_channel(x))),
    ]
    if b.opset >= 20:
        forms.append(lambda: n("Gelu", x, approximate=b.pick("none", "tanh")))
    if b.opset >= 14:
        forms.append(lambda: n("HardSwish", x))
        forms.append(lambda: n(b.pick("Softmax", "LogSoftmax"), x, axis=1))
    return b.pick(*forms)()


def random_network(seed):
    """A model, and an input for it."""
    b = Builder(seed)
    blocks = [conv, any_conv, conv_transpose, pool, pad, resize, depth_to_space, space_to_depth]
    blocks += [split, crop, repeat, side_by_side, gate, skip, normalise, activation]
    blocks += [pad_to_multiple, u_net_level] if b.opset >= 11 else []
    channels_last = b.pick(False, False, True)
    sizes = [b.pick(1, 1, 2), b.pick(1, 3, 4), *b.some(19, 26)]
    declared = b.pick(sizes, ["n", sizes[1], "h", "w"], ["n", sizes[1], "h", "w"])
    order = [0, 2, 3, 1] if channels_last else [0, 1, 2, 3]

    b.channels["x"] = sizes[1]
    x = b.node("Transpose", "x", perm=[0, 3, 1, 2]) if channels_last else "x"
    for _ in range(b.pick(2, 3, 4)):
        x = b.pick(*blocks)(b, x)
    if channels_last:
        x = b.node("Add", b.node("Transpose", x, perm=order), b.random.normal(size=b.channels[x]))
    values = b.random.uniform(-1, 1, [sizes[axis] for axis in order]).astype(np.float32)
    return b.model("x", [declared[axis] for axis in order], x), values
