//! Learning a player from solos.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bob_jam::{Form, PlayerModel, Segmentation, TrainingOptions, TrainingSolo};
use bob_modes::{MAX_MODE_COUNT, ModeCountRule, TiePolicy};
use bob_music::{Beats, Chart};

use crate::context::TaskContext;
use crate::error::{Result, UsageError};
use crate::input::solos::{align_solo, read_solos};
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::{check_range, check_spans};
use crate::options::solo::SoloOptions;
use crate::piece::Tune;
use crate::results::player::Player;

/// Options for [`learn_player`].
#[derive(Debug, Clone, Default)]
pub struct LearnOptions {
    /// Which solos to read, and over which chart.
    pub solo: SoloOptions,
    /// The bars of each solo to learn from, counted from 1. If it is empty, every bar is used.
    pub bar_ranges: Vec<RangeInclusive<usize>>,
    /// How many playing modes to learn in each view. A fixed count is from 1 to 10.
    pub mode_count: ModeCountRule,
    /// Whether the modes describe bars or phrases.
    pub segmentation: Segmentation,
    /// Whether a tied note counts as repeats of itself.
    pub tie_policy: TiePolicy,
    /// The seed for fitting the modes.
    pub seed: u64,
}

impl LearnOptions {
    /// Returns an [`OptionError`](crate::OptionError) if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        check_spans(OptionName::BarRanges, &self.bar_ranges)?;
        if let ModeCountRule::Fixed(counts) = self.mode_count {
            for count in counts {
                check_range(OptionName::ModeCount, count, 1..=MAX_MODE_COUNT)?;
            }
        }
        self.solo.validate()
    }

    fn is_bar_selected(&self, bar_number: usize) -> bool {
        self.bar_ranges.is_empty() || self.bar_ranges.iter().any(|bars| bars.contains(&bar_number))
    }
}

/// Learns how a musician improvises from `solos`, which are recordings, MIDI takes or scores.
///
/// # Errors
///
/// An unreadable solo is skipped. The call fails if the options are invalid, if nothing can be read,
/// or if the solos have too few bars.
pub fn learn_player(
    solos: &[Input],
    options: &LearnOptions,
    context: &TaskContext,
) -> Result<Player> {
    options.validate()?;
    let options = LearnOptions { solo: options.solo.with_tempo_as_hint(), ..options.clone() };
    let (corpus, form) = read_solos(solos, &options.solo, context)?;
    let input_files = corpus.input_files.clone();
    let prepared = corpus.map_tunes(|tune| prepare_solo(tune, form.as_ref(), &options, context))?;
    let (training_solos, bar_counts): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();

    let available = bar_counts.into_iter().max().unwrap_or(0);
    let mut first_bars = options.bar_ranges.iter().map(|bars| *bars.start());
    if let Some(number) = first_bars.find(|&number| number > available) {
        let option = OptionName::BarRanges;
        return Err(UsageError::PastEnd { option, unit: "bar", number, available }.into());
    }
    let training_options = TrainingOptions {
        mode_count: options.mode_count,
        segmentation: options.segmentation,
        tie_policy: options.tie_policy,
    };
    let model = PlayerModel::train_from_solos(training_solos, training_options, options.seed)?;
    Ok(Player { model: Arc::new(model), input_files })
}

/// Aligns `tune` and selects its bars. Also returns the highest bar number that can be selected.
fn prepare_solo(
    tune: Tune,
    form: Option<&Form>,
    options: &LearnOptions,
    context: &TaskContext,
) -> Result<(TrainingSolo, usize)> {
    let name = tune.name.clone();
    let mut written_bar_starts = list_bar_starts(tune.music.chart());
    let aligned = align_solo(tune, form, form.is_some(), &options.solo, context)?;
    if aligned.is_beat_tracked {
        written_bar_starts = list_bar_starts(aligned.form.chart());
    }
    let mut solo = TrainingSolo::new(aligned.solo, &aligned.form, aligned.tempo_map);
    solo.chart.title = name;
    solo.selected_bars.retain(|&bar_index| {
        // Without a chart, bars have the file's numbers. The file numbers the halves of a bar that a
        // repeat sign splits separately, although they are learned together.
        let bar_number = if form.is_some() {
            bar_index + 1
        } else {
            written_bar_starts.partition_point(|&start| start <= solo.chart.bars[bar_index].start)
        };
        options.is_bar_selected(bar_number)
    });
    let bar_count = written_bar_starts.len().max(solo.chart.bars.len());
    Ok((solo, bar_count))
}

fn list_bar_starts(chart: &Chart) -> Vec<Beats> {
    chart.bars.iter().map(|bar| bar.start).collect()
}
