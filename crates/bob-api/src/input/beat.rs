//! Moving a take onto a beat grid, when its file does not supply one.

use bob_jam::Form;
use bob_music::{
    Bar, Beats, Chart, Meter, Part, Performance, PlayedBeats, PlayedNote, Seconds, TempoMap,
    TimedNote, find_melody_part,
};
use bob_transcribe::{
    BeatConfidence, BeatEstimate, BeatGrid, TempoHint, detect_count_in, extract_solo_line,
    is_sequenced, track_beats,
};

use crate::context::TaskContext;
use crate::error::{InputError, Result, UsageError};
use crate::options::beat::BeatOptions;
use crate::warning::WarningKind;

/// Onsets are delayed by this much before their chord is looked up, because a jazz player arrives an
/// eighth note early as often as on the beat.
const CHORD_ANTICIPATION_BEATS: PlayedBeats = PlayedBeats(0.6);

/// The last note may overrun a bar line by this much without adding a bar.
pub(crate) const END_OVERRUN_BEATS: PlayedBeats = PlayedBeats(0.25);

/// Sounds that are closer together than this are one beat of a count-in.
const SIMULTANEITY_SECONDS: Seconds = Seconds(0.1);

/// In choosing a downbeat, a note's weight is its duration up to this limit.
const MAX_NOTE_WEIGHT_BEATS: PlayedBeats = PlayedBeats(2.0);

/// The score of a note in the first beat of a bar, where a chord tone scores 1.
const FIRST_BEAT_SCORE: f64 = 0.2;

/// Aligns one take with its beat.
pub(super) struct BeatAligner<'a> {
    pub options: &'a BeatOptions,
    /// The times of the first percussive sounds, or `None` if the take is not a recording.
    pub tap_seconds: Option<&'a [Seconds]>,
    /// The chart that the take was played over, if one was given.
    pub form: Option<&'a Form>,
    /// The take's location, for warnings.
    pub location: &'a str,
    pub context: &'a TaskContext,
}

/// The beat of a take.
struct TrackedBeat {
    estimate: BeatEstimate,
    /// Notes up to this time belong to the count-in. It is negative infinity if none do.
    count_in_end_seconds: Seconds,
}

