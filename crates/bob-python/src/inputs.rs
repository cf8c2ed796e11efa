//! Conversion of inputs from the shapes into which the package has normalised them.

use std::path::PathBuf;

use bob_api::{Input, Note, Part, PlayedBeats, RawNote};
use pyo3::prelude::*;

use crate::output::CommandOutput;

/// A path, a named result, or a named list of these.
#[derive(FromPyObject)]
pub enum PythonInput {
    Path(PathBuf),
    Output(String, Py<CommandOutput>),
    Group(String, Vec<PythonInput>),
}

impl From<PythonInput> for Input {
    fn from(input: PythonInput) -> Self {
        match input {
            PythonInput::Path(path) => Self::Path(path),
            PythonInput::Output(name, output) => {
                Self::Group { name, members: output.get().to_input().into_iter().collect() }
            }
            PythonInput::Group(name, members) => {
                Self::Group { name, members: convert_inputs(members) }
            }
        }
    }
}

pub fn convert_inputs(inputs: Vec<PythonInput>) -> Vec<Input> {
    inputs.into_iter().map(Input::from).collect()
}

/// The notes of one part, as columns of equal length.
#[derive(FromPyObject)]
pub struct PartColumns {
    name: String,
    onsets: Vec<f64>,
    durations: Vec<f64>,
    pitches: Vec<f64>,
    /// If it is `None`, every note is mezzo forte.
    velocities: Option<Vec<f64>>,
}

impl From<PartColumns> for Part<RawNote> {
    fn from(columns: PartColumns) -> Self {
        let PartColumns { name, onsets, durations, pitches, velocities } = columns;
        let velocities =
            velocities.unwrap_or_else(|| vec![Note::MEZZO_FORTE.into(); pitches.len()]);
        let notes = onsets
            .into_iter()
            .zip(durations)
            .zip(pitches.into_iter().zip(velocities))
            .map(|((onset, duration), (pitch, velocity))| RawNote {
                onset: PlayedBeats(onset),
                duration: PlayedBeats(duration),
                pitch,
                velocity,
            })
            .collect();
        Self { name, instrument: Default::default(), notes }
    }
}
