//! Parsing of the measures of one part. Times are relative to the start of their measure.

use bob_music::{Beats, EndingPasses, Feel, Key, Meter, Note};
use roxmltree::Node;

use super::attributes::{
    TranspositionInterval, parse_divisions, parse_key, parse_meter, parse_transposition,
};
use super::bar_remarks::BarRemarks;
use super::chord_timing::{ChordSymbol, MeasureChords};
use super::expression::{parse_feel_direction, parse_metronome, parse_swing, parse_tempo_text};
use super::harmony::{Harmony, parse_harmony};
use super::measure_style::MeasureStyles;
use super::navigation::BarMarks;
use super::note::{
    PlaceholderNotes, apply_notations, compute_notated_duration, parse_dynamics_percentage,
    parse_pitch,
};
use super::xml::{ElementExt, create_missing_child_error, create_value_error};
use crate::error::{Result, quote_excerpt};
use crate::midi_values::parse_dynamic_marking;
use crate::remark::RemarkCollector;

/// The maximum number of voices per part. Each further voice replaces the last.
const MAX_VOICE_COUNT: usize = 64;

/// The contents of one measure of one part.
#[derive(Default)]
pub(super) struct Measure {
    pub(super) length: Beats,
    /// Whether the measure has `implicit="yes"`, which excludes it from the bar numbering.
    pub(super) is_implicit: bool,
    pub(super) meter: Option<Meter>,
    /// The key at sounding pitch, if the measure sets one.
    pub(super) key: Option<Key>,
    /// Each note with the index of its staff.
    pub(super) notes: Vec<(u8, Note)>,
    pub(super) harmony: MeasureChords,
    /// Each tempo change, in quarter notes per minute.
    pub(super) tempos: Vec<(Beats, f64)>,
    /// The measure repeat signs, as [`MeasureStyles::iter_measure_repeats`] lists them.
    pub(super) measure_repeats: Vec<(Option<u8>, usize)>,
}

/// A voice of a part, and the staff on which it first occurred.
struct VoiceEntry<'a> {
    name: &'a str,
    staff_index: u8,
}

/// The state that persists from one measure of a part to the next.
pub(super) struct PartReader<'a, 'remarks> {
    remarks: BarRemarks<'remarks>,
    placeholders: PlaceholderNotes,
    styles: MeasureStyles<'a>,
    /// The part's current meter, which gives the length of a measure without notes.
    meter: Meter,
    divisions_per_beat: f64,
    written_key: Key,
    transposition: TranspositionInterval,
    velocity: u8,
    /// The passes of the ending that is open, which are empty if there is none.
    open_ending: EndingPasses,
    voices: Vec<VoiceEntry<'a>>,
    /// The first feel that a direction names.
    pub(super) feel: Option<Feel>,
    pub(super) has_unpitched_notes: bool,
    /// The current position in the measure.
    time: Beats,
    /// The onset of the last note, which the other notes of its chord share.
    chord_onset: Beats,
    /// The total by which exact tuplet durations have exceeded the file's rounded durations since
    /// the start of the measure or the last `<backup>`.
    rounding_correction: Beats,
}

impl<'a, 'remarks> PartReader<'a, 'remarks> {
    pub(super) fn new(
        placeholders: PlaceholderNotes,
        remarks: &'remarks mut RemarkCollector,
    ) -> Self {
        Self {
            remarks: BarRemarks { collector: remarks, bar_index: 0 },
            placeholders,
            styles: MeasureStyles::default(),
            meter: Meter::default(),
            divisions_per_beat: 1.0,
            written_key: Key::default(),
            transposition: TranspositionInterval::default(),
            velocity: Note::MEZZO_FORTE,
            open_ending: EndingPasses::default(),
            voices: Vec::new(),
            feel: None,
            has_unpitched_notes: false,
            time: Beats::ZERO,
            chord_onset: Beats::ZERO,
            rounding_correction: Beats::ZERO,
        }
    }

