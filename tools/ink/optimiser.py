"""Muon for the normalised convolutions, and AdamW for the other weights.

Muon (K. Jordan and others, 2024) replaces each layer's momentum by the nearest orthogonal matrix.
A step never reads from the device, so it can be part of a CUDA graph.
"""

import torch
from torch import Tensor

from ink.network import Block, InkNetwork

MOMENTUM, WEIGHT_DECAY = 0.95, 0.04


def orthogonalised(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring each matrix's singular values near 1."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x


class Optimiser:
    def __init__(self, network: InkNetwork, device: torch.device) -> None:
        self.rate = torch.zeros((), device=device)
        self.filters = [m.convolution.weight for m in network.modules() if isinstance(m, Block)]
        others = [p for p in network.parameters() if all(p is not f for f in self.filters)]
        self.adam = torch.optim.AdamW(
            others,
            self.rate,
            (0.9, 0.99),
            weight_decay=0.01,
            fused=True,
            capturable=device.type == "cuda",
        )
        # All layers are padded with zeros to one size, so that they are treated in one batch.
        rows, columns = max(len(f) for f in self.filters), max(f[0].numel() for f in self.filters)
        self.momentum = torch.zeros(len(self.filters), rows, columns, device=device)

    def corners(self, batch: Tensor) -> list[Tensor]:
        """Each layer's part of a padded batch, in the shape of its weights."""
        return [
            matrix[: len(f), : f[0].numel()].unflatten(1, f.shape[1:])
            for matrix, f in zip(batch, self.filters, strict=True)
        ]

    @torch.no_grad()
    def step(self) -> None:
        self.adam.step()
        gradients = torch.zeros_like(self.momentum)
        for corner, weights in zip(self.corners(gradients), self.filters, strict=True):
            corner.copy_(weights.grad)
        self.momentum.lerp_(gradients, 1 - MOMENTUM)
        updates = self.rate * orthogonalised(gradients.lerp(self.momentum, MOMENTUM))
        decay = 1 - self.rate * WEIGHT_DECAY
        for update, weights in zip(self.corners(updates), self.filters, strict=True):
            # The factor gives an update the size of AdamW's, so that both take one rate.
            weights.mul_(decay).sub_(update, alpha=0.2 * weights[0].numel() ** 0.5)

    def state(self) -> dict[str, object]:
        return {"adam": self.adam.state_dict(), "momentum": self.momentum}

    def restore(self, state: dict[str, Tensor]) -> None:
        # Only the moments are taken, since the settings belong to the device that is used now.
        self.adam.load_state_dict(self.adam.state_dict() | {"state": state["adam"]["state"]})
        self.adam.param_groups[0]["lr"] = self.rate
        self.momentum.copy_(state["momentum"])
