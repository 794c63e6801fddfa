"""Replies in the styles of real models, and the move that each one chose."""

import pytest

import ballyhoo
from tests.text.speakers import legal

MOVES = ["hire d6", "hire d8", "done"]
CHOOSE_THE_D8 = [
    "[hire d8]",
    "I think [ HIRE\n D8 ] is best.",
    "[hire_d8]",
    "[[hire d8]]",
    " **Hire  d8.**\n",
    "hire d8<|im_end|>",
    "[hire d8] \N{GAME DIE}",
    "\u3010hire d8\u3011",
    # Thinking
    "<think>Or perhaps [done]? No.</think>\nhire d8",
    "Perhaps [done].\n</think>\n\n[hire d8]",
    "<thinking>[done]</thinking><answer>hire d8</answer>",
    "<reasoning>\n[done]\n</reasoning>\n<answer>\nhire d8\n</answer>",
    "[THINK]Maybe [done].[/THINK]hire d8",
    "<|channel|>analysis<|message|>[done]<|end|><|start|>assistant<|channel|>final<|message|>hire d8<|return|>",
    "[done] is safe, and [hire d6] is cheap. So I go for [hire d8].",
    "Answer: [done]\nWait, that wastes a round. [hire d8]",
    # Markup
    r"[done] is weak, so $\boxed{hire d8}$",
    r"[done] is weak. \[ \boxed{\text{hire d8}} \]",
    "[done] is weak.\n\\[\n\\boxed{\\text{[hire\\ d8]}}\n\\]",
    r"My move is \[hire d8\].",
    "I considered [done].\n\n**Final answer:** hire d8",
    "I considered [done].\n### Final Answer\nhire d8",
    "I considered [done]. I'll go with hire d8.",
    "I considered [done]. The strongest is **hire d8**.",
    "I considered [done].\n```\nhire d8\n```",
    '```json\n{"why": "It is cheap", "move": "hire d8"}\n```',
    '{"action": "hire d8", "why": "cheap"}',
    '{"reasoning": "[done] earns nothing", "move": "hire d8"}',
    '{"move": "[hire d8]", "alternatives": ["done"], "next": {"move": "done"}}',
    '<tool_call>[{"name": "play", "arguments": {"move": "hire d8"}}]</tool_call>',
    "<seed:think>I pick [done].</seed:think>[hire d8]",
    "<|channel>thought\nI pick [done].<channel|>[hire d8]",
    # Weighing the moves
    "I'm tempted to say [done], but I'll hire the d8.",
    "If I play [done], I earn nothing, so I\u2019ll [hire d8].",
    "Between [done] and [hire d8], I prefer [hire d8].",
    "My options:\n1. [done]\n2. [hire d8]\n\n[hire d8]",
    "**[hire d8]**\nEarns more.\n**[done]**\nEarns nothing.\n\n[hire d8]",
    "Since I could fall behind, the best move is [hire d8].",
    "I'll play [done]. That is dull. Final answer: [hire d8]",
    # Words after the answer
    "I choose [hire d8] as it beats [done].",
    "[hire d8]\n\nUser: And now?\nAssistant: [done]",
    "[hire d8]<|im_end|>\n<|im_start|>user\nSure?<|im_end|>\n<|im_start|>assistant\n[done]",
    "Not [done] but [hire d8], I think.",
    "[hire d8]\n\nIt earns more, and I am not done.",
    "My move: [hire d8], since [done] would waste the round.",
    "I choose [hire d8] rather than [done].",
    "[hire d8] is better than [done].",
    "I choose [hire d8] because it is cheap",
    "Answer: hire d8, because it is cheap.",
    pytest.param("[" * 99_991 + "[hire d8]", id="at the limit"),
]
CHOOSE_NO_LEGAL_MOVE = [
    "",
    "I am not done",
    "[hire d6, done]",
    pytest.param("[" * 99_995 + "[done]", id="past the limit"),
    # Illegal
    "[hire d20]",
    "[done] would waste the round. My move: [hire d20]",
    r"Maybe [done]. \boxed{hire d20}",
    "Maybe [done].\nhire d20",
    "Maybe [done]. I choose hire d20.",
    "Maybe [done]. Final answer: buy the big one.",
    "Maybe [done]. My move: [2]",
    # Cut off
    "<think>I will play [done].",
    "<think>[done]</think>",
    "<seed:think>I pick [done].",
    "<|START_THINKING|>I pick [done].",
    "<|channel|>analysis<|message|>[done]",
    "Maybe [done]. No: [hire d",
    r"Maybe [done]. No: \boxed{hire d",
    "Maybe [done]. But if my rival then",
    "[done] is safe, but I would rather",
    "Maybe [done].\n**Final answer:**",
    "Maybe [done]. <answer>",
    # In doubt
    "Should I play [done]?",
    "It is [hire d6] or [done].",
    "[done] would waste the round. Let me think again.",
    "I choose [done]. Wait, [hire d8] is better.",
    "[hire d8] is good because [done] earns nothing.",
    "Maybe [done]. No, not [done].",
    "Answer: [done]\n\nHmm, wait. Let me work that out again.",
    "I choose [done], no wait, the d8.",
    "My options:\n- [hire d8]\n- [done]",
    "### Option 1: [done]\nIt costs nothing.",
    # The last move is not the chosen one
    "[hire d8] beats [done].",
    "I choose [hire d8], but some would like [done].",
    "```python\ntotal += value[done]\n```",
    "**Best move:** [hire d8]\n**Worst move:** [done]",
    "I choose [hire d8]. A miser would play [done].",
    "[hire d20]\n\nIf that is not allowed, [done].",
    "The d8 is best. The other option is [done].",
    "[done] would be a mistake here.",
    "I won't play [done].",
    "Anything but [done].",
    "I'm tempted to say [done], but the d8 earns more.",
    # A plan of several moves
    "I'll [hire d6] now. Then I'll say [done].",
    "[hire d6]\n\nAfter that, I will play [done].",
    "My move: [hire d6]\nNext move: [done]",
    "I will hire the d6, and then I'm [done].",
    "I'll hire the d6.\n\nDone!",
    "[hire d6]\n[hire d8]\n[done]",
    "Answer: [hire d6] [done]",
]


