"""The Gymnasium environments, in which the caller plays one seat."""
