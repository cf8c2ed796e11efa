//! Rerunning the experiments of Belinda Thom's thesis.

use std::path::{Path, PathBuf};
use std::slice;

use bob_modes::ModeCountRule;
use bob_storage::path::get_extension;

use super::learn::{LearnOptions, learn_player};
use crate::context::TaskContext;
use crate::error::{OptionError, Result};
use crate::experiments::compute_tables;
use crate::input::source::Input;
use crate::input_files::InputFiles;
use crate::output::format::OutputFormat;
use crate::results::player::Player;
use crate::results::thesis::{Musician, ThesisResults};

/// Options for [`run_thesis_experiments`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ThesisExperimentOptions {
    /// The directory with `Mohawk_1.xml` and `Mohawk_2.xml` of the Charlie Parker Omnibook. If it is
    /// set, the first musician is Parker, with the thesis's own bars and mode counts.
    pub omnibook_directory: Option<PathBuf>,
    /// The seed for learning and for the simulations.
    pub seed: u64,
}

/// Recomputes tables 5.8, 5.9, 5.10, 6.8 and 6.9 of the thesis. Each of `musicians` is a player, a
/// `.bob` file, or solos to learn a player from.
///
/// # Errors
///
/// Fails if there is no musician and no Omnibook, or if a musician cannot be loaded or learned.
pub fn run_thesis_experiments(
    musicians: &[Input],
    options: &ThesisExperimentOptions,
    context: &TaskContext,
) -> Result<ThesisResults> {
    if musicians.is_empty() && options.omnibook_directory.is_none() {
        return Err(OptionError::NoInputs.into());
    }
    let input_files = InputFiles::from_paths(musicians.iter().filter_map(Input::as_path));
    input_files.ensure_not_replaced(context.output_paths())?;

    let mut subjects = Vec::new();
    if let Some(directory) = &options.omnibook_directory {
        let player = learn_mohawk(directory, options.seed, context)?;
        subjects.push(Musician { name: "Mohawk".to_owned(), player });
    }
    for input in musicians {
        subjects.push(load_musician(input, options.seed, context)?);
    }
    context.check_cancelled()?;
    let tables = compute_tables(&subjects, options.seed);
    Ok(ThesisResults { tables, musicians: subjects, seed: options.seed, input_files })
}

/// Learns Parker's two solos on Mohawk from the bars, and with the mode counts, that the thesis uses.
fn learn_mohawk(directory: &Path, seed: u64, context: &TaskContext) -> Result<Player> {
    let solos = ["Mohawk_1.xml", "Mohawk_2.xml"].map(|name| Input::Path(directory.join(name)));
    let options = LearnOptions {
        bar_ranges: vec![2..=13, 26..=73],
        mode_count: ModeCountRule::Fixed([5, 4, 3]),
        seed,
        ..LearnOptions::default()
    };
    learn_player(&solos, &options, context)
}

fn load_musician(input: &Input, seed: u64, context: &TaskContext) -> Result<Musician> {
    let is_player = match input.flatten_groups()[..] {
        [Input::Path(path)] => OutputFormat::Player.extensions().contains(&&*get_extension(path)),
        [Input::Player(_)] => true,
        _ => false,
    };
    let player = if is_player {
        input.load_player()?
    } else {
        let options = LearnOptions { seed, ..LearnOptions::default() };
        learn_player(slice::from_ref(input), &options, context)?
    };
    let name = match input.as_path().and_then(Path::file_stem) {
        Some(stem) => stem.to_string_lossy().into_owned(),
        None => input.to_string(),
    };
    Ok(Musician { name, player })
}
