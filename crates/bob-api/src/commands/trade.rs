//! Trading solos with a recorded or written take.

use std::ops::RangeInclusive;
use std::slice;
use std::sync::Arc;

use bob_formats::Music;
use bob_formats::text::format_count;
use bob_jam::{Form, JamSettings, PlayerModel, TradeOutput, TrainingSolo, trade_with_take};
use bob_music::{Feel, Role, TEMPO_RANGE_BPM, TempoMap};

use crate::context::TaskContext;
use crate::error::{Error, Result, UsageError};
use crate::input::solos::{AlignedSolo, align_solo, read_solos};
use crate::input::source::Input;
use crate::input_files::InputFiles;
use crate::option_name::OptionName;
use crate::options::checks::{MAX_BAR_NUMBER, check_range};
use crate::options::engine::EngineOptions;
use crate::options::solo::SoloOptions;
use crate::options::sound::SoundOptions;
use crate::piece::{BandPerformance, ExportMode, MusicPiece, Tune};
use crate::results::music::MusicSet;
use crate::seed::generate_seed;

const TURN_RANGE_BARS: RangeInclusive<usize> = 1..=1024;

/// Options for [`trade_solos`].
#[derive(Debug, Clone)]
pub struct TradeOptions {
    /// The player whose style BoB plays in. By default, BoB picks the style up from the calls.
    pub player: Option<Input>,
    /// The length of each turn, from 1 to 1024 bars. The default is 4.
    pub turn_bars: usize,
    /// The number of bars that the take plays alone before trading starts.
    pub warm_up_bars: usize,
    /// The band's style. It defaults to the chart's.
    pub feel: Option<Feel>,
    /// How BoB answers.
    pub engine: EngineOptions,
    /// Which solo to read, and over which chart.
    pub solo: SoloOptions,
    /// The instruments and levels.
    pub sound: SoundOptions,
    /// The seed. If it is `None`, one is generated, and [`MusicSet::seed`] returns it.
    pub seed: Option<u64>,
}

impl Default for TradeOptions {
    fn default() -> Self {
        Self {
            player: None,
            turn_bars: 4,
            warm_up_bars: 0,
            feel: None,
            engine: EngineOptions::default(),
            solo: SoloOptions::default(),
            sound: SoundOptions::default(),
            seed: None,
        }
    }
}

impl TradeOptions {
    /// Returns an [`OptionError`](crate::OptionError) if the options are invalid for any input.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::TurnBars, self.turn_bars, TURN_RANGE_BARS)?;
        check_range(OptionName::WarmUpBars, self.warm_up_bars, 0..=MAX_BAR_NUMBER)?;
        self.engine.validate()?;
        self.solo.validate()?;
        self.sound.validate()
    }

    fn apply_feel(&self, form: Form) -> Form {
        match self.feel {
            Some(feel) => form.with_feel(feel),
            None => form,
        }
    }

    /// Aligns the take, and applies the feel and the tempo of the options.
    fn align_take(
        &self,
        tune: Tune,
        form: Option<Form>,
        context: &TaskContext,
    ) -> Result<AlignedSolo> {
        let form = form.map(|form| self.apply_feel(form));
        let mut aligned = align_solo(tune, form.as_ref(), true, &self.solo, context)?;
        aligned.form = self.apply_feel(aligned.form);
        if let Some(tempo) = self.solo.beat.tempo
            && !aligned.is_beat_tracked
        {
            aligned.tempo_map = TempoMap::from_tempo(tempo);
        }
        Ok(aligned)
    }
}

/// Has BoB answer `take` over the band. The take's first, third and later odd turns are the calls.
///
/// The result has one piece, whose score has the parts Player and BoB. Its MIDI, its audio and
/// [`MusicSet::to_performances`] also have the band.
///
/// # Errors
///
/// Fails if the options are invalid, if `take` does not hold exactly one readable solo, or if the
/// solo has no notes after the warm-up.
pub fn trade_solos(
    take: &Input,
    options: &TradeOptions,
    context: &TaskContext,
) -> Result<MusicSet> {
    options.validate()?;
    let seed = options.seed.unwrap_or_else(generate_seed);
    let engine = options.engine.build_engine(options.sound.instrument)?;
    let synth_settings = options.sound.load_settings()?;

    let (corpus, form) = read_solos(slice::from_ref(take), &options.solo, context)?;
    let mut input_files = InputFiles::from_paths(&options.sound.soundfont);
    for input in [Some(take), options.solo.chart.as_ref(), options.player.as_ref()] {
        input_files.add_files(&input.map_or_default(Input::list_files));
    }
    input_files.ensure_not_replaced(context.output_paths())?;

    let tune = corpus.into_single_tune()?;
    let name = tune.name.clone();
    let location = tune.location.clone();
    let AlignedSolo { solo, form, tempo_map, .. } = options
        .align_take(tune, form, context)
        .map_err(|error| Error::with_location(error, &location))?;
    let player = match &options.player {
        Some(player) => Some(player.load_player()?.model),
        None if engine.requires_player_model(&form) => {
            let training_solo = TrainingSolo::new(solo.clone(), &form, tempo_map.clone());
            let model = PlayerModel::train_from_take(training_solo, seed)
                .map_err(|error| Error::with_location(error, &location))?;
            Some(Arc::new(model))
        }
        None => None,
    };
    context.check_cancelled()?;

    let settings = JamSettings {
        seed,
        tempo: round_tempo(tempo_map.compute_mean_tempo(solo.find_end_time())),
        turn_bars: options.turn_bars,
        warm_up_bars: options.warm_up_bars,
        engine,
    };
    let trading_start = form.resolve_bar(form.pickup_bar_count() + options.warm_up_bars).start;
    let TradeOutput { mut performance, mut score } = trade_with_take(&solo, form, player, settings);
    let player_notes = &score.parts[Role::Player as usize].notes;
    if player_notes.last().is_none_or(|note| note.onset < trading_start) {
        return Err(Error::with_location(UsageError::NoCalls, location));
    }

    performance.chart.tempo_map = tempo_map.clone();
    score.chart.tempo_map = tempo_map;
    let feel = performance.chart.feel.unwrap_or_default();
    for (role, part) in Role::ALL.into_iter().zip(&mut performance.parts) {
        part.instrument = synth_settings.select_instrument(role, feel);
    }
    score.parts[Role::Bob as usize].instrument = synth_settings.solo_instrument.instrument();

    let bar_count = format_count(score.chart.bars.len(), "bar");
    let piece = MusicPiece {
        tune: Tune { name, location, music: Music::Score(score), tap_seconds: None },
        mode: ExportMode::Traded(Arc::new(BandPerformance {
            performance,
            settings: synth_settings,
        })),
    };
    let mut music = MusicSet::new([piece], input_files);
    music.seed = Some(seed);
    music.summary_lines = vec![format!("Traded {bar_count} with seed {seed}")];
    Ok(music)
}

/// Rounds `tempo` to hundredths, within the supported range. A MIDI file cannot hold most tempos
/// exactly, and a saved jam must replay at the tempo at which it was played.
fn round_tempo(tempo: f64) -> f64 {
    ((tempo * 100.0).round() / 100.0).clamp(*TEMPO_RANGE_BPM.start(), *TEMPO_RANGE_BPM.end())
}
