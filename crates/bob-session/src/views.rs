//! Converts between musical types and their representations in the protocol.

use bob_engrave::Transposition;
use bob_jam::{Form, PlayerModel, Turn};
use bob_modes::{View, describe_mode};
use bob_music::{Bar, Chart};
use bob_synth::{SoloInstrument, SynthSettings};

use crate::protocol::{
    ChartView, ChordView, InstrumentInfo, Mix, PlayerSummary, ScaleSummary, TurnKind,
};

/// Builds the view of the chorus of `form` that contains `bar_index`.
pub(crate) fn build_chart_view(
    form: &Form,
    bar_index: usize,
    tempo: f64,
    transposition: Transposition,
) -> ChartView {
    let chorus_bars = form.find_chorus_bars(bar_index);
    let concert_chart = form.extract_bars(chorus_bars.clone());
    let chart = transposition.transpose_chart(&concert_chart);
    let mut description = describe_chart(&chart);
    if let Some(concert_key) = concert_chart.bars[0].key
        && transposition.semitones() != 0
    {
        description += &format!(" · sounds in {concert_key:#}");
    }
    let note_names = std::array::from_fn(|pitch_class| {
        let written_pitch = pitch_class as u8 + transposition.semitones() as u8;
        format!("{:#}", chart.initial_key().spell_pitch(written_pitch))
    });
    ChartView {
        title: chart.title.clone(),
        description,
        tempo,
        pulses_per_quarter: 1.0 / chart.bars[0].meter.pulse_length().to_f64(),
        bars: chart.bars.iter().map(|bar| build_chord_views(&chart, bar)).collect(),
        bar_numbers: chorus_bars.map(|index| form.compute_bar_number(index)).collect(),
        note_names,
    }
}

fn build_chord_views(chart: &Chart, bar: &Bar) -> Vec<ChordView> {
    let chords: Vec<_> = chart.iter_bar_chords(bar).collect();
    let ends = chords.iter().skip(1).map(|(onset, _)| *onset).chain([bar.end()]);
    let views = chords.iter().zip(ends).map(|(&(onset, chord), end)| ChordView {
        symbol: chord.map_or("N.C.".to_owned(), ToString::to_string),
        bar_fraction: (end - onset).to_f64() / bar.length.to_f64(),
    });
    views.collect()
}

/// Formats the initial key, the meter and the feel of `chart` as one line.
pub(crate) fn describe_chart(chart: &Chart) -> String {
    let key = chart.bars[0].key.map_or_default(|key| format!("{key:#} · "));
    format!("{key}{} · {}", chart.bars[0].meter, chart.feel.unwrap_or_default())
}

pub(crate) fn summarise_player(model: &PlayerModel) -> PlayerSummary {
    let modes = model.playing_modes().mixture(View::PitchClass).modes();
    let scales = modes.iter().map(|mode| ScaleSummary {
        name: describe_mode(View::PitchClass, &mode.probabilities),
        weight: mode.weight,
    });
    PlayerSummary { bar_count: model.training_bars().len(), scales: scales.collect() }
}

/// Returns `settings` with the levels of `mix`, and with its instrument if the bank has that.
pub(crate) fn apply_mix(settings: &SynthSettings, mix: &Mix) -> SynthSettings {
    let instrument =
        settings.bank.iter_solo_instruments().find(|instrument| instrument.name == mix.instrument);
    SynthSettings {
        solo_instrument: instrument.unwrap_or(settings.solo_instrument),
        levels: mix.levels,
        ..settings.clone()
    }
}

impl From<&SynthSettings> for Mix {
    fn from(settings: &SynthSettings) -> Self {
        Self { instrument: settings.solo_instrument.name.to_owned(), levels: settings.levels }
    }
}

impl From<&SoloInstrument> for InstrumentInfo {
    fn from(instrument: &SoloInstrument) -> Self {
        Self {
            name: instrument.name.to_owned(),
            title: instrument.display_name.to_owned(),
            pitch_range: instrument.pitch_range,
        }
    }
}

impl From<Turn> for TurnKind {
    fn from(turn: Turn) -> Self {
        match turn {
            Turn::WarmUp => Self::WarmUp,
            Turn::Player => Self::Player,
            Turn::Bob => Self::Bob,
        }
    }
}
