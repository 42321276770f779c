"""The things that a user can ask for, one module each. `service` puts them together."""
