"""DeBERTa's attention for one unpadded text, which scores only the distances that the text has.

The original scores every token against all 512 distances, however short the text is.
"""

import functools
import math
from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import DebertaV2Encoder


def shorten_relative_attention(network: torch.nn.Module) -> None:
    for encoder in [module for module in network.modules() if isinstance(module, DebertaV2Encoder)]:
        for layer in encoder.layer:
            own = layer.attention.self
            if own.relative_attention and own.share_att_key and set(own.pos_att_type) == {"c2p", "p2c"}:
                layer.attention.self = _Attention(own, encoder.get_rel_embedding().detach())


class _Attention(torch.nn.Module):
    def __init__(self, original: Any, distances: torch.Tensor) -> None:
        super().__init__()
        self.query, self.key, self.value = original.query_proj, original.key_proj, original.value_proj
        self.heads, self.span = original.num_attention_heads, original.pos_ebd_size
        self.head_size = original.attention_head_size
        with torch.no_grad():
            for weights in self.query.parameters():
                weights /= math.sqrt(3 * self.head_size)
            self.distance_queries = self._by_head(self.query(distances)).transpose(2, 3).contiguous()
            self.distance_keys = self._by_head(self.key(distances)).transpose(2, 3).contiguous()

    def _by_head(self, rows: torch.Tensor) -> torch.Tensor:
        return rows.reshape(1, -1, self.heads, self.head_size).transpose(1, 2)

    def forward(self, states: torch.Tensor, *_: Any, relative_pos: torch.Tensor, **__: Any) -> tuple:
        query, key, value = (self._by_head(part(states)) for part in (self.query, self.key, self.value))
        first, end, forwards, backwards = _distances(relative_pos, self.span, self.heads)
        by_query = (query @ self.distance_keys[..., first:end]).gather(3, forwards)
        by_key = (key @ self.distance_queries[..., first:end]).gather(3, backwards)
        weights = (query @ key.transpose(2, 3) + by_query + by_key.transpose(2, 3)).softmax(-1)
        return (weights @ value).transpose(1, 2).reshape(1, -1, self.heads * self.head_size), None


@functools.lru_cache(maxsize=1)  # So that all layers share these steps of the graph.
def _distances(relative: torch.Tensor, span: int, heads: int) -> tuple[torch.Tensor, ...]:
    """The range of the distances in use, and each pair of tokens' place in it, in both directions."""
    places = (relative + span).clamp(0, 2 * span - 1)
    first, end = places.min(), places.max() + 1
    forwards = (places - first).repeat(1, heads, 1, 1)
    return first, end, forwards, forwards.transpose(2, 3)
