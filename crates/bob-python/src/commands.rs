//! One Python function for each function of the library. `options` holds the keyword arguments.

use std::path::PathBuf;

use bob_api::{
    GenerateOptions, HarmonizeOptions, Input, LearnOptions, MusicSet, NamedChoice, NoteList,
    NoteListMetadata, Part, PatternOptions, Player, ReadOptions, SelectionOptions, Style,
    TaskContext, TradeOptions,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::inputs::{PartColumns, PythonInput, convert_inputs};
use crate::keywords::Keywords;
use crate::options::FromKeywords;
use crate::output::{AnyResult, CommandOutput};
use crate::task::run_task;

/// Reads `arguments` as options, and runs `command` with them as a task.
fn run_command<O: FromKeywords + Send + 'static>(
    arguments: Bound<PyDict>,
    command: impl FnOnce(&O, &TaskContext) -> bob_api::Result<AnyResult> + Send + 'static,
) -> PyResult<CommandOutput> {
    let py = arguments.py();
    let options = Keywords::read_all(arguments, O::from_keywords)?;
    run_task(py, move |context| command(&options, context)).map(CommandOutput::from)
}

#[pyfunction]
pub fn read_music(inputs: Vec<PythonInput>, options: Bound<PyDict>) -> PyResult<CommandOutput> {
    let inputs = convert_inputs(inputs);
    run_command(options, move |options, context| {
        bob_api::read_music(&inputs, options, context).map(AnyResult::Music)
    })
}

#[pyfunction]
pub fn learn_player(solos: Vec<PythonInput>, options: Bound<PyDict>) -> PyResult<CommandOutput> {
    let solos = convert_inputs(solos);
    run_command(options, move |options, context| {
        bob_api::learn_player(&solos, options, context).map(AnyResult::Player)
    })
}

#[pyfunction]
pub fn trade_solos(take: PythonInput, options: Bound<PyDict>) -> PyResult<CommandOutput> {
    let take = Input::from(take);
    run_command(options, move |options, context| {
        bob_api::trade_solos(&take, options, context).map(AnyResult::Music)
    })
}

#[pyfunction]
pub fn transcribe_takes(takes: PythonInput, options: Bound<PyDict>) -> PyResult<CommandOutput> {
    let takes = Input::from(takes);
    run_command(options, move |options, context| {
        bob_api::transcribe_takes(&takes, options, context).map(AnyResult::Music)
    })
}

#[pyfunction]
pub fn train_style(corpus: Vec<PythonInput>, options: Bound<PyDict>) -> PyResult<CommandOutput> {
    let corpus = convert_inputs(corpus);
    run_command(options, move |options, context| {
        bob_api::train_style(&corpus, options, context).map(AnyResult::Style)
    })
}

#[pyfunction]
pub fn predict_melodies(
    melodies: Vec<PythonInput>,
    options: Bound<PyDict>,
) -> PyResult<CommandOutput> {
    let melodies = convert_inputs(melodies);
    run_command(options, move |options, context| {
        bob_api::predict_melodies(&melodies, options, context).map(AnyResult::Predictions)
    })
}

#[pyfunction]
pub fn classify_melodies(
    melodies: Vec<PythonInput>,
    options: Bound<PyDict>,
) -> PyResult<CommandOutput> {
    let melodies = convert_inputs(melodies);
    run_command(options, move |options, context| {
        bob_api::classify_melodies(&melodies, options, context).map(AnyResult::Classification)
    })
}

#[pyfunction]
pub fn generate_melodies(style: PythonInput, options: Bound<PyDict>) -> PyResult<CommandOutput> {
    let style = Input::from(style);
    run_command(options, move |options, context| {
        bob_api::generate_melodies(&style, options, context).map(AnyResult::Music)
    })
}

