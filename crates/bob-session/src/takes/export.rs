//! Encodes a passage as notation, MIDI or audio.

use std::io::Cursor;

use bob_engrave::{Sheet, render_html_head, render_sheets_svg};
use bob_formats::{midi, musicxml};
use bob_music::{Performance, Score};
use bob_storage::DataDirectory;
use bob_synth::{SynthSettings, write_wav};

use super::parts::{identify_role, transcribe_solo_parts};
use super::passage::LoadedPassage;
use crate::error::{Result, SessionError};
use crate::protocol::{ExportFormat, ExportRequest};
use crate::views::apply_mix;

/// Bounds the size of an audio export, which the page holds in memory.
const MAX_AUDIO_MINUTES: f64 = 30.0;

/// Returns the content of the file that `request` describes. Its mix is applied to `settings`.
pub(crate) fn export_passage(
    directory: &DataDirectory,
    settings: &SynthSettings,
    request: &ExportRequest,
) -> Result<Vec<u8>> {
    let performance =
        LoadedPassage::from_storage(directory, &request.passage)?.extract_performance();
    let name = &request.passage.name;
    let engrave_sheet =
        || Sheet::new(&build_score(&performance, name), request.notation.transposition);
    Ok(match request.format {
        ExportFormat::Html => {
            (render_html_head(name) + &engrave_sheet().render_html_section()).into_bytes()
        }
        ExportFormat::Svg => render_sheets_svg(&[engrave_sheet()]).into_bytes(),
        ExportFormat::MusicXml => {
            musicxml::write_score(&build_score(&performance, name)).into_bytes()
        }
        ExportFormat::Midi => midi::write_performance(&performance),
        ExportFormat::Wav => {
            let chart = &performance.chart;
            let minutes =
                chart.tempo_map.beats_to_seconds(chart.length().to_played()).to_f64() / 60.0;
            if minutes > MAX_AUDIO_MINUTES {
                return Err(SessionError::ExportTooLong {
                    minutes,
                    max_minutes: MAX_AUDIO_MINUTES,
                });
            }
            render_wav(&performance.apply_sustain_pedal(), &apply_mix(settings, &request.mix))?
        }
    })
}

/// Renders `performance` as a WAV file, with each part on the instrument of its role.
pub(crate) fn render_wav(performance: &Performance, settings: &SynthSettings) -> Result<Vec<u8>> {
    let mut output = Cursor::new(Vec::new());
    write_wav(&mut output, performance, performance.parts.iter().map(identify_role), settings)?;
    Ok(output.into_inner())
}

/// Returns the two solo lines of `performance`, titled `default_title` if it has no title.
fn build_score(performance: &Performance, default_title: &str) -> Score {
    let mut chart = performance.chart.clone();
    if chart.title.is_empty() {
        default_title.clone_into(&mut chart.title);
    }
    Score { chart, parts: transcribe_solo_parts(performance).into() }
}
