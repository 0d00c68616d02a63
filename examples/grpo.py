"""A few steps of GRPO on fresh problems of two and three blocks, with soundplan's reward.

    pip install trl datasets
    soundplan generate blocksworld --size 2..3 --count 16 --out train
    soundplan prompts train --dataset --strict --shots 1 > train.jsonl
    python examples/grpo.py train.jsonl

It runs on a CPU, and prints the mean reward of each step.
"""

import argparse
import tempfile
from functools import partial

from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from soundplan.integrations.reward import reward

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("rows", help="the output of `soundplan prompts --dataset`")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=3)
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    config = GRPOConfig(
        folder,
        max_steps=arguments.steps,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=48,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        bf16=False,
    )
    trainer = GRPOTrainer(
        model=arguments.model,
        reward_funcs=partial(reward, shaping="distance"),
        train_dataset=load_dataset("json", data_files=arguments.rows, split="train"),
        args=config,
    )
    trainer.train()

for entry in trainer.state.log_history:
    if "reward" in entry:
        print(
            f"step {entry['step']}: reward {entry['reward']:.3f}, gradient {entry['grad_norm']:.3f}"
        )
