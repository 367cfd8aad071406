"""Writes the network as ONNX, for any size of page, with batch normalisation folded in.

The nodes are listed by hand, because tracing fixes the crops that odd sizes need.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from torch import Tensor, nn

from ink.network import MEAN_CELL, MEAN_CELLS, Block, InkNetwork


class GraphWriter:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: object) -> str:
        name = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name))
        self.nodes[-1].attribute.extend(helper.make_attribute(*a) for a in attributes.items())
        return name

    def constant(self, values: object, dtype: type = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def convolution(self, x: str, weights: Tensor, biases: Tensor | None, stride: int = 1) -> str:
        taps = weights.shape[2]
        values = [self.constant(t.detach().cpu()) for t in (weights, biases) if t is not None]
        window = {"kernel_shape": [taps] * 2, "strides": [stride] * 2, "pads": [taps // 2] * 4}
        return self.node("Conv", x, *values, **window)

    def layer(self, x: str, layer: nn.Conv2d) -> str:
        return self.convolution(x, layer.weight, layer.bias)

    def block(self, x: str, block: Block) -> str:
        norm, convolution = block.normalisation, block.convolution
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        weights = convolution.weight * gain[:, None, None, None]
        biases = norm.bias - gain * norm.running_mean
        return self.node("Relu", self.convolution(x, weights, biases, convolution.stride[0]))

    def mean_pool(self, x: str, taps: int, stride: int, before: int) -> str:
        pads = [before] * 2 + [taps - 1 - before] * 2
        return self.node("AveragePool", x, kernel_shape=[taps] * 2, strides=[stride] * 2, pads=pads)

    def add_enlarged(self, skip: str, coarse: str, factor: int = 2, linear: bool = False) -> str:
        nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        scales = self.constant([1, 1, factor, factor])
        large = self.node(
            "Resize", coarse, "", scales, **({"mode": "linear"} if linear else nearest)
        )
        axes = self.constant([2, 3], np.int64)
        size = self.node("Gather", self.node("Shape", skip), axes)
        cropped = self.node("Slice", large, self.constant([0, 0], np.int64), size, axes)
        return self.node("Add", skip, cropped)


def write_onnx(network: InkNetwork, path: Path) -> None:
    """The input is `rgb`, and the output holds the probabilities of ink and of a picture."""
    graph = GraphWriter()
    cells = graph.mean_pool("rgb", MEAN_CELL, MEAN_CELL, 0)
    mean = graph.mean_pool(cells, MEAN_CELLS, 1, MEAN_CELLS // 2)
    local = graph.convolution(mean, network.from_mean, None)
    own = graph.convolution("rgb", network.from_pixel, network.offsets)
    x = features = graph.add_enlarged(own, local, MEAN_CELL, linear=True)
    skips = []
    for first, second in network.down:
        x = graph.block(graph.block(x, first), second)
        skips.append(x)
    for level in reversed(range(len(network.up))):
        x = graph.add_enlarged(skips[level], graph.layer(x, network.narrow[level + 1]))
        x = graph.block(x, network.up[level])
    coarse = graph.layer(x, network.narrow[0])
    x = graph.node("Relu", graph.add_enlarged(graph.layer(features, network.fine), coarse))
    x = graph.node("Relu", graph.layer(x, network.hidden))
    graph.node("Sigmoid", graph.layer(x, network.output))
    graph.nodes[-1].output[0] = "probabilities"

    source, result = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, depth, "height", "width"])
        for name, depth in (("rgb", 3), ("probabilities", 2))
    )
    whole = helper.make_graph(graph.nodes, "ink", [source], [result], graph.constants)
    model = helper.make_model_gen_version(whole, opset_imports=[helper.make_opsetid("", 17)])
    # `texelnet mlp import` makes a text model of a file with these entries.
    helper.set_model_props(model, {"kind": "mlp", "threshold": "0.5"})
    onnx.save(model, path)
