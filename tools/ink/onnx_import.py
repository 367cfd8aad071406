"""Reads the weights of a trained network back from ONNX, so that training can go on from them."""

from functools import partial
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from ink.network import Block, InkNetwork

# Normalisation makes a filter's size free, and the size sets how far a step turns the filter.
# Weight decay holds filters near this root mean square.
FILTER_SIZE = 0.17


def unfold(block: Block, biases: Tensor, gains: Tensor, *hook: Tensor) -> None:
    """Given the sums of a batch, sets the normalisation to undo `gains` and to add `biases`."""
    variance, mean = torch.var_mean(hook[-1], (0, 2, 3))
    norm = block.normalisation
    norm.running_mean.copy_(mean)
    norm.running_var.copy_(variance)
    norm.weight.copy_((variance + norm.eps).sqrt() / gains)
    norm.bias.copy_(biases + mean / gains)


@torch.no_grad()
def load_onnx(network: InkNetwork, path: Path, rgb: Tensor) -> None:
    """`rgb` is a batch of typical pages, which gives the statistics that the file has folded in."""
    graph = onnx.load(path).graph
    constants = {c.name: torch.tensor(numpy_helper.to_array(c)) for c in graph.initializer}
    stored = [[constants[i] for i in n.input[1:]] for n in graph.node if n.op_type == "Conv"]
    layers: list[nn.Module] = [block for level in network.down for block in level]
    for level in reversed(range(len(network.up))):
        layers += [network.narrow[level + 1], network.up[level]]
    layers += [network.narrow[0], network.fine, network.hidden, network.output]

    hooks = []
    # The first two convolutions make the features, and are fixed.
    for layer, values in zip(layers, stored[2:], strict=True):
        if isinstance(layer, Block):
            weights, biases = (tensor.to(rgb.device) for tensor in values)
            gains = FILTER_SIZE / weights.square().mean((1, 2, 3)).sqrt().clamp_min(1e-6)
            layer.convolution.weight.copy_(weights * gains[:, None, None, None])
            hook = partial(unfold, layer, biases, gains)
            hooks.append(layer.convolution.register_forward_hook(hook))
        else:
            for parameter, tensor in zip(layer.parameters(), values, strict=False):
                parameter.copy_(tensor)
    network.eval()(rgb)
    network.train()
    for handle in hooks:
        handle.remove()
