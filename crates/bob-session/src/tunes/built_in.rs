//! The built-in charts, and the example solos over the blues.

use bob_formats::{Music, read_pieces};
use bob_jam::{Form, Solo};
use bob_music::{PlayedBeats, Score};

/// The ids of the charts, in the order in which they are listed. The first is the default tune.
const CHART_IDS: [&str; 15] = [
    "blues",
    "basic-blues",
    "minor-blues",
    "bebop-blues",
    "waltz",
    "two-five-one",
    "minor-two-five-one",
    "rhythm-changes",
    "modal",
    "drone",
    "ballad",
    "bossa",
    "funk",
    "five-four",
    "seven-eight",
];
const EXAMPLES_FILE_NAME: &str = "solos.abc";

/// The parsed contents of the repository's `tunes` directory.
#[derive(Debug, Clone)]
pub struct BuiltInTunes {
    /// The form of each of `CHART_IDS`.
    forms: Vec<Form>,
    examples: Vec<ExampleSolo>,
}

/// A model-written solo over two choruses of the blues.
#[derive(Debug, Clone)]
pub struct ExampleSolo {
    /// The solo's title.
    pub title: String,
    /// Its tempo, in quarter notes per minute.
    pub tempo_bpm: f64,
    /// Its notes.
    pub solo: Solo,
}

impl BuiltInTunes {
    /// Parses the tunes. `read_file` returns the content of a file in `tunes`, given its name.
    ///
    /// # Panics
    ///
    /// Panics if a file is missing or invalid. The files are part of the program.
    pub fn from_files<B: AsRef<[u8]>>(read_file: impl Fn(&str) -> Option<B>) -> Self {
        let read_scores = |file_name: &str| {
            read_file(file_name)
                .and_then(|bytes| parse_scores(bytes.as_ref()))
                .unwrap_or_else(|| panic!("built-in tune file {file_name} is missing or invalid"))
        };
        let read_form = |id| Form::new(read_scores(&format!("{id}.txt")).remove(0).chart);
        let examples = read_scores(EXAMPLES_FILE_NAME).into_iter().map(|mut score| ExampleSolo {
            tempo_bpm: score.chart.tempo_map.find_tempo_at(PlayedBeats::ZERO),
            title: score.chart.title,
            solo: Solo::Written(score.parts.remove(0).notes),
        });
        Self { forms: CHART_IDS.map(read_form).into(), examples: examples.collect() }
    }

    /// The default tune, over which the examples are written.
    pub fn blues(&self) -> &Form {
        &self.forms[0]
    }

    /// The example solos.
    pub fn examples(&self) -> &[ExampleSolo] {
        &self.examples
    }

    /// Iterates over the id and the form of each chart.
    pub(crate) fn iter_charts(&self) -> impl Iterator<Item = (&'static str, &Form)> {
        CHART_IDS.into_iter().zip(&self.forms)
    }
}

/// Returns `None` unless every piece in `bytes` is a valid score.
fn parse_scores(bytes: &[u8]) -> Option<Vec<Score>> {
    let scores = read_pieces(bytes).ok()?.into_iter().map(|piece| match piece.music {
        Ok(Music::Score(score)) => Some(score),
        _ => None,
    });
    scores.collect()
}
