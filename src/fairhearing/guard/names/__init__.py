"""How a bare name is commonly read: the tables, the models that weigh them, and the rules."""
