"""How far moderators disagree on a run's comments, and on whom."""
