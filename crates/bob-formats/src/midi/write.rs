//! Writing of a performance as a standard MIDI file.

use std::collections::HashMap;

use bob_music::{Bar, Chart, Meter, Mode, Part, Performance, PlayedBeats, PlayedNote};

use super::constants::{
    CHORD_PREFIX, DRUM_CHANNEL, FEEL_PREFIX, MICROSECONDS_PER_MINUTE, controller, meta, status,
};

/// The candidate numbers of ticks per quarter note. The larger ones represent tuplets of 9, 7, 11
/// and 13 exactly.
const DIVISIONS: [u16; 6] = [960, 2880, 6720, 10560, 12480, 20160];
/// The largest delta time that a variable-length quantity can encode.
const MAX_DELTA_TICKS: u64 = (1 << 28) - 1;
/// An upper bound on ticks that exceeds the longest piece, and fits in a [`PackedEvent`].
const MAX_TICK: i64 = 1 << 37;
/// The largest value of a tempo event's 24-bit field.
const MAX_MICROSECONDS_PER_BEAT: f64 = 16_777_215.0;
const RELEASE_VELOCITY: u8 = 64;

/// Writes `performance` as a format 1 file: a conductor track, then one track per part. The first
/// bar starts at tick 0.
pub fn write_performance(performance: &Performance) -> Vec<u8> {
    let division = select_division(performance);
    let track_count = performance.parts.len() as u16 + 1;
    let mut output = b"MThd\0\0\0\x06\0\x01".to_vec();
    output.extend(track_count.to_be_bytes());
    output.extend(division.to_be_bytes());

    // The title is omitted if it would duplicate the name of a part's track.
    let writes_title = performance.parts.iter().all(|part| part.name != performance.chart.title);
    build_conductor_track(&performance.chart, writes_title, division).append_chunk(&mut output);
    let mut pitched_channels = (0..16).filter(|&channel| channel != DRUM_CHANNEL).cycle();
    for part in &performance.parts {
        let channel = if part.instrument.is_drum_kit {
            DRUM_CHANNEL
        } else {
            pitched_channels.next().unwrap_or(0)
        };
        build_part_track(part, channel, division).append_chunk(&mut output);
    }
    output
}

/// Returns the smallest of [`DIVISIONS`] that represents every note's onset and end exactly, or the
/// smallest of all if none does.
fn select_division(performance: &Performance) -> u16 {
    let is_exact = |&division: &u16| {
        let notes = performance.parts.iter().flat_map(|part| &part.notes);
        notes
            .flat_map(|note| [note.onset, note.to_release_event().time])
            .map(|time| time.to_f64() * f64::from(division))
            .all(|tick| (tick - round_to_integer(tick) as f64).abs() < 1e-4)
    };
    DIVISIONS.into_iter().find(is_exact).unwrap_or(DIVISIONS[0])
}

/// A meta event of the conductor track.
struct MetaEvent {
    time: PlayedBeats,
    kind: u8,
    data: Vec<u8>,
}

impl MetaEvent {
    fn new(time: PlayedBeats, kind: u8, data: Vec<u8>) -> Self {
        Self { time, kind, data }
    }

    /// Creates the event that sets `tempo`, in quarter notes per minute.
    fn from_tempo(time: PlayedBeats, tempo: f64) -> Self {
        let microseconds_per_beat =
            (MICROSECONDS_PER_MINUTE / tempo).round().clamp(1.0, MAX_MICROSECONDS_PER_BEAT) as u32;
        Self::new(time, meta::TEMPO, microseconds_per_beat.to_be_bytes()[1..].to_vec())
    }
}

/// Builds the track that holds the title, feel, tempos, signatures and chords of `chart`.
fn build_conductor_track(chart: &Chart, writes_title: bool, division: u16) -> TrackWriter {
    let mut events = Vec::new();
    if writes_title {
        events.push(MetaEvent::new(
            PlayedBeats::ZERO,
            meta::TRACK_NAME,
            encode_meta_text(&chart.title),
        ));
    }
    if let Some(feel) = chart.feel {
        let data = encode_meta_text(&format!("{FEEL_PREFIX}{feel}"));
        events.push(MetaEvent::new(PlayedBeats::ZERO, meta::TEXT, data));
    }
    events.extend(
        chart.tempo_map.iter_changes().map(|(time, tempo)| MetaEvent::from_tempo(time, tempo)),
    );
    if !chart.tempo_map.is_stated() {
        events.push(MetaEvent::from_tempo(
            PlayedBeats::ZERO,
            chart.tempo_map.find_tempo_at(PlayedBeats::ZERO),
        ));
    }
    append_signature_events(&mut events, chart);
    let mut encoded_symbols = HashMap::new();
    events.extend(chart.chords.iter().map(|change| {
        let symbol = change.chord.as_ref().map_or("N.C.", |chord| &chord.symbol);
        let data = encoded_symbols
            .entry(symbol)
            .or_insert_with(|| encode_meta_text(&format!("{CHORD_PREFIX}{symbol}")));
        MetaEvent::new(change.onset.to_played(), meta::TEXT, data.clone())
    }));
    events.sort_by(|a, b| a.time.total_cmp(&b.time));

    let mut track = TrackWriter::new(division);
    for event in &events {
        track.write_meta_event(track.convert_to_tick(event.time), event.kind, &event.data);
    }
    track.write_meta_event(
        track.convert_to_tick(chart.length().to_played()),
        meta::END_OF_TRACK,
        &[],
    );
    track
}

