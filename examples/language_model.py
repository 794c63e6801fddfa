"""A small language model plays Circus Divas on the CPU. It needs `transformers`, and downloads the model (270 MB).

Run this file, with a number of games if you like. Or from this folder:

ballyhoo eval circus-divas language_model:SmallModel --regret --games 10
"""

import copy
import sys
from functools import cache

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

import ballyhoo

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def loaded():
    """A match builds an agent for each seat, so they share one model."""
    return AutoTokenizer.from_pretrained(MODEL), AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)


@cache
def after_reading(tokens):
    """The model's state after these tokens. All prompts start with the rules, which it then reads only once."""
    model = loaded()[1]
    state = DynamicCache(config=model.config)
    model(torch.tensor([tokens]), cache=state, logits_to_keep=1)
    return state


class SmallModel(ballyhoo.TextAgent):
    """Starts the model's reply with a bracket, and takes its likeliest tokens from there."""

    @torch.no_grad()
    def reply(self, prompt):
        tokenizer, model = loaded()
        messages = [{"role": "user", "content": prompt}]
        chat = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        rules, heading, position = chat.partition("THE POSITION")
        start, rest = tokenizer.encode(rules + heading), tokenizer.encode(position + "[")
        tokens = model.generate(
            torch.tensor([start + rest]),
            attention_mask=torch.ones(1, len(start + rest)),
            cache=copy.deepcopy(after_reading(tuple(start))),
            do_sample=False,
            max_new_tokens=6,
            eos_token_id=[*tokenizer.encode("]"), tokenizer.eos_token_id],
        )
        return "[" + tokenizer.decode(tokens[0, len(start + rest) :], skip_special_tokens=True)


def main(games=10, seed=0):
    played = {}
    for agent in (SmallModel, "random"):
        result = ballyhoo.evaluate("circus-divas", agent, regret=True, games=games, seed=seed)
        print(f"{result.agent}: regret {result.win_regret.per_game.text()} in {games} games.", *result.notes)
        played[result.agent] = result
    return played


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