    /// Reads the children of `element` as the part's next measure, and merges its navigation marks
    /// into `marks`, which all parts share.
    pub(super) fn read_measure(
        &mut self,
        element: Node<'a, '_>,
        marks: &mut BarMarks<'a>,
    ) -> Result<Measure> {
        let is_implicit = element.attribute("implicit") == Some("yes");
        let mut measure = Measure { is_implicit, ..Measure::default() };
        self.time = Beats::ZERO;
        self.chord_onset = Beats::ZERO;
        self.rounding_correction = Beats::ZERO;
        if !self.open_ending.is_empty() {
            marks.signs.ending = self.open_ending;
        }
        for child in element.iter_elements() {
            match child.local_name() {
                "note" => self.read_note(child, &mut measure)?,
                "backup" => {
                    let duration = self.parse_duration(child, child.find_child("duration"))?;
                    measure.harmony.attach_to_note(self.chord_onset, self.time, &mut self.remarks);
                    let correction = std::mem::take(&mut self.rounding_correction);
                    let time = self.time - correction - duration;
                    self.time = time.max(Beats::ZERO).remove_rounding_error();
                }
                "forward" => {
                    let duration = self.parse_duration(child, child.find_child("duration"))?;
                    self.advance_time(duration, &mut measure);
                }
                "attributes" => self.read_attributes(child, &mut measure)?,
                "barline" => {
                    let is_at_start = measure.length == Beats::ZERO;
                    marks.read_barline(
                        child,
                        is_at_start,
                        &mut self.open_ending,
                        &mut self.remarks,
                    );
                }
                "direction" => self.read_direction(child, &mut measure, marks)?,
                "sound" => self.read_sound(child, self.time, &mut measure, marks),
                "harmony" => self.read_harmony(child, &mut measure)?,
                _ => {}
            }
            measure.length = measure.length.max(self.time.remove_rounding_error());
        }
        let end = if measure.length > Beats::ZERO { measure.length } else { self.meter.length() };
        measure.harmony.finish(end, &mut self.remarks);
        measure.measure_repeats = self.styles.iter_measure_repeats().collect();
        self.remarks.bar_index += 1;
        Ok(measure)
    }

    /// Moves past a note, rest or `<forward>` of `duration`, to which any pending chords belong.
    fn advance_time(&mut self, duration: Beats, measure: &mut Measure) {
        if duration > Beats::ZERO {
            measure.harmony.attach_to_note(self.time, self.time + duration, &mut self.remarks);
            self.time += duration;
        }
    }

    fn convert_to_beats(&self, divisions: f64) -> Beats {
        Beats::from_f64(divisions / self.divisions_per_beat)
    }

    /// Parses `duration`, the `<duration>` child of `parent`. Fails if it is missing or negative.
    fn parse_duration(&self, parent: Node, duration: Option<Node>) -> Result<Beats> {
        let element = duration.ok_or_else(|| create_missing_child_error(parent, "duration"))?;
        match element.parse_text()? {
            divisions @ 0.0.. => Ok(self.convert_to_beats(divisions)),
            _ => Err(create_value_error(element, "a number of 0 or more")),
        }
    }

    /// Returns the time of a `<direction>` or `<harmony>` element, including its `<offset>`.
    fn compute_offset_time(&self, element: Node) -> Result<Beats> {
        Ok(self.time + self.convert_to_beats(element.parse_child("offset")?.unwrap_or(0.0)))
    }

