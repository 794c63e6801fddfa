"""From whatever a user calls an agent to a factory that builds it."""
