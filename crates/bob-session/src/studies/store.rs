//! The stored studies, and the operations on one of them.

use std::path::{Path, PathBuf};

use bob_music::Performance;
use bob_storage::path::get_stem;
use bob_storage::{DataDirectory, Listener, StorageError, Study, StudyDesign, Trial};
use bob_synth::SynthSettings;

use super::results::{compute_result_rows, format_answers_csv, get_test_name};
use crate::error::{Result, SessionError};
use crate::protocol::{
    AnswerFeedback, ItemKind, ListenerProgress, StudyDetails, StudyEntry, StudySummary,
};
use crate::takes::render_wav;

const MAX_LISTENER_NAME_CHARS: usize = 80;

/// A study that has been read from its file.
pub(crate) struct OpenStudy<'a> {
    directory: &'a DataDirectory,
    path: PathBuf,
    study: Study,
}

impl<'a> OpenStudy<'a> {
    pub fn from_storage(directory: &'a DataDirectory, id: &str) -> Result<Self> {
        let path = find_study_path(directory, id)?;
        let study = Study::load(directory.storage(), &path)?;
        Ok(Self { directory, path, study })
    }

    pub fn to_details(&self) -> StudyDetails {
        StudyDetails {
            summary: summarise_study(&self.path, &self.study),
            results: compute_result_rows(&self.study),
        }
    }

    pub fn to_csv(&self) -> String {
        format_answers_csv(&self.study)
    }

    /// Registers `name` if it is new, and returns the index of that listener's next trial. Fails
    /// if the listener has finished.
    pub fn register_listener(&mut self, name: &str) -> Result<usize> {
        let trial_count = self.study.design.trials.len();
        let listener = self.find_or_add_listener(name)?;
        let next_index = listener.answers.len();
        if next_index >= trial_count {
            return Err(SessionError::ListenerFinished { name: listener.name.clone() });
        }
        self.study.save(self.directory.storage(), &self.path)?;
        Ok(next_index)
    }

    /// Stores `answer`. Fails unless `trial_index` is the listener's next trial.
    pub fn record_answer(
        &mut self,
        listener_name: &str,
        trial_index: usize,
        answer: usize,
    ) -> Result<AnswerFeedback> {
        let correct_answer = self.get_trial(trial_index)?.correct_answer;
        let answers = &mut self.find_or_add_listener(listener_name)?.answers;
        if answer > 1 {
            return Err(SessionError::InvalidAnswer { answer });
        }
        let expected_index = answers.len();
        if trial_index != expected_index {
            return Err(SessionError::TrialOutOfOrder { index: trial_index, expected_index });
        }
        answers.push(answer);
        self.study.save(self.directory.storage(), &self.path)?;
        let is_practice = trial_index < self.study.design.practice_trial_count;
        Ok(AnswerFeedback { correct_answer: is_practice.then_some(correct_answer) })
    }

    /// Returns the duration in seconds of each clip of the trial at `trial_index`.
    pub fn compute_clip_durations(&self, trial_index: usize) -> Result<Vec<f64>> {
        let compute_duration = |Performance { chart, .. }: &Performance| {
            chart.tempo_map.beats_to_seconds(chart.length().to_played()).to_f64()
        };
        Ok(self.decode_clips(trial_index)?.iter().map(compute_duration).collect())
    }

    /// Renders a clip as a WAV file. It always uses the default sounds, so that every listener
    /// hears the same audio.
    pub fn render_clip(&self, trial_index: usize, clip_index: usize) -> Result<Vec<u8>> {
        let clips = self.decode_clips(trial_index)?;
        let clip = clips.get(clip_index);
        let clip = clip.ok_or_else(|| SessionError::not_found(ItemKind::Clip, clip_index))?;
        render_wav(clip, &SynthSettings::default())
    }

    fn decode_clips(&self, trial_index: usize) -> Result<Vec<Performance>> {
        let clips = self.get_trial(trial_index)?.clips.iter().cloned();
        let performances = clips.map(|clip| {
            clip.into_performance().map_err(|error| StorageError::new(&self.path, error).into())
        });
        performances.collect()
    }

    fn get_trial(&self, index: usize) -> Result<&Trial> {
        let trial = self.study.design.trials.get(index);
        trial.ok_or_else(|| SessionError::not_found(ItemKind::Trial, index))
    }

    fn find_or_add_listener(&mut self, name: &str) -> Result<&mut Listener> {
        let name = name.trim();
        let length = name.chars().count();
        if !(1..=MAX_LISTENER_NAME_CHARS).contains(&length) {
            let max_length = MAX_LISTENER_NAME_CHARS;
            return Err(SessionError::InvalidListenerName { length, max_length });
        }
        let listeners = &mut self.study.listeners;
        Ok(match listeners.iter().position(|listener| listener.name == name) {
            Some(index) => &mut listeners[index],
            None => listeners.push_mut(Listener { name: name.to_owned(), answers: Vec::new() }),
        })
    }
}

pub(crate) fn list_studies(directory: &DataDirectory) -> Vec<StudyEntry> {
    let load_entry = |path: &PathBuf| {
        let study = Study::load(directory.storage(), path).ok();
        StudyEntry { id: get_stem(path), summary: study.map(|study| summarise_study(path, &study)) }
    };
    list_study_paths(directory).iter().map(load_entry).collect()
}

/// Stores a study with `design`, and returns its id. If a stored study has an identical design,
/// returns that one's id instead, so that their listeners are pooled.
pub(crate) fn create_study(directory: &DataDirectory, design: StudyDesign) -> Result<String> {
    let storage = directory.storage();
    let has_same_design =
        |path: &PathBuf| Study::load(storage, path).is_ok_and(|study| study.design == design);
    if let Some(path) = list_study_paths(directory).into_iter().find(has_same_design) {
        return Ok(get_stem(&path));
    }
    let stem = format!("{}-{}", get_test_name(design.test), design.seed);
    let path = storage.reserve_path(&directory.studies_directory(), &stem, "json")?;
    Study { design, listeners: Vec::new() }.save(storage, &path)?;
    Ok(get_stem(&path))
}

pub(crate) fn delete_study(directory: &DataDirectory, id: &str) -> Result<()> {
    Ok(directory.storage().remove(&find_study_path(directory, id)?)?)
}

/// Returns the path of the study `id`. The id is matched against the listing, so it cannot refer to
/// a file outside the studies directory.
fn find_study_path(directory: &DataDirectory, id: &str) -> Result<PathBuf> {
    let path = list_study_paths(directory).into_iter().find(|path| get_stem(path) == id);
    path.ok_or_else(|| SessionError::not_found(ItemKind::Study, id))
}

fn list_study_paths(directory: &DataDirectory) -> Vec<PathBuf> {
    directory.storage().list_files_with_extension(&directory.studies_directory(), "json")
}

fn summarise_study(path: &Path, study: &Study) -> StudySummary {
    let design = &study.design;
    let listeners = study.listeners.iter().map(|listener| ListenerProgress {
        name: listener.name.clone(),
        answer_count: listener.answers.len(),
    });
    StudySummary {
        id: get_stem(path),
        kind: design.test.into(),
        seed: design.seed.to_string(),
        material: design.material.clone(),
        is_model_written: design.is_model_written,
        practice_trial_count: design.practice_trial_count,
        trial_count: design.trials.len(),
        listeners: listeners.collect(),
    }
}
