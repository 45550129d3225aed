"""The shape of a network. This module imports no torch, so anything may read a model's description."""

from typing import Literal, Self

from pydantic import Field, model_validator

from plyground.system.settings import Settings


class NetworkSettings(Settings):
    kind: Literal["resnet", "transformer", "nnue"] = "resnet"
    blocks: int = Field(4, ge=1, le=64)
    channels: int = Field(32, ge=4, le=1024)
    attention_heads: int = Field(2, ge=1, le=32)
    heads: Literal["dense", "cells", "routes"] = "dense"
    value: Literal["tanh", "wdl"] = "tanh"
    policy: bool = True
    encoding: str | None = None

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.kind == "transformer" and self.channels % self.attention_heads:
            raise ValueError("channels must be a multiple of attention_heads")
        if self.kind == "nnue" and self.value != "tanh":
            raise ValueError("an nnue's value must be tanh")
        return self

    @property
    def has_policy(self) -> bool:
        return self.policy and self.kind != "nnue"
