import torch
from torchvision.ops import deform_conv2d

from masktween.models.vistr.segmenting import Deformable


def test_the_deformable_convolution_is_torchvisions_and_so_is_its_gradient():
    torch.manual_seed(0)
    layer, maps = Deformable(6, 4), torch.randn(2, 6, 5, 7, requires_grad=True)
    torch.nn.init.normal_(layer.offsets.weight, std=0.3)
    weight, bias = layer.convolution.parameters()
    ours, theirs = layer(maps), deform_conv2d(maps, layer.offsets(maps), weight, bias, padding=1)
    torch.testing.assert_close(ours, theirs)
    gradients = (
        torch.autograd.grad(one.square().mean(), [maps, *layer.parameters()])
        for one in (ours, theirs)
    )
    torch.testing.assert_close(*gradients)
