"""Work on rigs: posing a model, and turning poses into keys and back."""
