//! Builds the trials of a study from a researcher's options.

use bob_jam::listening::{self, ClipOrigin, TrialError, TrialSet};
use bob_jam::{Engine, PlayerModel};
use bob_storage::{Clip, DataDirectory, StudyDesign, TestKind, Trial};

use super::material::find_material;
use crate::config::SessionConfig;
use crate::error::{Result, SessionError};
use crate::protocol::{StudyKind, StudyOptions};

/// Builds the study that `options` describes. `default_seed` is used if its seed is blank.
pub(crate) fn design_study(
    config: &SessionConfig,
    directory: &DataDirectory,
    options: &StudyOptions,
    default_seed: u64,
) -> Result<StudyDesign> {
    let seed = match options.seed.trim() {
        "" => default_seed,
        text => text.parse().map_err(|_| SessionError::InvalidSeed { text: text.to_owned() })?,
    };
    let material = find_material(config, directory, &options.player_id)?;
    let model = material.load_model(config, directory, seed)?;
    let mut description = material.title.clone();
    let mut other_title = String::new();
    let trial_set = match options.kind {
        StudyKind::Mode => listening::build_same_mode_trials(&model, seed),
        StudyKind::Model => {
            let id = options.other_player_id.as_ref().ok_or(SessionError::SecondPlayerRequired)?;
            let other_material = find_material(config, directory, id)?;
            let other_model = other_material.load_model(config, directory, seed)?;
            other_title = other_material.title;
            description += &format!(" against {other_title}");
            listening::build_same_model_trials(&model, &other_model, seed)
        }
        StudyKind::Soloist => {
            description += describe_engine(config.engine);
            listening::build_soloist_or_bob_trials(&model, config.engine, seed)
        }
    };
    let TrialSet { practice, scored } = trial_set.map_err(|error| match error {
        TrialError::IdenticalModels => SessionError::SecondPlayerRequired,
        error => SessionError::InsufficientMaterial { material: description.clone(), error },
    })?;
    let trials = practice.iter().chain(&scored);
    Ok(StudyDesign {
        test: options.kind.into(),
        seed,
        material: description,
        is_model_written: material.is_model_written(),
        practice_trial_count: practice.len(),
        trials: trials
            .map(|trial| convert_trial(trial, &model, &material.title, &other_title))
            .collect(),
    })
}

/// Returns a suffix for a study's description, which is empty for the default engine.
fn describe_engine(engine: Engine) -> &'static str {
    if engine == Engine::default() {
        ""
    } else if engine.jazz_controls().is_some() {
        ", BoB adjusted"
    } else {
        ", the thesis’s engine"
    }
}

/// Converts `trial`, which was generated from `model`, to its stored form. The titles name the
/// study's first and second player.
fn convert_trial(
    trial: &listening::Trial,
    model: &PlayerModel,
    own_title: &str,
    other_title: &str,
) -> Trial {
    let describe_origin = |origin| match origin {
        ClipOrigin::Mode(mode_indices) => {
            format!("mode {}", mode_indices.map(|index| (index + 1).to_string()).join(" "))
        }
        ClipOrigin::OwnModel | ClipOrigin::Soloist => own_title.to_owned(),
        ClipOrigin::OtherModel => other_title.to_owned(),
        ClipOrigin::Bob => "BoB".to_owned(),
    };
    Trial {
        solo_title: model.training_solos()[trial.location.solo_index].chart.title.clone(),
        bar_number: trial.location.bar_index + 1,
        origins: trial.origins.map(describe_origin),
        correct_answer: trial.correct_answer(),
        clips: trial.call.iter().chain(&trial.pair).map(Clip::from_performance).collect(),
    }
}

impl From<StudyKind> for TestKind {
    fn from(kind: StudyKind) -> Self {
        match kind {
            StudyKind::Mode => Self::Mode,
            StudyKind::Model => Self::Model,
            StudyKind::Soloist => Self::Soloist,
        }
    }
}

impl From<TestKind> for StudyKind {
    fn from(kind: TestKind) -> Self {
        match kind {
            TestKind::Mode => Self::Mode,
            TestKind::Model => Self::Model,
            TestKind::Soloist => Self::Soloist,
        }
    }
}
