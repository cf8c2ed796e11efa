//! Conversion of the events of a MIDI file to performances.

use std::collections::HashMap;
use std::fmt;

use bob_music::{
    Bar, Beats, Chart, Chord, Instrument, Key, KeyEvent, Meter, Mode, NoteRecorder, Part,
    Performance, PlayedBeats, PlayedNote, Seconds, TempoMap,
};
use encoding_rs::WINDOWS_1252;

use super::constants::{
    CHORD_PREFIX, DRUM_CHANNEL, FEEL_PREFIX, MICROSECONDS_PER_MINUTE, controller, meta, status,
};
use super::events::{MidiFile, TrackEvent, visit_events};
use crate::chart_editing::try_push_bar;
use crate::decoding::decode_text;
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::{Music, Piece};
use crate::remark::RemarkCollector;

const CHANNEL_COUNT: usize = 16;
/// The maximum number of bytes of an invalid meta event that a remark quotes.
const MAX_QUOTED_BYTES: usize = 4;
/// The time by which a note may extend past the last bar line without adding a bar.
const MAX_OVERHANG_BEATS: PlayedBeats = PlayedBeats(0.25);
/// The time by which the chart must extend past every onset, so that each note starts in a bar.
const ONSET_MARGIN_BEATS: PlayedBeats = PlayedBeats(1e-3);

/// Reads a MIDI file. Formats 0 and 1 hold one piece, and format 2 holds one piece per track.
pub(crate) fn read_sequences(bytes: &[u8]) -> Result<Vec<Piece>> {
    let file = MidiFile::parse_chunks(bytes)?;
    let tick_rate = TickRate::from_division(file.division)?;
    match file.format {
        0 | 1 => match read_piece(&file.tracks, 1, tick_rate) {
            Piece { music: Err(error), .. } => Err(error),
            piece => Ok(vec![piece]),
        },
        2 => Ok((1..)
            .zip(&file.tracks)
            .map(|(number, track)| read_piece(&[track], number, tick_rate))
            .collect()),
        format => Err(ReadError::new_unsupported(format!(
            "unsupported MIDI format {format}: expected 0, 1 or 2"
        ))),
    }
}

/// The number of ticks in the file's unit of time.
#[derive(Clone, Copy)]
enum TickRate {
    PerQuarterNote(f64),
    PerSecond(f64),
}

impl TickRate {
    /// Decodes the header's `division`. Fails if it is zero.
    fn from_division(division: u16) -> Result<Self> {
        if division == 0 {
            return Err(ReadError::new_malformed(
                "invalid time division 0 in the MIDI header: expected at least 1 tick per quarter \
                 note",
            ));
        }
        let [high_byte, low_byte] = division.to_be_bytes();
        let frame_rate = -i16::from(high_byte as i8);
        let ticks_per_frame = f64::from(low_byte);
        Ok(match frame_rate {
            29 if low_byte > 0 => Self::PerSecond(29.97 * ticks_per_frame),
            24 | 25 | 30 if low_byte > 0 => {
                Self::PerSecond(f64::from(frame_rate) * ticks_per_frame)
            }
            // Some files set the top bit as part of a large tick count, not to select a frame rate.
            _ => Self::PerQuarterNote(division.into()),
        })
    }

    /// Converts `tick` to quarter notes. With a rate per second this assumes one quarter note per
    /// second, which [`SequenceReader::rescale_to_first_tempo`] corrects.
    fn convert_tick(self, tick: u64) -> PlayedBeats {
        let (Self::PerQuarterNote(rate) | Self::PerSecond(rate)) = self;
        PlayedBeats(tick as i64 as f64 / rate)
    }
}

/// Reads simultaneous `tracks` as one piece. `number` is that of the piece and of its first track.
fn read_piece(tracks: &[&[u8]], number: usize, tick_rate: TickRate) -> Piece {
    let mut remarks = RemarkCollector::default();
    let music = read_sequence(tracks, number, tick_rate, &mut remarks);
    Piece::new(number, music).with_remarks(remarks)
}