#[pyfunction]
pub fn find_patterns(
    melodies: Vec<PythonInput>,
    options: Bound<PyDict>,
) -> PyResult<CommandOutput> {
    let melodies = convert_inputs(melodies);
    run_command(options, move |options, context| {
        bob_api::find_patterns(&melodies, options, context).map(AnyResult::Patterns)
    })
}

#[pyfunction]
pub fn harmonize_melodies(
    melodies: PythonInput,
    style: PythonInput,
    options: Bound<PyDict>,
) -> PyResult<CommandOutput> {
    let melodies = Input::from(melodies);
    let style = Input::from(style);
    run_command(options, move |options, context| {
        bob_api::harmonize_melodies(&melodies, &style, options, context).map(AnyResult::Music)
    })
}

#[pyfunction]
pub fn compose_counterpoint(
    cantus: PythonInput,
    style: PythonInput,
    options: Bound<PyDict>,
) -> PyResult<CommandOutput> {
    let cantus = Input::from(cantus);
    let style = Input::from(style);
    run_command(options, move |options, context| {
        bob_api::compose_counterpoint(&cantus, &style, options, context).map(AnyResult::Music)
    })
}

/// Creates a piece from each title and its parts. `options` holds the metadata that they share.
#[pyfunction]
pub fn create_music(
    pieces: Vec<(String, Vec<PartColumns>)>,
    options: Bound<PyDict>,
) -> PyResult<CommandOutput> {
    run_command(options, move |metadata: &NoteListMetadata, _| {
        let lists = pieces.into_iter().map(|(title, parts)| NoteList {
            metadata: NoteListMetadata { title, ..metadata.clone() },
            parts: parts.into_iter().map(Part::from).collect(),
        });
        MusicSet::from_note_lists(&lists.collect::<Vec<_>>()).map(AnyResult::Music)
    })
}

/// Reads the tunes in `contents`, the bytes of a file called `name`.
#[pyfunction]
pub fn parse_music(py: Python, name: String, contents: Vec<u8>) -> PyResult<CommandOutput> {
    let inputs = [Input::from_bytes(name, contents)];
    let music = run_task(py, move |context| {
        bob_api::read_music(&inputs, &ReadOptions::default(), context)
    })?;
    Ok(AnyResult::Music(music).into())
}

#[pyfunction]
pub fn load_player(py: Python, path: PathBuf) -> PyResult<CommandOutput> {
    Ok(AnyResult::Player(run_task(py, move |_| Player::load_file(&path))?).into())
}

#[pyfunction]
pub fn load_style(py: Python, path: PathBuf) -> PyResult<CommandOutput> {
    Ok(AnyResult::Style(run_task(py, move |_| Style::load_file(&path))?).into())
}

/// Returns the library's defaults for the keywords whose default is neither `None` nor `False`.
#[pyfunction]
pub fn get_defaults(py: Python) -> PyResult<Bound<PyDict>> {
    let learn = LearnOptions::default();
    let trade = TradeOptions::default();
    let generate = GenerateOptions::default();
    let defaults = PyDict::new(py);
    defaults.set_item("segments", learn.segmentation.to_choice_name())?;
    defaults.set_item("ties", learn.tie_policy.to_choice_name())?;
    defaults.set_item("turn", trade.turn_bars)?;
    defaults.set_item("warm_up", trade.warm_up_bars)?;
    defaults.set_item("engine", trade.engine.engine.to_choice_name())?;
    defaults.set_item("echo", trade.engine.echo)?;
    defaults.set_item("outside", trade.engine.outside)?;
    defaults.set_item("busy", trade.engine.density)?;
    defaults.set_item("max_links", SelectionOptions::DEFAULT_MAX_LINKS)?;
    defaults.set_item("count", generate.result_count)?;
    defaults.set_item("beam", generate.beam_width)?;
    defaults.set_item("generate_method", generate.method.to_choice_name())?;
    defaults.set_item("harmonize_method", HarmonizeOptions::default().method.to_choice_name())?;
    defaults.set_item("top", PatternOptions::default().max_patterns)?;
    Ok(defaults)
}
