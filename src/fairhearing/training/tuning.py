"""The settings of fine-tuning. The defaults are those of Gunturi et al."""

from dataclasses import dataclass

from fairhearing.errors import InputError, option, require_counts

_SHORTEST_WINDOW = 16


@dataclass(frozen=True)
class Tuning:
    """AdamW, with its rate warming up and then falling to zero, on windows of `window` tokens."""

    epochs: int = 8
    batch_size: int = 16
    learning_rate: float = 2e-5
    window: int = 256

    def __post_init__(self) -> None:
        require_counts(epochs=self.epochs, batch_size=self.batch_size)
        if not 0 < self.learning_rate < 1:
            raise InputError(f"{option('learning_rate')} must lie between 0 and 1, as 2e-5 does.")
        if self.window < _SHORTEST_WINDOW:
            raise InputError(f"{option('window')} must be at least {_SHORTEST_WINDOW} tokens.")
