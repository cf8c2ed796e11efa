//! Computes the response to a request, inside a job.

use std::sync::Arc;

use bob_coach::{Report, ReportFormat, ReportSources};
use bob_engrave::Transposition;
use bob_music::TEMPO_RANGE_BPM;
use bob_storage::path::get_file_name;
use bob_storage::{DataDirectory, Take, load_player_if_present, save_player};
use bob_synth::{SOLO_INSTRUMENTS, render_key_wav};

use super::types::{Request, Response};
use crate::config::SessionConfig;
use crate::error::Result;
use crate::notation::{engrave_blank_rows, engrave_take};
use crate::player::train_player;
use crate::practice::choose_default_tempo;
use crate::protocol::{
    AnswerControls, ApiRequest, ApiResponse, NotationOptions, Passage, PlayerSummary,
    PracticeOptions, SessionInfo, StudyListing, TakeCollection, TuneDetails,
};
use crate::studies::{
    OpenStudy, create_study, delete_study, design_study, import_player, list_studies,
    list_study_players,
};
use crate::takes::{LoadedPassage, export_passage, find_take_path, list_takes};
use crate::tunes::{TuneLibrary, preview_chart};
use crate::views::{build_chart_view, summarise_player};

/// Fixed, so that the report is the same each time that it is opened.
const REPORT_SEED: u64 = 0;

/// The context of one request.
pub(crate) struct RequestHandler<'a> {
    pub config: &'a SessionConfig,
    pub directory: &'a DataDirectory,
    /// A snapshot of the session's tunes, which is copied on write.
    pub tunes: Arc<TuneLibrary>,
    pub seed: u64,
}

