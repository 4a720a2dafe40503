"""Pretrained transformers: a sentence encoder for a text's vector, a reranker for a pair's score.

`settings` and `pretrained` import no TensorFlow, so that checking a model's name is quick.
"""
