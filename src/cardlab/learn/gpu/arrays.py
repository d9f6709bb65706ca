"""Tensors that a game's code can take for NumPy arrays, so that the same methods serve a GPU."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from cardlab.core.jit import Portable
from cardlab.games import rewards
from cardlab.learn.gpu import driver


def _stored_as(dtype: np.dtype) -> torch.dtype:
    """torch has no records, and few operations on uint64."""
    return torch.uint8 if dtype.names else getattr(torch, dtype.name.replace("uint64", "int64"))


class DeviceArray:
    """A tensor with a NumPy dtype. For an array of records, the tensor has a further last axis, of bytes."""

    def __init__(self, tensor: Tensor, dtype: Any = None) -> None:
        self.tensor, self.dtype = tensor, np.dtype(dtype or str(tensor.dtype).removeprefix("torch."))
        self.shape = tuple(tensor.shape[:-1] if self.dtype.names else tensor.shape)

    @classmethod
    def allocate(cls, shape: Any, dtype: Any, device: Any, make: Callable[..., Tensor] = torch.zeros) -> Self:
        dtype = np.dtype(dtype)
        axes = [*np.atleast_1d(shape).tolist(), *([dtype.itemsize] if dtype.names else [])]
        return cls(make(axes, dtype=_stored_as(dtype), device=device), dtype)

    @classmethod
    def copy_of(cls, array: np.ndarray, device: Any) -> Self:
        copy = cls.allocate(array.shape, array.dtype, device)
        copy.load(array)
        return copy

    def load(self, array: np.ndarray) -> None:
        """Overwrite it where it lies, since a CUDA graph holds its address. Records may come as their bytes."""
        raw = torch.from_numpy(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        self.tensor.copy_(raw.view(self.tensor.dtype).view(self.tensor.shape))

    def numpy(self) -> np.ndarray:
        """A view of a CPU tensor, or a copy of any other, for which it waits."""
        array = self.tensor.cpu().numpy().view(self.dtype)
        return array[..., 0] if self.dtype.names else array

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        """A part of the array, by its leading axes; or a field of its records, as a tensor that shares their memory."""
        if not isinstance(index, str):
            return DeviceArray(self.tensor[index], self.dtype)
        assert self.dtype.fields
        field, offset = self.dtype.fields[index][:2]
        values = self.tensor[..., offset : offset + field.itemsize].view(_stored_as(field.base))
        return values.view(*self.shape, *field.shape)

    def reshape(self, *shape: int) -> "DeviceArray":
        return DeviceArray(self.tensor.view(*shape, *self.tensor.shape[len(self.shape) :]), self.dtype)

    def fill(self, value: float) -> None:
        self.tensor.fill_(value)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        """`np.zeros(shape, dtype, like=self)` and `np.empty` allocate on this array's device."""
        if function not in (np.zeros, np.empty):
            return NotImplemented
        shape, dtype = args
        return DeviceArray.allocate(shape, dtype, self.tensor.device, getattr(torch, function.__name__))

    def launch(self, kernel: Portable, *arguments: Any) -> None:
        """Run a portable kernel on these arrays and numbers."""
        if self.tensor.is_cpu:
            kernel.on_cpu(*(own.numpy() if isinstance(own, DeviceArray) else own for own in arguments))
        else:
            driver.launch(kernel, len(self), [own.described() if hasattr(own, "tensor") else own for own in arguments])

    def described(self) -> driver.Array:
        tensor = self.tensor
        strides = tuple(step * tensor.element_size() for step in tensor.stride()[: len(self.shape)])
        return driver.Array(tensor.data_ptr(), self.dtype, self.shape, strides, tensor.is_contiguous())


class DeviceTurn(rewards.Turn):
    """A `Turn` of device arrays. Its properties are tensors."""

    @cached_property
    def score(self) -> Any:
        return self.after["score"]

    @property
    def their_score(self) -> Any:
        return self.score.flip(-1)

    @property
    def their_gain(self) -> Any:
        gain: Any = self.gain
        return gain.flip(-1)

    @cached_property
    def over(self) -> Any:
        return self.after["done"][..., None]

    @cached_property
    def result(self) -> Any:
        return self.after["result"]
