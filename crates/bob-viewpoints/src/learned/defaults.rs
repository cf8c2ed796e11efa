//! The default predictors of each target.

use crate::target::Target;

/// The long-term orders of a viewpoint that the user specifies.
pub const LONG_TERM_ORDERS: &[u8] = &[0, 1, 2, 3, 4, 6, 9, 14];

/// The short-term orders of a viewpoint that the user specifies.
pub const SHORT_TERM_ORDERS: &[u8] = &[0, 1, 2, 3, 5, 8];

/// The definition of a default predictor, with its viewpoints in text form.
pub struct PredictorSpec {
    /// The viewpoint that is predicted.
    pub outcome: &'static str,
    /// The viewpoint whose recent values form the context.
    pub context: &'static str,
    /// The viewpoint whose current value is given. It is empty if there is none.
    pub condition: &'static str,
    /// The context lengths that are counted over the corpus, in ascending order.
    pub long_term_orders: &'static [u8],
    /// The context lengths that are counted over the melody so far, in ascending order.
    pub short_term_orders: &'static [u8],
}

impl PredictorSpec {
    const fn new(
        outcome: &'static str,
        context: &'static str,
        condition: &'static str,
        long_term_orders: &'static [u8],
        short_term_orders: &'static [u8],
    ) -> Self {
        Self { outcome, context, condition, long_term_orders, short_term_orders }
    }
}

/// Returns the default predictors of `target`. `uses_slices` affects only those of pitch.
pub fn select_default_predictors(target: Target, uses_slices: bool) -> &'static [PredictorSpec] {
    match target {
        Target::Onset => ONSET_PREDICTORS,
        Target::Duration => DURATION_PREDICTORS,
        Target::Pitch if uses_slices => SLICE_PREDICTORS,
        Target::Pitch => PITCH_PREDICTORS,
    }
}

/// The predictors of pitch in a single voice.
#[rustfmt::skip]
const PITCH_PREDICTORS: &[PredictorSpec] = &[
    PredictorSpec::new("tonint", "tonint", "mode", &[0, 1, 2, 3, 5, 8, 12], &[]),
    PredictorSpec::new("cpitch", "cpitch", "", &[0, 1, 2], &[0, 1, 2, 3, 5, 8]),
    PredictorSpec::new("cpitch", "cpitch", "keysig", &[0, 1, 2], &[]),
    PredictorSpec::new("cpint", "cpint", "", &[0, 1, 2, 3, 5, 8, 12], &[0, 1, 2, 4, 7]),
    PredictorSpec::new("cpintfref", "cpintfref", "mode", &[0, 1, 2], &[0, 1]),
    PredictorSpec::new("cpintfref", "cpintfref", "dur:posinbar:deltast", &[0, 1], &[0]),
    PredictorSpec::new("cpintfref", "cpintfref:contour", "posinbeat:dur", &[1, 2], &[1]),
    PredictorSpec::new("inscale", "inscale", "mode", &[0, 1], &[0]),
    PredictorSpec::new("tonint", "tonint:dur", "dur:mode", &[0, 1, 2, 3, 5], &[0, 1, 2, 4]),
    PredictorSpec::new("cpint", "cpint:posinbar", "posinbar:barlength", &[0, 1, 2], &[0, 1, 2]),
    PredictorSpec::new("cpint", "cpint", "dur:ioi:posinbeat", &[0, 1, 2], &[0, 1]),
    PredictorSpec::new("stepint", "stepint:ioi", "dur:ioi", &[1, 2, 4], &[1, 2, 4]),
    PredictorSpec::new("stepint", "contour:ioi", "posinbar", &[1, 3], &[1, 2, 4]),
    PredictorSpec::new("contour", "contour:ioi", "dur", &[0, 1, 2, 3, 5], &[1, 3]),
    PredictorSpec::new("contour", "cpintflow:cpintfhigh", "", &[1], &[]),
    PredictorSpec::new("cpint2", "cpint", "dur:ioi", &[0, 1], &[0]),
    PredictorSpec::new("tonint", "thr-tonint-beat", "beat:mode", &[2, 4, 7], &[2, 4]),
    PredictorSpec::new("tonint", "thr-tonint-fib", "posinbar", &[1, 2], &[1, 2]),
    PredictorSpec::new("tonint", "tonint", "posinbar:barin8:barlength", &[0, 1], &[0, 1]),
    PredictorSpec::new("cpintfbar1", "cpintfbar1", "", &[0, 1, 3], &[0, 1]),
    PredictorSpec::new("cpintfbar2", "cpintfbar2", "", &[0, 1, 3], &[0, 1]),
    PredictorSpec::new("cpintfbar4", "cpintfbar4", "", &[0, 1, 2, 3], &[0, 1]),
    PredictorSpec::new("cpintfbar8", "cpintfbar8", "", &[1, 3], &[1]),
    PredictorSpec::new("cpintfib", "cpintfib", "posinbar", &[0, 1], &[0]),
    PredictorSpec::new("cpintflow", "cpintflow", "", &[0, 1], &[]),
    PredictorSpec::new("cpintfhigh", "cpintfhigh", "", &[0, 1], &[]),
    PredictorSpec::new("tonint", "tonint", "fiph:liph:mode", &[0, 1, 2], &[1]),
    PredictorSpec::new("tonint", "tonint", "posinphrase", &[0, 1], &[1]),
    PredictorSpec::new("tonint", "thr-tonint-liph", "liph:phrase-number", &[0, 1], &[]),
    PredictorSpec::new("chord-degree", "chord-degree", "chord-quality:posinbeat:dur", &[0, 1], &[]),
    PredictorSpec::new("chord-degree", "chord-degree", "chord-quality", &[0, 1, 2, 3], &[0, 1]),
    PredictorSpec::new("cpint", "chord-degree:cpint", "chord-quality:newchord", &[1, 2, 3], &[1]),
    PredictorSpec::new("cpintfref", "cpintfref", "chord-root:chord-quality", &[0, 1, 2], &[0, 1]),
];