/// Appends an event for each change of time signature or key signature in `chart`.
fn append_signature_events(events: &mut Vec<MetaEvent>, chart: &Chart) {
    const CLOCKS_PER_CLICK: u8 = 24;
    const THIRTY_SECONDS_PER_QUARTER: u8 = 8;

    let mut joined_chart = Chart { bars: chart.bars.clone(), ..Chart::default() };
    joined_chart.join_split_bars();
    let bars = &joined_chart.bars;
    let mut current_meter = None;
    let mut current_key = None;
    for (index, bar) in bars.iter().enumerate() {
        let time = bar.start.to_played();
        let is_short_last_bar = index > 0 && index + 1 == bars.len() && bar.is_short();
        let meter = if is_short_last_bar { bar.meter } else { select_time_signature(bar) };
        // After a bar whose length no signature expresses, restating the signature realigns the
        // next bar line.
        if current_meter != Some(meter) || bars[index - 1].length != meter.length() {
            let data = vec![
                meter.numerator() as u8,
                meter.denominator().ilog2() as u8,
                CLOCKS_PER_CLICK,
                THIRTY_SECONDS_PER_QUARTER,
            ];
            events.push(MetaEvent::new(time, meta::TIME_SIGNATURE, data));
            current_meter = Some(meter);
        }
        if let Some(key) = bar.key
            && current_key != Some(key)
        {
            if key.signature().abs() <= 7 {
                let data = vec![key.signature() as u8, (key.mode == Mode::Minor).into()];
                events.push(MetaEvent::new(time, meta::KEY_SIGNATURE, data));
            }
            current_key = Some(key);
        }
    }
}

/// Returns a time signature that MIDI can encode and that has the length of `bar`, or 4/4 if there
/// is none.
fn select_time_signature(bar: &Bar) -> Meter {
    if bar.length == bar.meter.length() && bar.meter.denominator().is_power_of_two() {
        bar.meter
    } else {
        Meter::from_bar_length(bar.length).unwrap_or_default()
    }
}

/// The order of events at the same tick. The pedal is pressed before a note-off so that it sustains
/// that note, and a note-off precedes a note-on so that a pitch can be repeated.
#[derive(Clone, Copy)]
enum EventOrder {
    PedalDown,
    NoteOff,
    PedalUp,
    NoteOn,
}

/// A channel message packed into one integer for fast sorting. From the most significant bit, it
/// holds the tick, a 2-bit [`EventOrder`] and the three message bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PackedEvent(u64);

impl PackedEvent {
    const ORDER_SHIFT: u32 = 24;
    const TICK_SHIFT: u32 = 26;

    fn new(tick: u64, order: EventOrder, [status, number, value]: [u8; 3]) -> Self {
        let message = u64::from(u32::from_be_bytes([0, status, number, value]));
        Self(tick << Self::TICK_SHIFT | (order as u64) << Self::ORDER_SHIFT | message)
    }

    fn tick(self) -> u64 {
        self.0 >> Self::TICK_SHIFT
    }

    fn message_bytes(self) -> [u8; 3] {
        let [.., status, number, value] = self.0.to_be_bytes();
        [status, number, value]
    }
}

