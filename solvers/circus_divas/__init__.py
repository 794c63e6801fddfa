"""The exact solution of Circus Divas."""
