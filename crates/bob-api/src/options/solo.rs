//! Options that select a solo and the chart that it was played over.

use super::beat::BeatOptions;
use super::checks::{MAX_BAR_NUMBER, check_dependency, check_range};
use crate::error::Result;
use crate::input::source::Input;
use crate::option_name::OptionName;

/// Options that select a solo and the chart that it was played over.
#[derive(Debug, Clone, Default)]
pub struct SoloOptions {
    /// The chords that the solo was played over. They default to the solo's own.
    pub chart: Option<Input>,
    /// The title or number of the tune, in a solo file or a chart file that has several.
    pub piece: Option<String>,
    /// The title or number of the chart's tune, when `piece` is needed for the solo.
    pub chart_piece: Option<String>,
    /// The name or number of the part with the solo. It defaults to the top line.
    pub part: Option<String>,
    /// The solo's bar, counted from 1, at which the first chorus starts.
    pub first_bar: Option<usize>,
    /// How the solo kept time, if it was played and not written.
    pub beat: BeatOptions,
}

impl SoloOptions {
    /// Returns an [`OptionError`](crate::OptionError) if a value is out of range, if `chart_piece`
    /// is set without `chart`, or if the beat options conflict.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::FirstBar, self.first_bar, 1..=MAX_BAR_NUMBER)?;
        check_dependency(
            (OptionName::ChartPiece, self.chart_piece.is_some()),
            (OptionName::Chart, self.chart.is_some()),
        )?;
        self.beat.validate()
    }

    /// Returns a copy in which a tempo is a hint for beat tracking.
    pub(crate) fn with_tempo_as_hint(&self) -> Self {
        Self { beat: self.beat.with_tempo_as_hint(), ..self.clone() }
    }
}
