//! The attributes of a note that a model can predict.

/// A predicted attribute of a note.
///
/// Several targets are predicted in the order of declaration, each conditioned on the earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// The onset, modelled as the time since the previous onset.
    Onset,
    /// The notated duration.
    Duration,
    /// The MIDI pitch.
    Pitch,
}

impl Target {
    /// Every target, in order of prediction.
    pub const ALL: [Self; 3] = [Self::Onset, Self::Duration, Self::Pitch];

    /// Returns IDyOM's name for the target, which is also the name of its basic viewpoint.
    pub fn name(self) -> &'static str {
        match self {
            Self::Onset => "onset",
            Self::Duration => "dur",
            Self::Pitch => "cpitch",
        }
    }

    /// Returns the target whose [`Self::name`] is `name`, or `None` if there is none.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|target| target.name() == name)
    }
}
