#!/usr/bin/env python3
"""Check the gpt2 example against the transformers package: compare.py PROGRAM FOLDER [DEVICE ...]

FOLDER needs the model's configuration and tokenizer files too.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPTS = [
    "Alan Turing theorized that computers would one day become",
    "It's 20°C  in Zürich…\n\n  and we'll pay $1,234.56 for",
]
TOKENS = 50
LARGEST_ERROR = 1e-3


def main(program: str, folder: str, *devices: str) -> int:
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
    failures = 0
    for prompt in PROMPTS:
        tokens = tokenizer(prompt, return_tensors="pt")
        with torch.no_grad():
            logits = model(**tokens).logits[0].numpy()
            continued = model.generate(**tokens, max_new_tokens=TOKENS, do_sample=False, pad_token_id=0)[0]
        text = tokenizer.decode(continued, skip_special_tokens=True, clean_up_tokenization_spaces=False) + "\n"
        for device in devices or ["cpu"]:
            with tempfile.TemporaryDirectory() as scratch:
                saved = Path(scratch, "logits.npy")
                options = ["--tokens", str(TOKENS), "--device", device, "--logits", str(saved)]
                run = subprocess.run([program, folder, prompt, *options], capture_output=True, text=True, check=True)
                error = np.abs(np.load(saved) - logits).max()
            same = run.stdout == text
            print(f"logits within {error:.1e}, {'the same' if same else 'ANOTHER'} text, {run.stderr.strip()}")
            failures += not (same and error <= LARGEST_ERROR)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