    /// Reads a `<note>` element. Grace notes are ignored. Rests, cue notes, slashes and unpitched
    /// notes only advance the time.
    fn read_note(&mut self, element: Node<'a, '_>, measure: &mut Measure) -> Result<()> {
        let mut note = Note { velocity: self.velocity, ..Note::default() };
        let mut pitch_element = None;
        let mut duration_element = None;
        let mut time_modification = None;
        let mut voice_name = "1";
        let mut staff_index = 0;
        let mut continues_chord = false;
        let mut is_cue = false;
        let mut notehead = "";
        for child in element.iter_elements() {
            match child.local_name() {
                "grace" => return Ok(()),
                "pitch" => pitch_element = Some(child),
                "unpitched" => self.has_unpitched_notes = true,
                "duration" => duration_element = Some(child),
                "chord" => continues_chord = true,
                "cue" => is_cue = true,
                "tie" => note.open_tie |= child.attribute("type") == Some("start"),
                "voice" => voice_name = child.trimmed_text(),
                "staff" if !child.trimmed_text().is_empty() => {
                    staff_index = child.parse_text::<u8>()?.saturating_sub(1)
                }
                "notehead" => notehead = child.trimmed_text(),
                "time-modification" => time_modification = Some(child),
                "notations" => apply_notations(child, &mut note),
                _ => {}
            }
        }
        let stated_duration = self.parse_duration(element, duration_element)?;
        note.duration = self.correct_duration(stated_duration, element, time_modification);
        if !continues_chord {
            self.chord_onset = self.time;
            self.advance_time(note.duration, measure);
            self.rounding_correction += note.duration - stated_duration;
        } else if note.open_tie {
            // The tie must reach the next chord, even if this note is shorter than its own chord.
            note.duration = note.duration.max(self.time - self.chord_onset);
        }
        let Some(pitch_element) = pitch_element else { return Ok(()) };
        if is_cue
            || self.placeholders.contains_notehead(notehead)
            || self.styles.is_slash(staff_index, voice_name)
        {
            return Ok(());
        }
        if note.duration <= Beats::ZERO {
            self.remarks.add("ignored a note whose <duration> is 0");
            return Ok(());
        }
        let (pitch, name) = parse_pitch(pitch_element, self.transposition)?;
        note.pitch = pitch;
        note.spelling = Some(name);
        note.onset = self.chord_onset.remove_rounding_error();
        if let Some(velocity) = element.attribute("dynamics").and_then(parse_dynamics_percentage) {
            note.velocity = velocity;
        }
        let (staff_index, voice) = self.resolve_staff_and_voice(voice_name, staff_index);
        measure.notes.push((staff_index, Note { voice, ..note }));
        Ok(())
    }

    /// Returns the notated duration of the `<note>` `element` if `stated_duration` is that duration
    /// rounded to the file's divisions, and `stated_duration` otherwise.
    fn correct_duration(
        &self,
        stated_duration: Beats,
        element: Node,
        time_modification: Option<Node>,
    ) -> Beats {
        let may_be_rounded =
            time_modification.is_some() || !stated_duration.is_multiple_of(Beats::new(1, 32));
        if may_be_rounded
            && let Some(notated_duration) = compute_notated_duration(element, time_modification)
        {
            let error =
                (notated_duration - stated_duration).max(stated_duration - notated_duration);
            if error < self.convert_to_beats(1.0).min(stated_duration.scale_by(1, 8)) {
                return notated_duration;
            }
        }
        stated_duration
    }

    /// Returns the staff index and the voice index within that staff for a note. A voice stays on
    /// the staff where it first occurred, except voice "1", because some files number the voices of
    /// each staff from 1.
    fn resolve_staff_and_voice(&mut self, name: &'a str, staff_index: u8) -> (u8, u8) {
        let is_match = |voice: &VoiceEntry| {
            voice.name == name && (voice.staff_index == staff_index || name != "1")
        };
        let entry_index = self.voices.iter().position(is_match).unwrap_or_else(|| {
            self.voices.truncate(MAX_VOICE_COUNT - 1);
            self.voices.push(VoiceEntry { name, staff_index });
            self.voices.len() - 1
        });
        let staff_index = self.voices[entry_index].staff_index;
        let earlier_voices = self.voices[..entry_index].iter();
        let voice_index = earlier_voices.filter(|voice| voice.staff_index == staff_index).count();
        (staff_index, voice_index as u8)
    }