impl BeatAligner<'_> {
    /// Replaces `take` with its melody part on a new beat grid, and returns whether it did so. A MIDI
    /// take keeps its own grid unless the options say otherwise. On an error, `take` is unchanged.
    pub(super) fn align_take(&self, take: &mut Performance) -> Result<bool> {
        let Some(part_index) = find_melody_part(&take.parts) else { return Ok(false) };
        let part = &take.parts[part_index];
        let meter = match self.form {
            Some(form) => form.resolve_bar(form.pickup_bar_count()).meter,
            None => take.chart.bars[0].meter,
        };
        let is_swung = self.form.map_or(take.chart.feel.unwrap_or_default(), Form::feel).is_swung();
        let line = extract_solo_line(&part.notes);

        let BeatOptions { has_click, has_no_click, count_in_beats, tempo } = *self.options;
        if self.tap_seconds.is_none() && !has_no_click && count_in_beats.is_none() {
            if !has_click && is_off_grid(&line, &take.chart, meter, is_swung) {
                self.context.report_warning(self.location, WarningKind::OffGrid);
            }
            return Ok(false);
        }

        let beat = self.track_beat(take, &line, meter, is_swung)?;
        // A count-in fixes the tempo and the bar, however freely the solo is played over them.
        if beat.estimate.confidence == BeatConfidence::Low && count_in_beats.is_none() {
            return Err(UsageError::NoSteadyBeat { tempo }.into());
        }
        let aligned = self.build_aligned_take(&take.chart, part, &beat, meter)?;
        if !has_click {
            let kind = describe_estimate(&beat.estimate, &aligned.chart);
            self.context.report_warning(self.location, kind);
        }
        *take = aligned;
        Ok(true)
    }

    /// Finds the beat of `line`, the solo line of `take`, from the click, the count-in or its onsets.
    fn track_beat(
        &self,
        take: &Performance,
        line: &[PlayedNote],
        meter: Meter,
        is_swung: bool,
    ) -> Result<TrackedBeat> {
        let chart_tempo = self
            .form
            .map(|form| &form.chart().tempo_map)
            .filter(|tempo_map| tempo_map.is_stated())
            .map(|tempo_map| tempo_map.find_tempo_at(PlayedBeats::ZERO));
        if self.options.has_click {
            let tempo = self.options.tempo.or(chart_tempo).ok_or(UsageError::ClickWithoutTempo)?;
            let estimate = BeatEstimate {
                tempo_map: TempoMap::from_tempo(tempo),
                is_downbeat_known: true,
                confidence: BeatConfidence::High,
            };
            return Ok(TrackedBeat { estimate, count_in_end_seconds: Seconds::NEG_INFINITY });
        }
        if !has_even_beats(meter) {
            return Err(UsageError::UnevenMeter { meter }.into());
        }

        let mut onset_seconds: Vec<_> =
            line.iter().map(|note| take.chart.tempo_map.beats_to_seconds(note.onset)).collect();
        let mut count_in_end_seconds = Seconds::NEG_INFINITY;
        let hint = if let Some(beat_count) = self.options.count_in_beats {
            let (hint, end_seconds) =
                self.find_count_in(take, &onset_seconds, beat_count, meter)?;
            count_in_end_seconds = end_seconds;
            onset_seconds.retain(|&seconds| seconds > end_seconds);
            if onset_seconds.is_empty() {
                return Err(InputError::NoNotesAfterCountIn.into());
            }
            hint
        } else if let Some(tempo) = self.options.tempo {
            TempoHint::Approximate(tempo)
        } else {
            chart_tempo.map_or(TempoHint::None, TempoHint::Suggested)
        };
        let estimate = track_beats(&onset_seconds, hint, meter.pulse_length(), is_swung);
        Ok(TrackedBeat { estimate, count_in_end_seconds })
    }

    /// Detects a count-in in the drum parts, or else among the taps and the solo's own onsets. Returns
    /// its tempo hint, and the time in seconds up to which the solo's notes are part of it.
    fn find_count_in(
        &self,
        take: &Performance,
        onset_seconds: &[Seconds],
        beat_count: usize,
        meter: Meter,
    ) -> Result<(TempoHint, Seconds)> {
        let detect =
            |seconds: &[Seconds]| detect_count_in(seconds, beat_count, meter.pulse_length());
        let drum_seconds: Vec<_> = take
            .parts
            .iter()
            .filter(|part| part.instrument.is_drum_kit)
            .flat_map(|part| &part.notes)
            .map(|note| take.chart.tempo_map.beats_to_seconds(note.onset))
            .collect();
        if let Some((hint, _)) = detect(&drum_seconds) {
            return Ok((hint, Seconds::NEG_INFINITY));
        }
        let mut sound_seconds = [self.tap_seconds.unwrap_or_default(), onset_seconds].concat();
        sound_seconds.sort_by(Seconds::total_cmp);
        sound_seconds.dedup_by(|next, previous| *next - *previous < SIMULTANEITY_SECONDS);
        let (hint, last_count_seconds) =
            detect(&sound_seconds).ok_or(InputError::CountInNotFound { beat_count })?;
        Ok((hint, last_count_seconds + SIMULTANEITY_SECONDS))
    }

    /// Moves the notes of `part` from the tempo map of `file_chart` to that of `beat`, and gives them
    /// bars that start at beat 0.
    fn build_aligned_take(
        &self,
        file_chart: &Chart,
        part: &Part<PlayedNote>,
        beat: &TrackedBeat,
        meter: Meter,
    ) -> Result<Performance> {
        let TrackedBeat { estimate, count_in_end_seconds } = beat;
        let to_seconds = |beats: PlayedBeats| file_chart.tempo_map.beats_to_seconds(beats);
        let move_note = |note: &PlayedNote| {
            let [onset, end, pedal_end] =
                [PlayedBeats::ZERO, note.duration, note.duration + note.pedal_duration].map(
                    |offset| estimate.tempo_map.seconds_to_beats(to_seconds(note.onset + offset)),
                );
            PlayedNote { onset, duration: end - onset, pedal_duration: pedal_end - end, ..*note }
        };
        let mut notes: Vec<_> = part
            .notes
            .iter()
            .filter(|note| to_seconds(note.onset) > *count_in_end_seconds)
            .map(move_note)
            .collect();

        let origin = if estimate.is_downbeat_known {
            find_pickup_start(&notes, meter)
        } else {
            estimate_downbeat(&notes, meter, self.form)
        };
        if notes[0].onset + PlayedNote::ANTICIPATION_BEATS < origin.to_played() {
            return Err(InputError::PickupTooLong.into());
        }
        for note in &mut notes {
            note.onset -= origin.to_played();
        }

        let mut chart = Chart {
            tempo_map: estimate.tempo_map.with_origin_beat(origin.to_played()),
            feel: file_chart.feel,
            ..Chart::default()
        };
        if estimate.is_downbeat_known && origin < Beats::ZERO {
            chart.push_bar(Bar { length: Beats::ZERO - origin, ..Bar::from_meter(meter) });
        }
        chart.push_bar(Bar::from_meter(meter));
        let end = notes
            .iter()
            .map(|note| note.end() - END_OVERRUN_BEATS)
            .fold(PlayedBeats::ZERO, PlayedBeats::max);
        chart.extend_to_length(end.to_written());
        let parts = vec![part.with_notes(notes)];
        chart.resolve_keys(&parts, false);
        Ok(Performance { chart, parts })
    }
}

