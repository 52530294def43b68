"""Train a network with any loss, and predict with it."""