impl RequestHandler<'_> {
    pub fn handle_request(&mut self, request: Request) -> Result<Response> {
        let directory = self.directory;
        let settings = &self.config.synth_settings;
        Ok(match request {
            Request::Api(request) => Response::Api(self.handle_api_request(request)?),
            Request::ImportTunes { file_name, bytes } => {
                let tunes = self.tunes_mut().import_file(directory, &file_name, &bytes)?;
                Response::Api(ApiResponse::ImportTunes(tunes))
            }
            Request::ImportPlayer { file_name, bytes } => {
                let id = import_player(directory, &file_name, &bytes)?;
                Response::Api(ApiResponse::ImportPlayer(id))
            }
            Request::Export(request) => {
                Response::File(export_passage(directory, settings, &request)?)
            }
            Request::RenderClip(request) => {
                let study = OpenStudy::from_storage(directory, &request.study_id)?;
                Response::File(study.render_clip(request.trial_index, request.clip_index)?)
            }
            Request::RenderKeySample { pitch } => {
                Response::File(render_key_wav(&settings.bank, pitch.min(127))?)
            }
            Request::RenderReport { transposition, take_name } => {
                Response::Html(self.render_report(transposition, &take_name))
            }
        })
    }

    fn handle_api_request(&mut self, request: ApiRequest) -> Result<ApiResponse> {
        let directory = self.directory;
        let load_passage = |passage| LoadedPassage::from_storage(directory, &passage);
        let open_study = |id: String| OpenStudy::from_storage(directory, &id);
        Ok(match request {
            ApiRequest::GetSessionInfo => {
                ApiResponse::GetSessionInfo(Box::new(self.describe_session()?))
            }
            ApiRequest::ListTunes => ApiResponse::ListTunes(self.tunes.list_tunes()),
            ApiRequest::GetTune { tune_id, practice, notation } => {
                ApiResponse::GetTune(Box::new(self.describe_tune(&tune_id, &practice, notation)?))
            }
            ApiRequest::PreviewChart { text } => {
                ApiResponse::PreviewChart(Box::new(preview_chart(&text)?))
            }
            ApiRequest::SaveChart { text, edited_tune_id } => ApiResponse::SaveChart(
                self.tunes_mut().save_chart(directory, &text, edited_tune_id.as_deref())?,
            ),
            ApiRequest::RemoveTune { tune_id } => {
                self.tunes_mut().remove_tune(directory, &tune_id).map(ApiResponse::RemoveTune)?
            }
            ApiRequest::ListTakes => ApiResponse::ListTakes(list_takes(directory)),
            ApiRequest::EngraveTake { passage, notation } => {
                ApiResponse::EngraveTake(engrave_take(&load_passage(passage)?.take, notation))
            }
            ApiRequest::SaveLick { passage, title } => {
                load_passage(passage)?.save_lick(directory, &title).map(ApiResponse::SaveLick)?
            }
            ApiRequest::TrainPlayer { passage } => {
                ApiResponse::TrainPlayer(self.train_on_passage(&passage)?)
            }
            ApiRequest::DeleteTake { passage } => {
                let path = find_take_path(directory, passage.collection, &passage.name)?;
                Take::delete_files(directory.storage(), &path).map(ApiResponse::DeleteTake)?
            }
            ApiRequest::ListStudies => ApiResponse::ListStudies(StudyListing {
                studies: list_studies(directory),
                players: list_study_players(self.config, directory),
            }),
            ApiRequest::CreateStudy(options) => {
                let design = design_study(self.config, directory, &options, self.seed)?;
                ApiResponse::CreateStudy(create_study(directory, design)?)
            }
            ApiRequest::GetStudy { study_id } => {
                ApiResponse::GetStudy(open_study(study_id)?.to_details())
            }
            ApiRequest::JoinStudy { study_id, listener_name } => {
                ApiResponse::JoinStudy(open_study(study_id)?.register_listener(&listener_name)?)
            }
            ApiRequest::GetClipDurations { study_id, trial_index } => {
                ApiResponse::GetClipDurations(
                    open_study(study_id)?.compute_clip_durations(trial_index)?,
                )
            }
            ApiRequest::SubmitAnswer { study_id, listener_name, trial_index, answer } => {
                let mut study = open_study(study_id)?;
                ApiResponse::SubmitAnswer(study.record_answer(
                    &listener_name,
                    trial_index,
                    answer,
                )?)
            }
            ApiRequest::ExportStudyCsv { study_id } => {
                ApiResponse::ExportStudyCsv(open_study(study_id)?.to_csv())
            }
            ApiRequest::DeleteStudy { study_id } => {
                delete_study(directory, &study_id).map(ApiResponse::DeleteStudy)?
            }
        })
    }

    fn tunes_mut(&mut self) -> &mut TuneLibrary {
        Arc::make_mut(&mut self.tunes)
    }

    fn describe_session(&self) -> Result<SessionInfo> {
        let config = self.config;
        let player = load_player_if_present(self.directory.storage(), &config.player_path)?;
        let examples = config.built_in_tunes.examples();
        let playable_instruments = config.synth_settings.bank.iter_solo_instruments();
        Ok(SessionInfo {
            tune_id: self.tunes.initial_tune_id().to_owned(),
            is_tune_explicit: config.tune.is_some(),
            practice: config.practice.clone(),
            written_for: config.transposition.map(|transposition| transposition.name().to_owned()),
            tempo_range: [*TEMPO_RANGE_BPM.start(), *TEMPO_RANGE_BPM.end()],
            player: player.as_ref().map(summarise_player),
            player_file_name: get_file_name(&config.player_path),
            example_titles: examples.iter().map(|example| example.title.clone()).collect(),
            controls: config.engine.jazz_controls().map(|controls| AnswerControls {
                echo: controls.echo,
                outside: controls.outside,
                busy: controls.busy,
                pitch_range: controls.pitch_range,
            }),
            mix: (&config.synth_settings).into(),
            playable_instruments: playable_instruments.map(Into::into).collect(),
            all_instruments: SOLO_INSTRUMENTS.iter().map(Into::into).collect(),
        })
    }

    fn describe_tune(
        &self,
        id: &str,
        practice: &PracticeOptions,
        notation: NotationOptions,
    ) -> Result<TuneDetails> {
        let tune = self.tunes.find_tune(id)?;
        let arranged_form = practice.arrange_form(&tune.form)?;
        let whole_chorus =
            PracticeOptions { loop_bars: None, modulation_semitones: 0, ..practice.clone() }
                .arrange_form(&tune.form)?;
        let tempo = choose_default_tempo(&tune.form);
        Ok(TuneDetails {
            chart: build_chart_view(&whole_chorus, 0, tempo, notation.transposition),
            rows: engrave_blank_rows(&arranged_form, notation),
            requires_player_model: self.config.engine.requires_player_model(&arranged_form),
            text: tune.to_chart_text(),
        })
    }

    /// Adds the musician's solo in `passage` to the player file.
    fn train_on_passage(&self, passage: &Passage) -> Result<PlayerSummary> {
        let solo = LoadedPassage::from_storage(self.directory, passage)?.extract_training_solo()?;
        let model = train_player(self.directory, &self.config.player_path, solo, self.seed)?;
        save_player(self.directory.storage(), &self.config.player_path, &model)?;
        Ok(summarise_player(&model))
    }

    /// Returns the report as HTML. The page shows it in a frame, so an error is returned as HTML too.
    fn render_report(&self, transposition: Transposition, take_name: &str) -> String {
        let take_path = find_take_path(self.directory, TakeCollection::Takes, take_name).ok();
        let sources = ReportSources {
            storage: self.directory.storage(),
            player_path: &self.config.player_path,
            data_directory: Some(self.directory),
            selected_take: take_path.as_deref(),
        };
        match Report::load(sources, REPORT_SEED) {
            Ok(report) => {
                report.with_transposition(transposition).render(ReportFormat::Html, REPORT_SEED)
            }
            Err(error) => html_escape::encode_text(&error.to_string()).into_owned(),
        }
    }
}