@pytest.mark.parametrize("reply", CHOOSE_THE_D8)
def test_the_final_answer_counts(reply):
    assert ballyhoo.read_move(reply, MOVES) == "hire d8"


@pytest.mark.parametrize("reply", CHOOSE_NO_LEGAL_MOVE)
def test_no_earlier_move_stands_in_for_it(reply):
    assert ballyhoo.read_move(reply, MOVES) is None


@pytest.mark.parametrize(
    "answer", ["\n{}", "{}", "[{}]", " [{}]", "<|im_end|>\n<|im_start|>assistant\n{}", " [/INST] {}"]
)
def test_an_echo_of_the_prompt_is_not_an_answer(answer):
    prompt, _ = ballyhoo.gym_env("circus-divas", observation="text").reset(seed=0)
    moves = legal(prompt)
    assert [ballyhoo.read_move(prompt + answer.format(move), moves) for move in moves] == moves
    assert ballyhoo.read_move(prompt + answer.format(""), moves) is None


def test_an_illegal_answer_gets_the_retry():
    env = ballyhoo.gym_env("circus-divas", observation="text")
    env.reset(seed=0)
    prompt, *_, info = env.step("I could say [done].\n**console**")
    assert (info["retry"], "console is not legal now" in prompt) == (1, True)


def test_a_move_whose_value_is_none_is_not_legal():
    assert [ballyhoo.read_move(it, {"stop": 0.0, "roll": None}) for it in ("[stop]", "[roll]")] == ["stop", None]
