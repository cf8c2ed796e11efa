//! The definition of every primitive viewpoint. To add one, add a row to [`FEATURES`].

use bob_music::{Beats, Pitch};

use crate::event::Event;
use crate::feature::PitchComparison::{Custom, Interval, IntervalModOctave};
use crate::feature::{Feature, Measurement, NumberFn, PitchComparison, ReferenceFn, TestFn};
use crate::feature_context::{FeatureContext, Lookback};
use crate::slice::{BASS_VOICE, TOP_VOICE};
use crate::target::Target;

const ONSET: Option<Target> = Some(Target::Onset);
const DURATION: Option<Target> = Some(Target::Duration);
/// The target of a feature that depends only on attributes that are never predicted.
const GIVEN: Option<Target> = None;

/// Every primitive viewpoint, in the order in which they are listed for users.
#[rustfmt::skip]
pub static FEATURES: &[Feature] = &[
    define_pitch("cpitch", "MIDI pitch", ZERO, Interval),
    define_pitch("cpitch-class", "Pitch class", ZERO, IntervalModOctave),
    define_pitch("octave", "Octave, with middle C in the fifth", ZERO, Custom(|pitch, _, _| pitch / 12)),
    define_pitch("tessitura", "Below, inside or above the chorale soprano's usual range", ZERO,
        Custom(|pitch, _, _| i32::from(pitch >= 66) + i32::from(pitch > 74))),
    define_pitch("cpint", "Interval from the last note", PREVIOUS_PITCH, Interval),
    define_pitch("cpint-size", "The same, without its direction", PREVIOUS_PITCH,
        Custom(|pitch, previous, _| (pitch - previous).abs())),
    define_pitch("cpcint", "The same, with its direction and without whole octaves", PREVIOUS_PITCH,
        Custom(|pitch, previous, _| (pitch - previous) % 12)),
    define_pitch("contour", "Down, level or up", PREVIOUS_PITCH, Custom(|pitch, previous, _| (pitch - previous).signum())),
    define_pitch("stepint", "Interval from the last note, in steps of the scale", PREVIOUS_PITCH,
        Custom(|pitch, previous, note| note.key.compute_diatonic_step(pitch) - note.key.compute_diatonic_step(previous))),
    define_pitch("cpint2", "Interval from the note before last", SECOND_PREVIOUS_PITCH, Interval),
    define_pitch("cpintfref", "Semitones above the tonic, within an octave", TONIC, IntervalModOctave),
    define_pitch("tonint", "Interval from the tonic at or below the first note", TONIC_BELOW_FIRST_PITCH, Interval),
    define_pitch("inscale", "Whether the key signature has the note", ZERO,
        Custom(|pitch, _, note| note.key.contains_pitch(pitch as Pitch).into())),
    define_pitch("cpintfip", "Interval from the first note of the piece", FIRST_PITCH, Interval),
    define_pitch("cpintfib", "Interval from the last note on a downbeat, except on one", DOWNBEAT_PITCH, Interval),
    define_pitch("cpintfiph", "Interval from the first note of the phrase, except on it", PHRASE_START_PITCH, Interval),
    define_pitch("cpintflow", "Interval from the lowest note so far", LOWEST_PITCH, Interval),
    define_pitch("cpintfhigh", "Interval from the highest note so far", HIGHEST_PITCH, Interval),
    define_pitch("cpintfbar1", "Interval from the note a bar earlier", define_bar_reference::<1>(), Interval),
    define_pitch("cpintfbar2", "The same, two bars earlier", define_bar_reference::<2>(), Interval),
    define_pitch("cpintfbar4", "The same, four bars earlier", define_bar_reference::<4>(), Interval),
    define_pitch("cpintfbar8", "The same, eight bars earlier", define_bar_reference::<8>(), Interval),
    define_pitch("chord-degree", "Semitones above the chord's root, within an octave", CHORD_ROOT, IntervalModOctave),
    define_pitch("chord-tone", "Whether the chord has the note", CHORD_ROOT,
        Custom(|pitch, root, note| note.chord.is_some_and(|chord| chord.degrees.contains((pitch + 12 - root) as Pitch)).into())),
    define_pitch("topint", "In a slice, the interval from the top voice", TOP_VOICE_PITCH, Interval),
    define_pitch("topint-class", "The same, within an octave", TOP_VOICE_PITCH, IntervalModOctave),
    define_pitch("bassint", "In a slice, the interval from the bass", BASS_VOICE_PITCH, Interval),
    define_pitch("bassint-class", "The same, within an octave", BASS_VOICE_PITCH, IntervalModOctave),
    define_pitch("spacing", "In a slice, an inner voice's interval from the one above it", VOICE_ABOVE_PITCH, Interval),
    define_pitch("doubling", "In a slice, whether another voice has the pitch class", SOUNDING_PITCH_CLASSES, SET_MEMBERSHIP),
    define_pitch("parallel", "In a slice, whether it moves in fifths or octaves with another voice", PARALLEL_PITCH_CLASSES, SET_MEMBERSHIP),

    define_number("dur", "Duration", DURATION, |note, _| Some(to_quarter_notes(note.duration))),
    define_number("dur-ratio", "Duration over the last duration", DURATION,
        |note, context| compute_ratio(note.duration, context.previous_note()?.duration)),
    define_number("ioi", "Time since the last onset", ONSET,
        |note, context| Some(to_quarter_notes(note.onset - context.previous_note()?.onset))),
    define_number("bioi", "The same, or for the first note the time since the downbeat", ONSET,
        |note, context| Some(to_quarter_notes(note.compute_inter_onset(context.previous_note())))),
    define_number("ioi-ratio", "That time over the one before it", ONSET, measure_inter_onset_ratio),
    define_number("deltast", "The rest before the note", ONSET, measure_preceding_rest),
    define_number("posinbar", "Time since the downbeat", ONSET, |note, _| Some(to_quarter_notes(note.offset_in_bar))),
    define_number("posinbeat", "Time since the beat", ONSET,
        |note, _| Some(to_quarter_notes(note.offset_in_bar.rem_euclid(note.meter.pulse_length())))),
    define_number("posinphrase", "Time since the phrase began", ONSET, measure_offset_in_phrase),
    define_number("barin8", "The bar's place in each eight", ONSET, |note, _| Some(note.bar.rem_euclid(8) as f32)),
    define_number("chord-quality", "The chord's third, fifth and seventh", ONSET, |note, _| Some(note.chord?.degrees.bits().into())),
    define_number("chord-root", "Semitones from the tonic up to the chord's root", ONSET,
        |note, _| Some(((note.chord?.root + 12 - tonic_pitch_class(note)) % 12).into())),
    define_number("keysig", "Sharps in the key signature, or flats if negative", GIVEN, |note, _| Some(note.key.signature() as f32)),
    define_number("mode", "Semitones from the signature's major tonic up to the tonic: 0 major, 9 minor", GIVEN,
        |note, _| Some((note.key.mode as i32 * 7).rem_euclid(12) as f32)),
    define_number("referent", "The tonic's pitch class", GIVEN, |note, _| Some(tonic_pitch_class(note).into())),
    define_number("barlength", "The length of the bar", GIVEN, |note, _| Some(to_quarter_notes(note.meter.length()))),
    define_number("pulses", "The upper number of the time signature", GIVEN, |note, _| Some(note.meter.numerator() as f32)),
    define_number("phrase-number", "Phrases begun so far", GIVEN,
        |note, context| Some((context.phrase_count + u32::from(note.starts_phrase)) as f32)),
    define_number("voice", "In a slice, 0 for the top voice, 1 for the bass, and 2 onwards for the others", GIVEN,
        |note, _| Some(note.voice.into())),
    define_vertical("sonority", "The degrees that the other voices are known to sound",
        |note, context| Some(context.slice.collect_sonority(note, tonic_pitch_class(note)).bits().into())),
    define_vertical("figures", "The same, as intervals above the bass", measure_figured_bass),
    define_vertical("last-sonority", "The degrees of the slice before",
        |note, context| Some(context.slice.collect_previous_sonority(note, tonic_pitch_class(note)).bits().into())),
    define_vertical("top-motion", "The interval that the top voice moves by",
        |note, context| Some(context.slice.find_sounding_voice(TOP_VOICE, note)?.compute_motion(note) as f32)),
    define_vertical("bass-motion", "The interval that the bass moves by",
        |note, context| Some(context.slice.find_sounding_voice(BASS_VOICE, note)?.compute_motion(note) as f32)),

    define_test("fib", "Whether it is on the downbeat", ONSET, |note, _| note.offset_in_bar == Beats::ZERO),
    define_test("tactus", "Whether it is on a unit of the time signature", ONSET,
        |note, _| note.offset_in_bar.is_multiple_of(Beats::new(4, note.meter.denominator().into()))),
    define_test("beat", "Whether it is on a beat, of which 6/8 has two", ONSET,
        |note, _| note.offset_in_bar.is_multiple_of(note.meter.pulse_length())),
    define_test("crotchet", "Whether it is whole quarter notes from the first note", ONSET,
        |note, context| (note.onset - context.first_note.unwrap_or(*note).onset).is_multiple_of(Beats::QUARTER)),
    define_test("newchord", "Whether the chord has changed since the last note", ONSET,
        |note, context| note.chord != context.previous_note().and_then(|previous| previous.chord)),
    define_test("fiph", "Whether it starts a phrase", GIVEN, |note, _| note.starts_phrase),
    define_test("liph", "Whether it ends a phrase", GIVEN, |note, _| note.ends_phrase),
];