/// Builds the track that plays `part` on `channel`. A note is truncated at the next onset of its
/// pitch, and omitted if that onset has the same tick.
fn build_part_track(part: &Part<PlayedNote>, channel: u8, division: u16) -> TrackWriter {
    let mut track = TrackWriter::new(division);
    track.write_meta_event(0, meta::TRACK_NAME, &encode_meta_text(&part.name));
    track.write_event(0, &[status::PROGRAM_CHANGE | channel, part.instrument.program]);

    let mut events = Vec::with_capacity(2 * part.notes.len());
    let mut pedal_spans = Vec::new();
    let mut next_on_ticks = [u64::MAX; 128];
    for note in part.notes.iter().rev() {
        let on_tick = track.convert_to_tick(note.onset);
        let next_on_tick = &mut next_on_ticks[usize::from(note.pitch)];
        if on_tick >= *next_on_tick {
            continue;
        }
        let end_beats = note.onset + note.duration;
        let off_tick = track.convert_to_tick(end_beats).clamp(on_tick + 1, *next_on_tick);
        let note_off = [status::NOTE_OFF | channel, note.pitch, RELEASE_VELOCITY];
        let note_on = [status::NOTE_ON | channel, note.pitch, note.velocity.clamp(1, 127)];
        events.extend([
            PackedEvent::new(off_tick, EventOrder::NoteOff, note_off),
            PackedEvent::new(on_tick, EventOrder::NoteOn, note_on),
        ]);
        if note.pedal_duration > PlayedBeats::ZERO {
            let pedal_up_tick = track.convert_to_tick(end_beats + note.pedal_duration);
            if pedal_up_tick > off_tick {
                pedal_spans.push((off_tick, pedal_up_tick));
            }
        }
        *next_on_tick = on_tick;
    }
    // All notes that one pedal press sustains end at the same tick, so one span per end is kept.
    pedal_spans.sort_unstable();
    pedal_spans.dedup_by_key(|(_, up_tick)| *up_tick);
    let encode_pedal = |value| [status::CONTROL_CHANGE | channel, controller::SUSTAIN_PEDAL, value];
    for (down_tick, up_tick) in pedal_spans {
        events.extend([
            PackedEvent::new(down_tick, EventOrder::PedalDown, encode_pedal(127)),
            PackedEvent::new(up_tick, EventOrder::PedalUp, encode_pedal(0)),
        ]);
    }
    events.sort_unstable();
    track.bytes.reserve(5 * events.len());
    for event in events {
        track.write_event(event.tick(), &event.message_bytes());
    }
    track.write_meta_event(0, meta::END_OF_TRACK, &[]);
    track
}

/// Rounds half away from zero. This is faster than `f64::round`, which calls the C library on most
/// targets.
fn round_to_integer(value: f64) -> i64 {
    (value + 0.5_f64.copysign(value)) as i64
}

/// Encodes `text` as Latin-1, which other programs expect. Text that Latin-1 cannot represent is
/// encoded as UTF-8 with a byte-order mark.
fn encode_meta_text(text: &str) -> Vec<u8> {
    let (bytes, _encoding, has_unmappable_characters) = encoding_rs::WINDOWS_1252.encode(text);
    if has_unmappable_characters {
        format!("\u{FEFF}{text}").into_bytes()
    } else {
        bytes.into_owned()
    }
}

/// Encodes the events of one track.
struct TrackWriter {
    ticks_per_beat: f64,
    /// The tick of the last event written.
    current_tick: u64,
    bytes: Vec<u8>,
}

impl TrackWriter {
    fn new(division: u16) -> Self {
        Self { ticks_per_beat: division.into(), current_tick: 0, bytes: Vec::new() }
    }

    fn convert_to_tick(&self, time: PlayedBeats) -> u64 {
        round_to_integer(time.to_f64() * self.ticks_per_beat).clamp(0, MAX_TICK) as u64
    }

    /// Writes `message` at `tick`, or at the previous event's tick if that is later. A gap that
    /// exceeds [`MAX_DELTA_TICKS`] is padded with empty text events.
    #[inline(always)]
    fn write_event(&mut self, tick: u64, message: &[u8]) {
        while tick.saturating_sub(self.current_tick) > MAX_DELTA_TICKS {
            self.write_meta_event(self.current_tick + MAX_DELTA_TICKS, meta::TEXT, &[]);
        }
        self.write_variable_quantity(tick.saturating_sub(self.current_tick));
        self.current_tick = self.current_tick.max(tick);
        self.bytes.extend(message);
    }

    fn write_meta_event(&mut self, tick: u64, kind: u8, data: &[u8]) {
        self.write_event(tick, &[status::META, kind]);
        self.write_variable_quantity(data.len() as u64);
        self.bytes.extend(data);
    }

    fn write_variable_quantity(&mut self, value: u64) {
        for shift in [21, 14, 7] {
            if value >> shift > 0 {
                self.bytes.push((value >> shift) as u8 | 0x80);
            }
        }
        self.bytes.push(value as u8 & 0x7F);
    }

    /// Appends the track to `output` as an `MTrk` chunk.
    fn append_chunk(self, output: &mut Vec<u8>) {
        output.extend(b"MTrk");
        output.extend((self.bytes.len() as u32).to_be_bytes());
        output.extend(self.bytes);
    }
}
