"""How well and how fast a collection's own jury is learnt."""