impl Feature {
    /// Returns the feature called `name`, or `None` if there is none.
    pub fn from_name(name: &str) -> Option<&'static Self> {
        FEATURES.iter().find(|feature| feature.name == name)
    }
}

/// The value that a pitch feature compares with, and the earlier pitches that it depends on.
struct PitchReference {
    lookback: Lookback,
    find_value: ReferenceFn,
}

impl PitchReference {
    const fn new(lookback: Lookback, find_value: ReferenceFn) -> Self {
        Self { lookback, find_value }
    }
}

const ZERO: PitchReference = PitchReference::new(Lookback::None, |_, _| Some(0));

const TONIC: PitchReference =
    PitchReference::new(Lookback::None, |note, _| Some(tonic_pitch_class(note).into()));

const CHORD_ROOT: PitchReference =
    PitchReference::new(Lookback::None, |note, _| Some(note.chord?.root.into()));

const PREVIOUS_PITCH: PitchReference = PitchReference::new(Lookback::PreviousNote, |_, context| {
    Some(context.previous_note()?.pitch.into())
});

const SECOND_PREVIOUS_PITCH: PitchReference =
    PitchReference::new(Lookback::PreviousTwoNotes, |_, context| {
        Some(context.second_previous_note()?.pitch.into())
    });

const FIRST_PITCH: PitchReference =
    PitchReference::new(Lookback::FirstNote, |_, context| Some(context.first_note?.pitch.into()));