/// Reads simultaneous `tracks` as one performance. Errors and remarks number the tracks from
/// `first_track_number`.
fn read_sequence(
    tracks: &[&[u8]],
    first_track_number: usize,
    tick_rate: TickRate,
    remarks: &mut RemarkCollector,
) -> Result<Music> {
    let mut reader = SequenceReader::default();
    let mut parts = Vec::new();
    for (index, bytes) in tracks.iter().enumerate() {
        let location = Location::Track(first_track_number + index);
        let track = reader
            .read_track(bytes, tick_rate, &mut |message| remarks.add(location, message))
            .map_err(|error| error.with_default_location(location))?;
        // The first track's name is the title if it is a conductor track or the only track.
        if index == 0 && (track.parts.is_empty() || tracks.len() == 1) {
            reader.chart.title = track.name;
        }
        parts.extend(track.parts);
    }
    if let TickRate::PerSecond(_) = tick_rate {
        reader.rescale_to_first_tempo(&mut parts);
    }
    let end_beats = parts
        .iter()
        .flat_map(|part| &part.notes)
        .map(|note| {
            (note.onset + note.duration - MAX_OVERHANG_BEATS).max(note.onset + ONSET_MARGIN_BEATS)
        })
        .fold(reader.chord_track_end, |end, time| if time > end { time } else { end });
    let chart = reader.into_chart(end_beats)?;
    Music::from_parsed_performance(Performance { chart, parts }, false)
}

/// Receives the message of a remark on the track that is being read.
type RemarkSink<'a> = &'a mut dyn FnMut(fmt::Arguments);

/// Decodes the text of a meta event. Windows-1252 is customary in MIDI files, so it gets no remark.
fn decode_meta_text(bytes: &[u8], label: Option<&str>, add_remark: RemarkSink) -> String {
    let mut remarks = RemarkCollector::default();
    let text = decode_text(bytes, label, &mut remarks);
    for remark in remarks.into_remarks() {
        if WINDOWS_1252.decode_without_bom_handling(bytes).0 != text {
            add_remark(format_args!("{}", remark.message));
        }
    }
    text.trim_matches(|character: char| character.is_whitespace() || character == '\0').to_owned()
}

/// The contents of one track.
struct ParsedTrack {
    name: String,
    /// One part for each channel that has notes.
    parts: Vec<Part<PlayedNote>>,
}

/// Collects the events, from any track, that apply to the whole sequence. Each is paired with its
/// time from [`TickRate::convert_tick`].
#[derive(Default)]
struct SequenceReader<'a> {
    /// Holds the title and the feel.
    chart: Chart,
    /// The tempos in quarter notes per minute.
    tempos: Vec<(PlayedBeats, f64)>,
    meters: Vec<(PlayedBeats, Meter)>,
    keys: Vec<(PlayedBeats, Key)>,
    /// The chord changes, as indices into `distinct_chords`.
    chord_changes: Vec<(PlayedBeats, usize)>,
    /// A piece repeats a small number of chords, so each distinct symbol is parsed only once.
    distinct_chords: Vec<Option<Chord>>,
    /// Maps the bytes of a text event to its index in `distinct_chords`.
    chord_indices: HashMap<&'a [u8], usize>,
    /// The end time of the last track that contains chords.
    chord_track_end: PlayedBeats,
}

