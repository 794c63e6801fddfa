"""Step Right Up, from a design sketch by Daniel Solis: snake-oil sellers push their luck."""