/// The highest tonic that is not above the first note.
const TONIC_BELOW_FIRST_PITCH: PitchReference =
    PitchReference::new(Lookback::FirstNote, |note, context| {
        let first_pitch = i32::from(context.first_note?.pitch);
        Some(first_pitch - (first_pitch - i32::from(tonic_pitch_class(note))).rem_euclid(12))
    });

/// Undefined for a note that is itself on a downbeat.
const DOWNBEAT_PITCH: PitchReference = PitchReference::new(Lookback::Downbeat, |note, context| {
    if note.offset_in_bar == Beats::ZERO { None } else { context.downbeat_pitch.map(i32::from) }
});

/// Undefined for a note that itself starts a phrase.
const PHRASE_START_PITCH: PitchReference =
    PitchReference::new(Lookback::PhraseStart, |note, context| {
        if note.starts_phrase { None } else { Some(context.phrase_start?.pitch.into()) }
    });

const LOWEST_PITCH: PitchReference =
    PitchReference::new(Lookback::PitchRange, |_, context| context.lowest_pitch.map(i32::from));

const HIGHEST_PITCH: PitchReference =
    PitchReference::new(Lookback::PitchRange, |_, context| context.highest_pitch.map(i32::from));

const TOP_VOICE_PITCH: PitchReference =
    PitchReference::new(Lookback::OtherVoices, |note, context| {
        Some(context.slice.find_sounding_voice(TOP_VOICE, note)?.pitch.into())
    });

const BASS_VOICE_PITCH: PitchReference =
    PitchReference::new(Lookback::OtherVoices, |note, context| {
        Some(context.slice.find_sounding_voice(BASS_VOICE, note)?.pitch.into())
    });

const VOICE_ABOVE_PITCH: PitchReference =
    PitchReference::new(Lookback::OtherVoices, |note, context| {
        Some(context.slice.find_voice_above(note)?.pitch.into())
    });

/// A bit mask of the pitch classes that the other voices sound.
const SOUNDING_PITCH_CLASSES: PitchReference =
    PitchReference::new(Lookback::OtherVoices, |note, context| {
        Some(context.slice.collect_sonority(note, 0).bits().into())
    });

