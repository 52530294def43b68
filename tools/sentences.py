"""Turn texts into features with a frozen sentence model, for the book's data sets of text."""

from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from tools.eyes import reduce

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
LONGEST = 256  # tokens: the model's authors cut a text there
BATCH = 64


def embed(texts: Sequence[str]) -> np.ndarray:
    """For each text, the mean of the model's token vectors, scaled to length 1."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModel.from_pretrained(MODEL, revision=REVISION)
    tokens = tokenizer(list(texts), truncation=True, max_length=LONGEST)["input_ids"]
    # Texts of like length share a batch, so that little time is spent on padding.
    order = torch.tensor([len(text) for text in tokens]).argsort(stable=True)
    vectors = torch.empty(len(texts), model.config.hidden_size)
    with torch.inference_mode():
        for rows in tqdm(order.split(BATCH), desc="Batches of texts"):
            batch = tokenizer.pad({"input_ids": [tokens[i] for i in rows]}, return_tensors="pt")
            states = model(**batch).last_hidden_state
            vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1)
    return torch.nn.functional.normalize(vectors).numpy()


def features(texts: Sequence[str], components: int) -> tuple[np.ndarray, np.ndarray]:
    """The texts' largest principal components as int8, and the value of a step in each."""
    return reduce(embed(texts), components)
