//! Reading solos and aligning them with a form.

use std::slice;

use bob_formats::Music;
use bob_jam::{Form, Solo};
use bob_music::{PlayedBeats, TempoMap};

use super::beat::BeatAligner;
use super::corpus::Corpus;
use super::parts::{extract_melody, retain_part};
use super::source::Input;
use crate::context::TaskContext;
use crate::error::{Error, InputError, Result, UsageError};
use crate::option_name::OptionName;
use crate::options::solo::SoloOptions;
use crate::piece::Tune;
use crate::warning::WarningKind;

/// A solo whose beats are those of a form.
pub(crate) struct AlignedSolo {
    pub solo: Solo,
    pub form: Form,
    /// The solo's own tempo map, or the chart's initial tempo if the solo states none.
    pub tempo_map: TempoMap,
    /// Whether the notes were moved to a new beat grid.
    pub is_beat_tracked: bool,
}

/// Reads one chorus of a chart in any format. `piece` is the title or number of the tune, which is
/// required if `chart` has several.
///
/// # Errors
///
/// Fails if `chart` is unreadable, if it does not hold exactly one matching tune, or if that tune is
/// a melody without chord symbols.
pub fn read_form(chart: &Input, piece: Option<&str>, context: &TaskContext) -> Result<Form> {
    extract_form(Corpus::read_notes(slice::from_ref(chart), context)?.select_piece(piece)?)
}

fn extract_form(charts: Corpus) -> Result<Form> {
    let Tune { name, location, music, .. } = charts.into_single_tune()?;
    if !music.is_chart() {
        return Err(Error::with_location(InputError::NoChords, location));
    }
    let mut chorus =
        music.chart().extract_chorus().map_err(|error| Error::with_location(error, location))?;
    chorus.title = name;
    Ok(Form::new(chorus))
}

/// Reads the solos in `inputs`, and the chart if `options` has one. The chart's files are added to
/// the input files of the returned corpus.
pub(crate) fn read_solos<'a>(
    inputs: &[Input],
    options: &SoloOptions,
    context: &'a TaskContext,
) -> Result<(Corpus<'a>, Option<Form>)> {
    let mut solos = Corpus::read_takes(inputs, context)?;
    solos.reports_part_choice = options.part.is_none();
    let piece = options.piece.as_deref();
    let Some(chart) = &options.chart else {
        return Ok((solos.select_piece(piece)?, None));
    };
    let charts = Corpus::read_notes(slice::from_ref(chart), context)?;
    solos.input_files.add_files(&charts.input_files);

    // Without `chart_piece`, `piece` selects from whichever of the inputs have several tunes.
    let piece_selects_chart = options.chart_piece.is_none() && charts.has_collections();
    let chart_piece = if piece_selects_chart { piece } else { options.chart_piece.as_deref() };
    let form = extract_form(charts.select_piece(chart_piece)?)?;
    let solo_piece = if piece_selects_chart && !solos.has_collections() { None } else { piece };
    Ok((solos.select_piece(solo_piece)?, Some(form)))
}

/// Aligns the solo of `tune` with `form`, or with its own bars and chords if `form` is `None`.
pub(crate) fn align_solo(
    tune: Tune,
    form: Option<&Form>,
    unfolds_repeats: bool,
    options: &SoloOptions,
    context: &TaskContext,
) -> Result<AlignedSolo> {
    let Tune { mut music, tap_seconds, location, .. } = tune;
    if let Some(part) = &options.part {
        retain_part(&mut music, part)?;
    }
    let is_beat_tracked = match &mut music {
        Music::Performance(take) => {
            let tap_seconds = tap_seconds.as_deref();
            BeatAligner { options: &options.beat, tap_seconds, form, location: &location, context }
                .align_take(take)?
        }
        Music::Score(_) => false,
    };
    if unfolds_repeats {
        music.unfold_repeats()?;
    }

    let solo_chart = music.chart();
    let pickup_bar_count = match options.first_bar {
        Some(number) => number - 1,
        None => usize::from(solo_chart.has_pickup()),
    };
    let first_bar = solo_chart.bars.get(pickup_bar_count).ok_or(UsageError::PastEnd {
        option: OptionName::FirstBar,
        unit: "bar",
        number: pickup_bar_count + 1,
        available: solo_chart.bars.len(),
    })?;
    let form = match form {
        Some(form) => {
            let solo_meter = first_bar.meter;
            let chart_meter = form.resolve_bar(form.pickup_bar_count()).meter;
            if chart_meter.length() != solo_meter.length() {
                let kind = WarningKind::MeterMismatch { solo_meter, chart_meter };
                context.report_warning(&location, kind);
            }
            form.with_pickup_bars(&solo_chart.bars[..pickup_bar_count])
        }
        None => Form::from_chart_with_pickup(solo_chart.clone(), pickup_bar_count),
    };
    let tempo_map = if solo_chart.tempo_map.is_stated() {
        solo_chart.tempo_map.clone()
    } else {
        TempoMap::from_tempo(form.chart().tempo_map.find_tempo_at(PlayedBeats::ZERO))
    };
    Ok(AlignedSolo { solo: extract_melody(&music)?, form, tempo_map, is_beat_tracked })
}