/// A bit mask of the pitch classes that would form parallel fifths or octaves.
const PARALLEL_PITCH_CLASSES: PitchReference =
    PitchReference::new(Lookback::OtherVoices, |note, context| {
        Some(context.slice.find_parallels(note).bits().into())
    });

/// Tests whether the pitch is in a reference that is a bit mask of pitch classes.
const SET_MEMBERSHIP: PitchComparison = Custom(|pitch, mask, _| (mask >> (pitch % 12)) & 1);

/// Defines a reference to the pitch of the latest note that had started `BAR_COUNT` bars earlier.
const fn define_bar_reference<const BAR_COUNT: i64>() -> PitchReference {
    PitchReference::new(Lookback::RecentBars, |note, context| {
        Some(context.find_note_at(note.onset - note.meter.length() * BAR_COUNT)?.pitch.into())
    })
}

/// Measures the inter-onset interval that ends at `note`, divided by the preceding one.
fn measure_inter_onset_ratio(note: &Event, context: &FeatureContext) -> Option<f32> {
    let previous_onset = context.previous_note()?.onset;
    let previous_interval = previous_onset - context.second_previous_note()?.onset;
    compute_ratio(note.onset - previous_onset, previous_interval)
}

/// Measures the rest before `note` in quarter notes. For the first note it starts at the downbeat.
fn measure_preceding_rest(note: &Event, context: &FeatureContext) -> Option<f32> {
    let rest =
        context.previous_note().map_or(note.offset_in_bar, |previous| note.onset - previous.end());
    Some(to_quarter_notes(rest))
}

/// Measures the time from the start of the phrase to `note`, in quarter notes.
fn measure_offset_in_phrase(note: &Event, context: &FeatureContext) -> Option<f32> {
    let phrase_onset = match &context.phrase_start {
        Some(phrase_start) if !note.starts_phrase => phrase_start.onset,
        _ => note.onset,
    };
    Some(to_quarter_notes(note.onset - phrase_onset))
}

/// Measures the other voices' intervals above the bass, as a bit mask. Returns `None` unless the
/// bass is known to sound.
fn measure_figured_bass(note: &Event, context: &FeatureContext) -> Option<f32> {
    let bass_pitch = context.slice.find_sounding_voice(BASS_VOICE, note)?.pitch;
    Some(context.slice.collect_sonority(note, bass_pitch).bits().into())
}

fn tonic_pitch_class(note: &Event) -> Pitch {
    note.key.tonic.pitch_class()
}

fn to_quarter_notes(length: Beats) -> f32 {
    length.to_f64() as f32
}

/// Returns `numerator / denominator`, or `None` unless `denominator` is positive. Conversion to
/// single precision removes the rounding error, so equal ratios compare equal.
fn compute_ratio(numerator: Beats, denominator: Beats) -> Option<f32> {
    if denominator <= Beats::ZERO {
        return None;
    }
    Some((numerator.to_f64() / denominator.to_f64()) as f32)
}

/// Defines a feature that compares the pitch with `reference`.
const fn define_pitch(
    name: &'static str,
    description: &'static str,
    reference: PitchReference,
    comparison: PitchComparison,
) -> Feature {
    Feature {
        name,
        description,
        target: Some(Target::Pitch),
        measurement: Measurement::Pitch { find_reference: reference.find_value, comparison },
        lookback: reference.lookback,
    }
}

/// Defines a numeric feature that depends on no pitch.
const fn define_number(
    name: &'static str,
    description: &'static str,
    target: Option<Target>,
    measure: NumberFn,
) -> Feature {
    let measurement = Measurement::Number(measure);
    Feature { name, description, target, measurement, lookback: Lookback::None }
}

/// Defines a numeric feature that depends on the pitches of the other voices at the note's onset.
const fn define_vertical(
    name: &'static str,
    description: &'static str,
    measure: NumberFn,
) -> Feature {
    Feature { lookback: Lookback::OtherVoices, ..define_number(name, description, ONSET, measure) }
}

/// Defines a Boolean feature that depends on no pitch.
const fn define_test(
    name: &'static str,
    description: &'static str,
    target: Option<Target>,
    test: TestFn,
) -> Feature {
    let measurement = Measurement::Test(test);
    Feature { name, description, target, measurement, lookback: Lookback::None }
}
