"""Which masks were drawn and which filled, and what a person has changed since."""
