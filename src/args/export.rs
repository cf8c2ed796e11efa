//! Arguments for how a result is written.

use bob_api::{ExportOptions, Transposition};

#[derive(Clone, Copy, clap::Args)]
pub struct ExportArgs {
    /// Transpose a .html or .svg score for an instrument: concert, bb, tenor, eb, baritone or bass
    #[arg(long = "written-for", value_name = "INSTRUMENT", default_value_t)]
    transposition: Transposition,
}

impl From<ExportArgs> for ExportOptions {
    fn from(args: ExportArgs) -> Self {
        Self { transposition: args.transposition }
    }
}
