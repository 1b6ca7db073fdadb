"""The embedded model, behind `corridor.models.local`: its weights, its engine and its prompts."""
