"""A network of your own for Step Right Up, in which one encoder reads every card. Run this file, or from this folder:

ballyhoo train step-right-up --network card_network:CardNet --out runs/cards
ballyhoo tournament step-right-up runs/cards@card_network:CardNet pretrained heuristic

A card's logit comes from its own encoding and the table's, so what is learned of one slot holds for them all.
"""

import torch
from torch import nn

import ballyhoo

CARD, TABLE = 16, 64


class CardNet(nn.Module):
    def __init__(self, rules):
        super().__init__()
        hand, start = rules.layout.features["hand"], rules.layout.starts["hand"]
        self.hand, (self.decks, self.slots, self.faces) = slice(start, start + hand.size), hand.shape
        # A card is its faces, and which deck it is from.
        self.register_buffer("deck", torch.eye(self.decks).repeat_interleave(self.slots, dim=0))
        self.card = nn.Sequential(nn.Linear(self.faces + self.decks, CARD), nn.ReLU())
        rest = rules.layout.size - hand.size
        self.table = nn.Sequential(
            nn.Linear(rest + self.decks * CARD, TABLE), nn.ReLU(), nn.Linear(TABLE, TABLE), nn.ReLU()
        )
        self.query = nn.Linear(TABLE, CARD)
        # The first actions are the cards, in the order of the hand.
        self.moves, self.value = nn.Linear(TABLE, len(rules.action_names) - len(self.deck)), nn.Linear(TABLE, 1)

    def forward(self, observations):
        faces = observations[:, self.hand].unflatten(1, (-1, self.faces))
        held = faces.amax(dim=2, keepdim=True)
        cards = held * self.card(torch.cat([faces, self.deck.expand(len(faces), -1, -1)], dim=2))
        hands = cards.unflatten(1, (self.decks, self.slots)).sum(dim=2).flatten(1)
        rest = observations[:, : self.hand.start], observations[:, self.hand.stop :]
        table = self.table(torch.cat([hands, *rest], dim=1))
        appeal = (cards * self.query(table)[:, None]).sum(dim=2)
        return torch.cat([appeal, self.moves(table)], dim=1), self.value(table)[:, 0]


def main(out=None, steps="4M"):
    trained = ballyhoo.train("step-right-up", out, network=CardNet, steps=steps, recipe={"eval_games": 6000})
    print(trained.evaluation.table().markdown())
    return trained


if __name__ == "__main__":
    main()