impl<'a> SequenceReader<'a> {
    /// Reads the notes in a track's `bytes`, and records its meta events in `self`.
    fn read_track(
        &mut self,
        bytes: &'a [u8],
        tick_rate: TickRate,
        add_remark: RemarkSink,
    ) -> Result<ParsedTrack> {
        let mut name = String::new();
        let mut programs = [None; CHANNEL_COUNT];
        let mut recorders = <[NoteRecorder; CHANNEL_COUNT]>::default();
        let previous_change_count = self.chord_changes.len();
        let end_tick = visit_events(
            bytes,
            #[inline(always)]
            |tick, event| match event {
                TrackEvent::Channel { status, data: [number, value] } => {
                    let channel = usize::from(status & 0x0F);
                    let recorder = &mut recorders[channel];
                    match (status & 0xF0, number) {
                        (kind @ (status::NOTE_OFF | status::NOTE_ON), pitch) => {
                            let time = tick_rate.convert_tick(tick);
                            let velocity = if kind == status::NOTE_ON { value } else { 0 };
                            recorder.record_key_event(KeyEvent { time, pitch, velocity });
                        }
                        (
                            status::CONTROL_CHANGE,
                            controller::ALL_SOUND_OFF | controller::ALL_NOTES_OFF,
                        ) => recorder.release_all_keys(tick_rate.convert_tick(tick)),
                        (status::CONTROL_CHANGE, controller::SUSTAIN_PEDAL) => {
                            recorder.record_pedal_event(tick_rate.convert_tick(tick), value >= 64);
                        }
                        (status::PROGRAM_CHANGE, program) => {
                            programs[channel].get_or_insert(program);
                        }
                        _ => {}
                    }
                }
                TrackEvent::Meta { kind: meta::TEMPO, data: &[high, middle, low] }
                    if high | middle | low > 0 =>
                {
                    let microseconds_per_beat = u32::from_be_bytes([0, high, middle, low]);
                    let tempo = MICROSECONDS_PER_MINUTE / f64::from(microseconds_per_beat);
                    self.tempos.push((tick_rate.convert_tick(tick), tempo));
                }
                TrackEvent::Meta { kind: meta::TRACK_NAME, data } if name.is_empty() => {
                    name = decode_meta_text(data, None, add_remark);
                }
                TrackEvent::Meta { kind, data } => {
                    self.record_meta_event(tick_rate.convert_tick(tick), kind, data, add_remark);
                }
            },
        )?;
        let end_time = tick_rate.convert_tick(end_tick);
        if self.chord_changes.len() > previous_change_count {
            self.chord_track_end = end_time;
        }
        let mut parts = Vec::new();
        for (channel, (recorder, program)) in (0..).zip(recorders.into_iter().zip(programs)) {
            // Drum machines often send no note-off, and a drum's duration has no meaning.
            if channel != DRUM_CHANNEL && recorder.has_pressed_keys() {
                add_remark(format_args!(
                    "a note that has no note-off lasts until the end of its track"
                ));
            }
            let notes = recorder.into_notes(end_time);
            if !notes.is_empty() {
                let program = program.unwrap_or(0);
                let instrument = Instrument { program, is_drum_kit: channel == DRUM_CHANNEL };
                parts.push(Part { name: name.clone(), instrument, notes });
            }
        }
        Ok(ParsedTrack { name, parts })
    }

    /// Records a time signature, a key signature or a text event. Invalid `data` only gets a
    /// remark, since the notes do not depend on it.
    #[inline(never)]
    fn record_meta_event(
        &mut self,
        time: PlayedBeats,
        kind: u8,
        data: &'a [u8],
        add_remark: RemarkSink,
    ) {
        let invalid_item = match (kind, data) {
            (meta::TIME_SIGNATURE, &[numerator, denominator_log2 @ ..8, ..])
                if let Some(meter) = Meter::new(numerator.into(), 1 << denominator_log2) =>
            {
                return self.meters.push((time, meter));
            }
            // The first byte is a signed number of sharps from -7 to 7.
            (meta::KEY_SIGNATURE, &[signature @ (..=7 | 249..), minor_flag @ ..2]) => {
                let mode = if minor_flag == 1 { Mode::Minor } else { Mode::Major };
                return self.keys.push((time, Key::from_signature((signature as i8).into(), mode)));
            }
            (meta::TEXT, _) => return self.record_text_event(time, data, add_remark),
            (meta::TIME_SIGNATURE, _) => "time signature",
            (meta::KEY_SIGNATURE, _) => "key signature",
            (meta::TEMPO, _) => "tempo",
            _ => return,
        };
        let excerpt = &data[..data.len().min(MAX_QUOTED_BYTES)];
        add_remark(format_args!("ignored an invalid {invalid_item} with the bytes {excerpt:02X?}"));
    }

    /// Records a text event that holds a chord symbol or a feel, and ignores any other.
    fn record_text_event(&mut self, time: PlayedBeats, data: &'a [u8], add_remark: RemarkSink) {
        if let Some(&chord_index) = self.chord_indices.get(data) {
            self.chord_changes.push((time, chord_index));
            return;
        }
        // Only BoB's own text events are used, so their encoding is that of its writer.
        let text = decode_meta_text(data, Some(WINDOWS_1252.name()), &mut |_| {});
        if let Some(symbol) = text.strip_prefix(CHORD_PREFIX) {
            let chord = symbol.parse().ok();
            if chord.is_none() && !Chord::is_no_chord_symbol(symbol) {
                add_remark(format_args!(
                    "read the unknown chord {} as N.C.",
                    quote_excerpt(symbol)
                ));
            }
            let chord_index = self.distinct_chords.len();
            self.distinct_chords.push(chord);
            self.chord_indices.insert(data, chord_index);
            self.chord_changes.push((time, chord_index));
        } else if let Some(name) = text.strip_prefix(FEEL_PREFIX) {
            match name.parse() {
                Ok(feel) => self.chart.feel = Some(feel),
                Err(_) => {
                    add_remark(format_args!("ignored the unknown feel {}", quote_excerpt(name)))
                }
            }
        }
    }

