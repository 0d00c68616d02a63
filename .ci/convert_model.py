"""Writes DistilGPT2 in llama.cpp's format, to the path that is given.

The tests need a real server, and never a good answer. So the model's 1,024 positions are repeated
until the tests' prompts fit.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

CONTEXT = 8192
FILES = ["config.json", "vocab.json", "merges.txt", "model.safetensors"]

folder = Path(snapshot_download("distilbert/distilgpt2", allow_patterns=FILES))
config = json.loads((folder / "config.json").read_bytes())
ids = json.loads((folder / "vocab.json").read_bytes())
end = config["eos_token_id"]

out = gguf.GGUFWriter(sys.argv[1], "gpt2")
out.add_context_length(CONTEXT)
out.add_block_count(config["n_layer"])
out.add_head_count(config["n_head"])
out.add_embedding_length(config["n_embd"])
out.add_feed_forward_length(4 * config["n_embd"])
out.add_layer_norm_eps(config["layer_norm_epsilon"])

out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("gpt-2")
out.add_token_list(sorted(ids, key=ids.get))
out.add_token_merges((folder / "merges.txt").read_text("utf-8").splitlines()[1:])
out.add_bos_token_id(end)
out.add_eos_token_id(end)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
for name, weights in load_file(folder / "model.safetensors").items():
    if name.endswith(".attn.bias"):  # the causal mask, which llama.cpp makes for itself
        continue
    if ".wpe." in name:
        weights = numpy.resize(weights, (CONTEXT, config["n_embd"]))
    elif ".h." in name:  # GPT-2 keeps the matrices of its layers transposed
        weights = numpy.ascontiguousarray(weights.T)
    out.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), weights)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
