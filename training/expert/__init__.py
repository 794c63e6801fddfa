"""The learner that fits an expert."""