    /// Converts all times in `self` and in `parts` from one quarter note per second to the file's
    /// first tempo.
    fn rescale_to_first_tempo(&mut self, parts: &mut [Part<PlayedNote>]) {
        self.tempos.truncate(1);
        let tempo_map = TempoMap::new(self.tempos.clone());
        let rescale_time = |time: PlayedBeats| tempo_map.seconds_to_beats(Seconds(time.to_f64()));
        let meter_times = self.meters.iter_mut().map(|(time, _)| time);
        let key_times = self.keys.iter_mut().map(|(time, _)| time);
        let chord_times = self.chord_changes.iter_mut().map(|(time, _)| time);
        let note_times = parts
            .iter_mut()
            .flat_map(|part| &mut part.notes)
            .flat_map(|note| [&mut note.onset, &mut note.duration, &mut note.pedal_duration]);
        for time in meter_times.chain(key_times).chain(chord_times).chain(note_times) {
            *time = rescale_time(*time);
        }
        self.chord_track_end = rescale_time(self.chord_track_end);
    }

    /// Builds a chart whose bars extend at least to `end_beats`.
    fn into_chart(mut self, end_beats: PlayedBeats) -> Result<Chart> {
        self.meters.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.chord_changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut chart = self.chart;
        append_bars(&mut chart, self.meters, self.keys, convert_to_exact_beats(end_beats))?;

        let chart_length = chart.length();
        chart.chords.reserve(self.chord_changes.len());
        for (time, chord_index) in self.chord_changes {
            let onset = convert_to_exact_beats(time);
            if onset < chart_length {
                chart.push_chord_change(onset, self.distinct_chords[chord_index].clone());
            }
        }
        // Notes before the first tempo event are played at the default of 120 beats per minute.
        if !self.tempos.is_empty() && self.tempos.iter().all(|(time, _)| *time > PlayedBeats::ZERO)
        {
            self.tempos
                .push((PlayedBeats::ZERO, TempoMap::default().find_tempo_at(PlayedBeats::ZERO)));
        }
        Ok(Chart { tempo_map: TempoMap::new(self.tempos), ..chart })
    }
}

fn convert_to_exact_beats(beats: PlayedBeats) -> Beats {
    beats.to_written().remove_rounding_error()
}

/// Appends bars to `chart` until it reaches `end`. `meters` and `keys` must be sorted by time. A
/// time signature inside a bar truncates that bar.
fn append_bars(
    chart: &mut Chart,
    meters: Vec<(PlayedBeats, Meter)>,
    keys: Vec<(PlayedBeats, Key)>,
    end: Beats,
) -> Result<()> {
    // A time signature less than this far into a bar applies to that bar.
    let meter_tolerance = Beats::new(1, 16);
    let mut meters = meters.into_iter().peekable();
    let mut keys = keys.into_iter().peekable();
    let mut current_meter = Meter::default();
    let mut current_key = None;
    while chart.length() < end {
        let start = chart.length();
        while let Some((_, meter)) =
            meters.next_if(|(time, _)| convert_to_exact_beats(*time) < start + meter_tolerance)
        {
            current_meter = meter;
        }
        while let Some((_, key)) = keys.next_if(|(time, _)| convert_to_exact_beats(*time) <= start)
        {
            current_key = Some(key);
        }
        let mut bar = Bar { key: current_key, ..Bar::from_meter(current_meter) };
        if let Some(&(time, next_meter)) = meters.peek() {
            let meter_span = convert_to_exact_beats(time) - start;
            bar.length = bar.length.min(meter_span);
            // A pickup is encoded as one short first bar with its own time signature.
            if chart.bars.is_empty() && meter_span == bar.length && meter_span < next_meter.length()
            {
                bar.meter = next_meter;
            }
        }
        try_push_bar(chart, bar)?;
    }
    Ok(())
}