/// The predictors of pitch when every voice is modelled.
#[rustfmt::skip]
const SLICE_PREDICTORS: &[PredictorSpec] = &[
    PredictorSpec::new("cpitch", "cpitch", "", &[0, 1], &[0, 1, 2, 4]),
    PredictorSpec::new("cpint", "cpint", "", &[0, 1, 2, 3, 6], &[1, 3]),
    PredictorSpec::new("cpint", "cpint", "dur:ioi:posinbeat", &[0, 1], &[]),
    PredictorSpec::new("cpintfref", "cpintfref", "mode", &[0, 1, 2, 3, 5, 8], &[0]),
    PredictorSpec::new("cpintfref", "cpintfref", "mode:fiph:liph", &[0, 1, 2], &[]),
    PredictorSpec::new("cpintfref", "cpintfref", "mode:posinphrase", &[0, 1], &[]),
    PredictorSpec::new("cpintfref", "cpintfref:sonority", "sonority", &[0, 1, 2, 3], &[0, 1]),
    PredictorSpec::new("cpintfref", "cpintfref", "sonority:posinbeat:dur:liph", &[0, 1], &[]),
    PredictorSpec::new("cpintfref", "cpintfref", "last-sonority", &[0, 1], &[1]),
    PredictorSpec::new("cpintfref", "cpintfref", "last-sonority:sonority", &[0, 1], &[0]),
    PredictorSpec::new("inscale", "inscale", "mode", &[0, 1], &[0]),
    PredictorSpec::new("topint", "topint", "", &[0], &[]),
    PredictorSpec::new("topint-class", "topint-class", "top-motion:posinbeat", &[0, 1, 2], &[]),
    PredictorSpec::new("topint-class", "topint-class", "liph:dur", &[0], &[]),
    PredictorSpec::new("bassint", "bassint", "", &[0], &[]),
    PredictorSpec::new("bassint-class", "bassint-class", "figures:posinbeat:liph", &[0, 1], &[]),
    PredictorSpec::new("bassint-class", "bassint-class", "figures:bass-motion", &[0, 1, 2], &[]),
    PredictorSpec::new("cpint", "cpint", "top-motion:dur", &[0, 1], &[]),
    PredictorSpec::new("spacing", "spacing", "", &[0, 1], &[]),
    PredictorSpec::new("doubling", "doubling", "figures", &[0], &[]),
    PredictorSpec::new("parallel", "parallel", "", &[0], &[]),
    PredictorSpec::new("parallel", "parallel", "posinbeat:fiph", &[0, 1], &[]),
    PredictorSpec::new("parallel", "parallel", "top-motion", &[0, 1], &[]),
    PredictorSpec::new("parallel", "parallel", "figures", &[0, 1], &[]),
];

/// The predictors of onset.
#[rustfmt::skip]
const ONSET_PREDICTORS: &[PredictorSpec] = &[
    PredictorSpec::new("bioi", "bioi", "", &[0, 1, 2, 3, 5, 8], &[0, 1, 2, 4, 8]),
    PredictorSpec::new("posinbar", "posinbar", "barlength:pulses", &[0, 1, 2, 3, 4, 6, 10], &[0, 1, 2, 3, 6]),
    PredictorSpec::new("bioi", "posinbar:dur", "barlength:pulses", &[1, 2], &[1]),
    PredictorSpec::new("deltast", "dur:liph", "", &[0, 1, 2], &[0, 1]),
    PredictorSpec::new("bioi", "posinbar:barin8", "barlength:pulses", &[1], &[1]),
    PredictorSpec::new("bioi", "cpint:bioi", "", &[1, 2, 4], &[1, 2, 4]),
];

/// The predictors of duration.
#[rustfmt::skip]
const DURATION_PREDICTORS: &[PredictorSpec] = &[
    PredictorSpec::new("dur", "dur", "", &[0, 1, 2, 3, 5, 8], &[0, 1, 2, 4, 8]),
    PredictorSpec::new("dur", "posinbar:dur", "posinbar:barlength:pulses", &[0, 1, 2, 3, 4, 6, 10], &[0, 1, 2, 3, 6]),
    PredictorSpec::new("dur", "dur", "posinbar:barin8:barlength", &[0, 1], &[0]),
    PredictorSpec::new("dur", "dur", "posinbeat:bioi", &[0, 2], &[0]),
    PredictorSpec::new("dur", "dur", "posinphrase", &[0, 1], &[0]),
    PredictorSpec::new("dur", "cpint:dur", "", &[1, 2, 4], &[1, 2, 4]),
];
