"""The games as text, for language models: prompts, replies, and the exchange that leads to one move."""