    fn read_attributes(&mut self, element: Node<'a, '_>, measure: &mut Measure) -> Result<()> {
        if let Some(divisions_element) = element.find_child("divisions") {
            self.divisions_per_beat = parse_divisions(divisions_element)?;
        }
        if let Some(transpose_element) = element.find_child("transpose") {
            self.transposition = parse_transposition(transpose_element)?;
        }
        if let Some(key) = element.find_child("key").and_then(parse_key) {
            self.written_key = key;
            let sounding_signature = key.signature() + self.transposition.fifths;
            measure.key = Some(Key::from_signature(sounding_signature, key.mode));
        } else if element.find_child("key").is_some() {
            self.remarks.add("ignored a key signature that has no valid <fifths>");
        }
        if let Some(time_element) = element.find_child("time") {
            measure.meter = parse_meter(time_element)?;
            self.meter = measure.meter.unwrap_or(self.meter);
        }
        for style_element in element.find_children("measure-style") {
            self.styles.apply_element(style_element);
        }
        Ok(())
    }

    fn read_harmony(&mut self, element: Node, measure: &mut Measure) -> Result<()> {
        let fifths = self.transposition.fifths;
        let chord = match parse_harmony(element, self.written_key, fifths, &mut self.remarks)? {
            Harmony::Chord(chord) => Some(chord),
            Harmony::NoChord => None,
            Harmony::Ignored => return Ok(()),
        };
        let time = self.compute_offset_time(element)?;
        let staff_number = element.parse_child("staff").ok().flatten().unwrap_or(1);
        let has_offset = time != self.time;
        measure.harmony.push_symbol(ChordSymbol { chord, time, has_offset, staff_number });
        Ok(())
    }

    fn read_direction(
        &mut self,
        element: Node<'a, '_>,
        measure: &mut Measure,
        marks: &mut BarMarks<'a>,
    ) -> Result<()> {
        let time = self.compute_offset_time(element)?;
        let sound_element = element.find_child("sound");
        let has_sound_tempo = sound_element.and_then(parse_sound_tempo).is_some();
        let mut text = String::new();
        let mut metronome_tempo = None;
        let mut has_jump_symbol = false;
        for child in element.find_children("direction-type").flat_map(ElementExt::iter_elements) {
            match child.local_name() {
                "words" => {
                    text.extend([child.trimmed_text(), " "]);
                    self.feel = self.feel.or_else(|| parse_feel_direction(child.trimmed_text()));
                }
                "segno" | "coda" => has_jump_symbol = true,
                "dynamics" => {
                    let mut markings = child.iter_elements().map(ElementExt::local_name);
                    self.velocity =
                        markings.find_map(parse_dynamic_marking).unwrap_or(self.velocity);
                }
                "metronome" if !has_sound_tempo => {
                    metronome_tempo = parse_metronome(child, &mut self.remarks).or(metronome_tempo);
                }
                _ => {}
            }
        }
        let text = text.trim();
        if let Some(tempo) = metronome_tempo.or_else(|| parse_tempo_text(text)) {
            measure.tempos.push((time, tempo));
        }
        if has_jump_symbol || !text.is_empty() {
            marks.read_direction(element, text, self.time == Beats::ZERO, &mut self.remarks);
        }
        if let Some(sound_element) = sound_element {
            self.read_sound(sound_element, time, measure, marks);
        }
        Ok(())
    }

    /// Reads the playback attributes of a `<sound>` element at `time`.
    fn read_sound(
        &mut self,
        element: Node<'a, '_>,
        time: Beats,
        measure: &mut Measure,
        marks: &mut BarMarks<'a>,
    ) {
        if let Some(tempo) = parse_sound_tempo(element) {
            measure.tempos.push((time, tempo));
        } else if let Some(text) = element.attribute("tempo") {
            self.remarks.add(format_args!("ignored the invalid tempo {}", quote_excerpt(text)));
        }
        let velocity = element.attribute("dynamics").and_then(parse_dynamics_percentage);
        self.velocity = velocity.unwrap_or(self.velocity);
        self.feel = self.feel.or_else(|| parse_swing(element));
        marks.read_attributes(element, &mut self.remarks);
    }
}

/// Returns the `tempo` of a `<sound>` element, or `None` unless it is a positive number.
fn parse_sound_tempo(element: Node) -> Option<f64> {
    let tempo: f64 = element.attribute("tempo")?.trim().replace(',', ".").parse().ok()?;
    (tempo.is_finite() && tempo > 0.0).then_some(tempo)
}
