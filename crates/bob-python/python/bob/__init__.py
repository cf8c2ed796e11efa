"""BoB learns how you improvise, trades solos with you, and models corpora of melodies.

    >>> import bob, pandas
    >>> style = bob.train("tunes/hymns.abc")
    >>> pandas.DataFrame(bob.predict([67, 69, 71, 72, 66], style=style))
    >>> bob.generate(style, bars=8, key="D").save("tune.mid")

Each function corresponds to the `bob` command of the same name, and has the same options, defaults and
results. `--order-bound 3` is `order_bound=3`, `--unfold` is `unfold=True`, and `--from` is `from_`.

A parameter that takes music accepts a file, a directory, a `Music`, a list of notes, a table with a
`pitch` column, or a list or dictionary of those. `Music` describes the forms of lists and tables.
"""

from ._commands import (
    classify,
    counterpoint,
    generate,
    harmonize,
    learn,
    patterns,
    predict,
    read,
    trade,
    train,
    transcribe,
)
from ._errors import Error, NoteWarning, OptionError, SkippedWarning
from ._models import Player, Style
from ._music import Music
from ._native import VERSION as __version__
from ._tables import Classification, Patterns, Predictions

__all__ = [
    "Classification",
    "Error",
    "Music",
    "NoteWarning",
    "OptionError",
    "Patterns",
    "Player",
    "Predictions",
    "SkippedWarning",
    "Style",
    "__version__",
    "classify",
    "counterpoint",
    "generate",
    "harmonize",
    "learn",
    "patterns",
    "predict",
    "read",
    "trade",
    "train",
    "transcribe",
]

# Make tracebacks, help() and pickle refer to each object by its public name.
for _name in set(__all__) - {"__version__"}:
    globals()[_name].__module__ = __name__