fn has_even_beats(meter: Meter) -> bool {
    meter.length().is_multiple_of(meter.pulse_length())
}

/// Returns whether `line` was played by hand and does not follow the beat grid of `chart`.
fn is_off_grid(line: &[PlayedNote], chart: &Chart, meter: Meter, is_swung: bool) -> bool {
    let onsets: Vec<_> = line.iter().map(|note| note.onset).collect();
    if !has_even_beats(meter) || is_sequenced(&onsets, &BeatGrid::from_chart(chart)) {
        return false;
    }
    let tempo = chart.compute_mean_tempo();
    let steady_seconds: Vec<_> = onsets.iter().map(|onset| onset.to_seconds_at(tempo)).collect();
    let estimate =
        track_beats(&steady_seconds, TempoHint::Click(tempo), meter.pulse_length(), is_swung);
    estimate.confidence == BeatConfidence::Low
}

/// Returns the start of the beat that contains the first of `notes`.
fn find_first_beat(notes: &[PlayedNote], meter: Meter) -> Beats {
    let onset = (notes[0].onset + PlayedNote::ANTICIPATION_BEATS).to_written();
    meter.pulse_length() * onset.count_steps(meter.pulse_length())
}

/// Returns the first note's beat if it is in the bar before beat 0, and otherwise the nearest limit.
fn find_pickup_start(notes: &[PlayedNote], meter: Meter) -> Beats {
    find_first_beat(notes, meter).clamp(meter.pulse_length() - meter.length(), Beats::ZERO)
}

/// Returns the start of the bar that contains the first note. It is the candidate for which the notes
/// best fit the chords of `form`, and long notes most often fall on the first beat of a bar.
fn estimate_downbeat(notes: &[PlayedNote], meter: Meter, form: Option<&Form>) -> Beats {
    let first_beat = find_first_beat(notes, meter);
    let score_origin = |origin: Beats| {
        let score_note = |note: &PlayedNote| {
            let time = (note.onset + CHORD_ANTICIPATION_BEATS).to_written() - origin;
            let fits_chord = form.is_some_and(|form| is_chord_tone(note, time, form));
            let is_on_first_beat = time.rem_euclid(meter.length()) < meter.pulse_length();
            note.duration.min(MAX_NOTE_WEIGHT_BEATS).to_f64()
                * (f64::from(fits_chord) + FIRST_BEAT_SCORE * f64::from(is_on_first_beat))
        };
        notes.iter().map(score_note).sum::<f64>() + f64::from(origin == first_beat)
    };
    meter
        .iter_pulses()
        .map(|pulse| first_beat - pulse)
        .max_by(|&a, &b| score_origin(a).total_cmp(&score_origin(b)))
        .unwrap_or(first_beat)
}

/// Returns whether `note` is in the chord at `time`, which is measured from the first chorus's start.
fn is_chord_tone(note: &PlayedNote, time: Beats, form: &Form) -> bool {
    let time = time + form.resolve_bar(form.pickup_bar_count()).start;
    let changes = form.iter_bar_chords(form.find_bar_index(time.to_played()));
    let chord = changes.take_while(|(onset, _)| *onset <= time).last().and_then(|(_, chord)| chord);
    chord.is_some_and(|chord| chord.chord_tones().contains(note.pitch))
}

fn describe_estimate(estimate: &BeatEstimate, chart: &Chart) -> WarningKind {
    let first_full_bar = chart.bars[usize::from(chart.has_pickup())];
    WarningKind::BeatEstimated {
        tempo: chart.compute_mean_tempo(),
        downbeat_seconds: chart.tempo_map.beats_to_seconds(first_full_bar.start.to_played()),
        is_confident: estimate.confidence == BeatConfidence::High,
        is_downbeat_known: estimate.is_downbeat_known,
    }
}
