"""PettingZoo and Gymnasium environments, each a thin layer over a batch."""
