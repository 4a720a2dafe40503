"""The fastest peer: a model's ONNX file in ONNX Runtime, with int8 weights, on one thread."""

import huggingface_hub
import numpy as np
import onnxruntime
import tokenizers

ONNX = "Xenova/all-MiniLM-L6-v2"


class Peer:
    """For a BERT with mean pooling."""

    def __init__(self, model: str, file: str, max_tokens: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        tokenizers.set_max_threads(1)
        path = huggingface_hub.hf_hub_download(model, file)
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        path = huggingface_hub.hf_hub_download(model, "tokenizer.json")
        tokenizer = tokenizers.Tokenizer.from_file(path)
        tokenizer.truncation = tokenizers.Truncation(max_length=max_tokens)
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: list[str], batch_size: int) -> np.ndarray:
        rows = [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
        order, parts = np.argsort([len(row) for row in rows]), []
        for start in range(0, len(rows), batch_size):
            batch = [rows[place] for place in order[start : start + batch_size]]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            parts.append((self._session.run(None, inputs)[0] * mask[..., None]).sum(axis=1))
        vectors = np.concatenate(parts)[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
