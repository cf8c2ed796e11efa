//! The outputs of a jam.

use bob_music::{KeyEvent, PlayedBeats, Role};

use crate::TrainingSolo;

/// An output of [`Jam::advance_to`](crate::Jam::advance_to), for the caller to play, display or act
/// on.
#[derive(Debug, Clone, PartialEq)]
pub enum JamEvent {
    /// A key press or release that this role plays at the event's time.
    Key(Role, KeyEvent),
    /// The bar with this index is about to start.
    BarStarting(usize),
    /// In free trading, the soloist of the bar with this index changed after the bar started.
    TurnChanged(usize),
    /// The player's bar with this index is complete, and
    /// [`Jam::transcribe_bar`](crate::Jam::transcribe_bar) returns its final transcription.
    BarTranscribed(usize),
    /// The warm-up has ended. The caller should train a model on this solo, off the real-time
    /// thread, and pass it to [`Jam::set_player_model`](crate::Jam::set_player_model).
    TrainingRequested(Box<TrainingSolo>),
    /// The warm-up had too few notes for training, and continues for another chorus.
    WarmUpExtended,
    /// All key events have been emitted. The last bar ends at this time, in quarter notes.
    End(PlayedBeats),
}
