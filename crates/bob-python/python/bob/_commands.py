"""One function for each command.

Each function passes `locals()` to `convert_options` before it binds any other name.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from . import _native
from ._inputs import Source, convert_input, convert_inputs, get_source_name
from ._keywords import define_command
from ._models import Player, Style
from ._music import Music
from ._options import Folds, Pins, PitchRange, Spans, Viewpoints, convert_options
from ._result import FilePath
from ._tables import Classification, Patterns, Predictions

_DEFAULTS = _native.get_defaults()


@define_command
def read(
    music: Source,
    /,
    *,
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    seed: int | None = None,
) -> Music:
    """Read MusicXML, MIDI, ABC, kern, iReal Pro, RomanText, Weimar solos or text charts.

    Saving the result does what `bob convert` does.

    >>> bob.read("tunes/solos.abc", piece="First steps").notes["pitch"]

    Options
    -------
    part
        The name or number of the one part to keep, or "all". By default, a table has only the top line
        and any other format has every part.
    seed
        Accepted for uniformity. This function makes no random choice.
    """
    options = convert_options(locals(), "music")
    return Music._from_output(
        _native.read_music(convert_inputs(music), options), get_source_name(music, "music")
    )


@define_command
def learn(
    solos: Source,
    /,
    *,
    bars: Spans | None = None,
    modes: str | Iterable[int] | None = None,
    segments: str = _DEFAULTS["segments"],
    ties: str = _DEFAULTS["ties"],
    chart: Source | None = None,
    piece: str | int | None = None,
    chart_piece: str | int | None = None,
    part: str | int | None = None,
    first_bar: int | None = None,
    tempo: float | None = None,
    count_in: int | None = None,
    click: bool = False,
    no_click: bool = False,
    seed: int | None = None,
) -> Player:
    """Learn a player's style from their solos, which are recordings, MIDI takes or scores.

    >>> bob.learn("tunes/solos.abc", chart="tunes/blues.txt", modes=(5, 4, 3))

    Options
    -------
    bars
        The bars of each solo to learn from, counted from 1, such as "2-13,26" or `[range(2, 14), 26]`.
    modes
        How many pitch-class, interval and direction modes to learn, or "thesis" to choose by the
        thesis's rule. By default, BoB chooses.
    segments
        Whether the modes describe "bars" or "phrases".
    ties
        "repeats" counts a tied note as repeats of itself, as in the thesis. "apart" counts it once.
    piece
        The title or number of the tune, in a file or a chart that has several.
    """
    options = convert_options(locals(), "solos")
    output = _native.learn_player(convert_inputs(solos), options)
    return Player._from_output(output, get_source_name(solos, "player"))


@define_command
def trade(
    take: Source,
    /,
    *,
    player: Player | FilePath | None = None,
    turn: int = _DEFAULTS["turn"],
    warm_up: int = _DEFAULTS["warm_up"],
    feel: str | None = None,
    engine: str = _DEFAULTS["engine"],
    echo: float = _DEFAULTS["echo"],
    outside: float = _DEFAULTS["outside"],
    busy: float = _DEFAULTS["busy"],
    range: PitchRange | None = None,
    without: str | None = None,
    chain: str | None = None,
    goals: str | None = None,
    chart: Source | None = None,
    piece: str | int | None = None,
    chart_piece: str | int | None = None,
    part: str | int | None = None,
    first_bar: int | None = None,
    tempo: float | None = None,
    count_in: int | None = None,
    click: bool = False,
    no_click: bool = False,
    soundfont: FilePath | None = None,
    instrument: str | None = None,
    mix: str | Mapping[str, float] | None = None,
    seed: int | None = None,
) -> Music:
    """Have BoB answer a solo, whose first, third and later odd turns are the calls.

    The result has the parts Player and BoB. Its `performance`, and a .mid or .wav of it, also have the band.

    >>> bob.trade("tunes/solos.abc", piece=1, chart="tunes/blues.txt").save("fours.wav")

    Options
    -------
    player
        The player whose style BoB plays in. By default, BoB picks the style up from the calls.
    turn
        The number of bars in each turn.
    warm_up
        The number of bars that the take plays alone before trading starts.
    feel
        The band's style: "swing", "ballad", "waltz", "straight", "bossa" or "funk". The default is the
        chart's.
    engine
        "jazz" is a model of real jazz solos, adapted to the player. "thesis" is the algorithm of
        Belinda Thom's thesis.
    echo
        How closely an answer follows the call, from -1 (a contrast) to 1 (an echo).
    outside
        How far an answer leaves the chords, from -1 (inside) to 1 (outside).
    busy
        How many notes an answer has, from -1 (sparse) to 1 (busy).
    range
        The range of BoB's instrument, such as "Db3-Ab5". The default is a little beyond the player's.
    without
        A component of the engine to disable: "modes", "player", "motif" or "updating".
    chain
        The Markov chain that chooses the thesis engine's pitches: "practical" (the default) or "exact".
    goals
        Whether the thesis engine should "copy" each bar's modes from the call (the default) or
        "predict" them.
    piece
        The title or number of the tune, in a file or a chart that has several.
    tempo
        The approximate tempo of a take with no click, in quarter notes a minute. Any other take is
        traded at this tempo.
    soundfont
        A General MIDI .sf2 bank to use instead of the built-in sounds.
    instrument
        BoB's instrument, which also sets its range: "alto" (the default), "tenor", "soprano",
        "baritone", "trumpet", "muted-trumpet", "trombone", "clarinet", "flute", "vibraphone", "guitar",
        "jazz-guitar", "piano" or "electric-piano". Some need a `soundfont`.
    mix
        Levels from 0 to 1.5 for player, bob, bass, piano and drums, such as `{"piano": 0, "bass":
        1.2}`.
    seed
        The seed for the random choices. By default one is generated, and the result's `seed` holds it.
    """
    options = convert_options(locals(), "take")
    return Music._from_output(
        _native.trade_solos(convert_input(take), options), get_source_name(take, "trade")
    )


@define_command
def transcribe(
    takes: Source,
    /,
    *,
    live: bool = False,
    chart: Source | None = None,
    piece: str | int | None = None,
    chart_piece: str | int | None = None,
    part: str | int | None = None,
    first_bar: int | None = None,
    tempo: float | None = None,
    count_in: int | None = None,
    click: bool = False,
    no_click: bool = False,
    seed: int | None = None,
) -> Music:
    """Transcribe recordings or MIDI takes of one soloist.

    In the result's `notes`, onset is the quantised time and seconds is the time at which the note was played.
    A take with no steady beat gives a warning, and its notes are not quantised.

    >>> bob.read("tunes/solos.abc", piece=3).save("solo.wav")
    >>> bob.transcribe("solo.wav", chart="tunes/blues.txt", tempo=96)

    Options
    -------
    live
        Whether to finalise the rhythm of each beat one beat after it ends, as a jam does.
    piece
        The title or number of the tune, in a file or a chart that has several.
    seed
        Accepted for uniformity. This function makes no random choice.
    """
    options = convert_options(locals(), "takes")
    output = _native.transcribe_takes(convert_input(takes), options)
    return Music._from_output(output, get_source_name(takes, "music"))


@define_command
def train(
    corpus: Source,
    /,
    *,
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    preset: str | None = None,
    models: str | None = None,
    viewpoints: Viewpoints | None = None,
    target: str | Iterable[str] | None = None,
    order_bound: int | str | None = None,
    slices: bool = False,
    ltm_escape: str | None = None,
    ltm_order_bound: int | str | None = None,
    ltm_mixtures: bool | str | None = None,
    ltm_update_exclusion: bool | str | None = None,
    stm_escape: str | None = None,
    stm_order_bound: int | str | None = None,
    stm_mixtures: bool | str | None = None,
    stm_update_exclusion: bool | str | None = None,
    viewpoint_bias: float | None = None,
    ltm_stm_bias: float | None = None,
    select: bool = False,
    max_links: int = _DEFAULTS["max_links"],
    folds: Folds | None = None,
    seed: int | None = None,
) -> Style:
    """Train a style on a corpus of melodies.

    >>> bob.train("tunes/hymns.abc", preset="idyom", viewpoints=["cpint:dur", "cpintfref"])

    Options
    -------
    folds
        The folds by which `select` compares viewpoints: a number, "loo" to leave one out, a CSV file or
        DataFrame with the columns name and fold, or a dictionary from each melody's name to its fold.
        The default is 10.
    """
    options = convert_options(locals(), "corpus")
    output = _native.train_style(convert_inputs(corpus), options)
    return Style._from_output(output, get_source_name(corpus, "style"))


@define_command
def predict(
    melodies: Source,
    /,
    *,
    style: Style | FilePath | None = None,
    folds: Folds | None = None,
    pretrain: Source | None = None,
    distributions: bool = False,
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    preset: str | None = None,
    models: str | None = None,
    viewpoints: Viewpoints | None = None,
    target: str | Iterable[str] | None = None,
    order_bound: int | str | None = None,
    slices: bool = False,
    ltm_escape: str | None = None,
    ltm_order_bound: int | str | None = None,
    ltm_mixtures: bool | str | None = None,
    ltm_update_exclusion: bool | str | None = None,
    stm_escape: str | None = None,
    stm_order_bound: int | str | None = None,
    stm_mixtures: bool | str | None = None,
    stm_update_exclusion: bool | str | None = None,
    viewpoint_bias: float | None = None,
    ltm_stm_bias: float | None = None,
    select: bool = False,
    max_links: int = _DEFAULTS["max_links"],
    seed: int | None = None,
) -> Predictions:
    """Measure how surprising each note is, under a `style` or by cross-validation.

    >>> bob.predict([60, 62, 64, 60, 62, 64, 66], models="stm")["ic"]

    Options
    -------
    style
        The style to predict with, instead of cross-validating. Model options override the style's own.
    folds
        The folds for cross-validation: a number, "loo" to leave one out, a CSV file or DataFrame with
        the columns name and fold, or a dictionary from each melody's name to its fold. The default is
        10.
    pretrain
        Melodies that are added to the training data of every fold. With `folds=1`, they are all of that
        data.
    distributions
        Whether to add a column for the probability of every pitch.
    """
    options = convert_options(locals(), "melodies")
    return Predictions._from_table_output(_native.predict_melodies(convert_inputs(melodies), options))


@define_command
def classify(
    pieces: Source,
    /,
    *,
    style: Source | None = None,
    folds: int | str | None = None,
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    preset: str | None = None,
    models: str | None = None,
    viewpoints: Viewpoints | None = None,
    target: str | Iterable[str] | None = None,
    order_bound: int | str | None = None,
    slices: bool = False,
    ltm_escape: str | None = None,
    ltm_order_bound: int | str | None = None,
    ltm_mixtures: bool | str | None = None,
    ltm_update_exclusion: bool | str | None = None,
    stm_escape: str | None = None,
    stm_order_bound: int | str | None = None,
    stm_mixtures: bool | str | None = None,
    stm_update_exclusion: bool | str | None = None,
    viewpoint_bias: float | None = None,
    ltm_stm_bias: float | None = None,
    seed: int | None = None,
) -> Classification:
    """Say which style each piece is in, or that it is in none of them.

    >>> bob.classify({"blues": "tunes/solos.abc", "hymn": "tunes/hymns.abc"}, folds="loo")

    Options
    -------
    style
        The styles to choose among, as a list or as a dictionary by name.
    folds
        Instead of `style`, a number of folds or "loo". `pieces` is then a list or dictionary of
        corpora, each of which is a class, and the classes are cross-validated.
    """
    options = convert_options(locals(), "pieces", "style")
    if style is not None:
        options["style"] = convert_inputs(style)
    return Classification._from_table_output(_native.classify_melodies(convert_inputs(pieces), options))


@define_command
def generate(
    style: Style | FilePath,
    *,
    count: int = _DEFAULTS["count"],
    from_: Source | None = None,
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    bars: int | None = None,
    key: str | None = None,
    meter: str | None = None,
    chart: Source | None = None,
    pin: Pins | None = None,
    keep_bars: Spans | None = None,
    range: PitchRange | None = None,
    final: str | int | None = None,
    method: str = _DEFAULTS["generate_method"],
    surprise: str | float | None = None,
    temperature: float | None = None,
    longest_copy: int | str | None = None,
    steps: int | None = None,
    start: str | None = None,
    beam: int = _DEFAULTS["beam"],
    top: int | None = None,
    preset: str | None = None,
    models: str | None = None,
    viewpoints: Viewpoints | None = None,
    target: str | Iterable[str] | None = None,
    order_bound: int | str | None = None,
    slices: bool = False,
    ltm_escape: str | None = None,
    ltm_order_bound: int | str | None = None,
    ltm_mixtures: bool | str | None = None,
    ltm_update_exclusion: bool | str | None = None,
    stm_escape: str | None = None,
    stm_order_bound: int | str | None = None,
    stm_mixtures: bool | str | None = None,
    stm_update_exclusion: bool | str | None = None,
    viewpoint_bias: float | None = None,
    ltm_stm_bias: float | None = None,
    seed: int | None = None,
) -> Music:
    """Compose new melodies in a style.

    >>> bob.generate(bob.train("tunes/hymns.abc"), bars=8, key="D", pin={1: "F#4"})

    Options
    -------
    style
        The style to compose in, from `train` or a .style file.
    count
        How many melodies to compose. The "viterbi" method gives that many of the best.
    from_
        A piece whose rhythm, key and chords are kept. `piece`, `part`, `unfold` and `chords` apply to
        it.
    bars
        How many bars to compose without `from_`. The default is 8, or the chart's length.
    key
        The key, such as "G" or "Dm". The default is one of the style's.
    meter
        The meter, such as "6/8". The default is one of the style's.
    chart
        A chart whose chords, key and meter are followed.
    pin
        Pitches for some notes, counted from 1, such as `{1: "G4", 9: "D"}`. A number or range alone
        keeps those notes of `from_`.
    keep_bars
        The bars of `from_` to keep, counted from 1, such as "1-2,8".
    range
        The range, such as "C4-G5" or `(60, 79)`. The default is about that of `from_`, or of a melody
        in the style.
    final
        The last note, such as "G4", "G" or "any". The default is the last pitch class of `from_`, or
        else the tonic.
    method
        How the notes are chosen: "walk", "viterbi", "gibbs", "metropolis" or "pattern".
    surprise
        The surprise to aim for: "typical" (the default), "least" for the likeliest melody, or a number
        of bits a note.
    temperature
        A fixed sampling temperature, instead of `surprise`. At 1, the model's own distribution is
        sampled.
    longest_copy
        The most consecutive notes to share with a training melody, or "none" for no limit. The default
        depends on the size of the corpus.
    steps
        The number of steps for "gibbs", "metropolis" or "pattern". The defaults are 2, 25 and 10 for
        each note.
    start
        The melody that "gibbs" or "metropolis" starts from: "piece", "walk" or "random". The default is
        `from_`, or else a walk.
    beam
        How many states "viterbi" keeps at each note, if it cannot keep them all.
    top
        The most patterns that the "pattern" method keeps. By default, it keeps all.
    seed
        The seed for the random choices. By default one is generated, and the result's `seed` holds it.
    """
    options = convert_options(locals(), "style")
    return Music._from_output(_native.generate_melodies(convert_input(style), options), "music")


@define_command
def patterns(
    melodies: Source,
    /,
    *,
    style: Style | FilePath | None = None,
    top: int = _DEFAULTS["top"],
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    seed: int | None = None,
) -> Patterns:
    """Find the significant repeats inside each melody.

    >>> bob.patterns("tunes/solos.abc", piece=2, top=3)

    Options
    -------
    style
        The style that says how likely a repeat is by chance. By default, the melody's own statistics
        do.
    top
        The most patterns to return for each melody.
    seed
        Accepted for uniformity. This function makes no random choice.
    """
    options = convert_options(locals(), "melodies")
    return Patterns._from_table_output(_native.find_patterns(convert_inputs(melodies), options))


@define_command
def harmonize(
    melodies: Source,
    /,
    style: Style | FilePath,
    *,
    method: str = _DEFAULTS["harmonize_method"],
    count: int = _DEFAULTS["count"],
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    seed: int | None = None,
) -> Music:
    """Find chords for each melody.

    >>> bob.harmonize([67, 69, 71, 72, 74, 66, 67, 67], bob.train("tunes/hymns.abc")).chords

    Options
    -------
    style
        A style that was trained on melodies with chords.
    method
        "viterbi" gives the likeliest chord sequences in order. "sample" draws each with its
        probability.
    count
        How many harmonisations to make of each melody.
    seed
        The seed for the random choices. By default one is generated, and the result's `seed` holds it.
    """
    options = convert_options(locals(), "melodies", "style")
    output = _native.harmonize_melodies(convert_input(melodies), convert_input(style), options)
    return Music._from_output(output, get_source_name(melodies, "music"))


@define_command
def counterpoint(
    cantus: Source,
    /,
    style: Style | FilePath,
    *,
    below: bool = False,
    count: int = _DEFAULTS["count"],
    piece: str | int | None = None,
    part: str | int | None = None,
    unfold: bool = False,
    chords: Source | None = None,
    seed: int | None = None,
) -> Music:
    """Compose a first-species counterpoint to a cantus firmus.

    >>> bob.counterpoint("tunes/cantus.abc", bob.train("tunes/hymns.abc"), below=True)

    Options
    -------
    style
        A style that was trained on music in two or more voices.
    below
        Whether the new line goes below the cantus instead of above it.
    count
        How many of the likeliest lines to return.
    seed
        Accepted for uniformity. This function makes no random choice.
    """
    options = convert_options(locals(), "cantus", "style")
    output = _native.compose_counterpoint(convert_input(cantus), convert_input(style), options)
    return Music._from_output(output, get_source_name(cantus, "music"))
