"""The scripted agents. Their moves never change, since people publish scores against them."""
