"""The public functions. Names and paths become objects here."""
