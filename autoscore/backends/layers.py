"""Linear layers that are fast on a CPU, with the same 32-bit arithmetic."""

import torch
from torch import Tensor, nn


class _PackedLinear(nn.Module):
    """torch multiplies with MKL, which lays the weights out anew at each call.

    oneDNN's are laid out once. On a few rows, as in decoding, that is two to three times as fast.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
        self._bias = linear.bias

    def forward(self, rows: Tensor) -> Tensor:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows, self._weight, self._bias, "none", [], ""
        )
        return product


def pack_linear_layers(network: nn.Module) -> None:
    """For a network that is on the CPU to stay. Apple's builds of torch have no oneDNN."""
    if not torch.backends.mkldnn.is_available():
        return
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear) and layer.weight.is_cpu:
            network.set_submodule(name, _PackedLinear(layer))
