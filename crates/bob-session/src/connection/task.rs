//! The slow work that a connection delegates to jobs.

use bob_music::PlayedBeats;
use bob_storage::DataDirectory;

use super::activity::Activity;
use crate::config::SessionConfig;
use crate::error::{Result, catch_panic};
use crate::live::{BrowserJam, JamContext, MidiJam, PersistenceOutcome, PersistenceTask};
use crate::protocol::{JamOptions, PlaybackOptions};
use crate::scheduler::{Access, Resource};
use crate::stream::{Playback, render_calibration_clicks};
use crate::tunes::TuneLibrary;

/// A task on behalf of one connection.
pub(crate) enum ConnectionTask {
    StartBrowserJam { options: Box<JamOptions>, context: JamContext },
    StartMidiJam { song_position: Option<PlayedBeats>, context: JamContext },
    StartPlayback(PlaybackOptions),
    RenderClicks { sample_rate: u32 },
    Persist(PersistenceTask),
}

/// The result of a [`ConnectionTask`].
pub(crate) enum ConnectionTaskOutcome {
    Started(Result<Activity>),
    ClicksRendered(Result<Vec<u8>>),
    Persisted(PersistenceOutcome),
}

impl ConnectionTask {
    pub fn access(&self) -> Access {
        match self {
            Self::StartBrowserJam { .. } => Access::Read(Resource::Tunes),
            Self::Persist(task) => task.access(),
            Self::StartMidiJam { .. } | Self::StartPlayback(_) | Self::RenderClicks { .. } => {
                Access::None
            }
        }
    }

    pub fn run(
        self,
        config: &SessionConfig,
        tunes: &TuneLibrary,
        directory: &DataDirectory,
    ) -> ConnectionTaskOutcome {
        use ConnectionTaskOutcome::{ClicksRendered, Persisted, Started};
        match self {
            Self::StartBrowserJam { options, context } => Started(catch_panic(|| {
                let jam = BrowserJam::new(config, tunes, directory, &options, context)?;
                Ok(Activity::BrowserJam(Box::new(jam)))
            })),
            Self::StartMidiJam { song_position, context } => Started(catch_panic(|| {
                let jam = MidiJam::new(config, directory, song_position, context)?;
                Ok(Activity::MidiJam(Box::new(jam)))
            })),
            Self::StartPlayback(options) => Started(catch_panic(|| {
                let playback = Playback::new(&config.synth_settings, directory, &options)?;
                Ok(Activity::Playback(Box::new(playback)))
            })),
            Self::RenderClicks { sample_rate } => {
                ClicksRendered(catch_panic(|| Ok(render_calibration_clicks(sample_rate))))
            }
            Self::Persist(task) => Persisted(task.run(&config.player_path, directory)),
        }
    }
}
